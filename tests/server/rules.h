/* The fault language. README.md says what each word means. */
#ifndef SERVER_RULES_H
#define SERVER_RULES_H

#include "wire.h"

/*
 * Each word, with the values that it takes: "" none, "#" a number, "!" a status, "*" any text,
 * or these keywords, with bars between.
 */
/* clang-format off */
#define SELECTORS(X) \
	X(NAME, "name", "*") X(FROM, "from", "#") \
	X(HOW, "how", "unchecked|guarded|exclusive|unstable|data_sync|file_sync") \
	X(VERSION, "version", "#") X(FLAVOR, "flavor", "#") X(UID, "uid", "#") \
	X(ADDRESS, "address", "*") X(FRAGMENTED, "fragmented", "") X(NTH, "nth", "#") \
	X(AFTER, "after", "#") X(EVERY, "every", "#") X(CHANCE, "chance", "#") \
	X(TIMES, "times", "#")
#define ACTIONS(X) \
	X(STATUS, "status", "!") X(STATUS_AFTER, "status-after", "!") X(REJECT, "reject", "!") \
	X(V4_ONLY, "v4-only", "") X(CUT, "cut", "before|after|mid") X(DROP, "drop", "call|reply") \
	X(STALL, "stall", "") X(IDLE, "idle", "#") X(DELAY, "delay", "#") X(JITTER, "jitter", "#") \
	X(HOLD, "hold", "#") X(DOUBLE, "double", "") X(WRONG_XID, "wrong-xid", "") \
	X(TRICKLE, "trickle", "#") X(PIECE, "piece", "#") X(FRAGMENTS, "fragments", "|#") \
	X(TRUNCATE, "truncate", "#") X(PAD, "pad", "#") X(RESULTS, "results", "*") \
	X(RAW, "raw", "*") X(HUGE, "huge", "") \
	X(RESTART, "restart", "|ports|handles|ports,handles|handles,ports") X(DOWN, "down", "#") \
	X(LOSE, "lose", "") X(EXPIRE, "expire", "|all") X(RUN, "run", "*") X(CHAOS, "chaos", "|#") \
	X(SHORT, "short", "|#") X(EMPTY, "empty", "") X(OVERLONG, "overlong", "") \
	X(CORRUPT, "corrupt", "") X(EOF_FLAG, "eof", "#") X(PAST_END, "past-end", "junk|!") \
	X(COMMITTED, "committed", "#") X(BARE, "bare", "") X(SECONDS, "seconds", "") \
	X(IGNORE_TIMES, "ignore-times", "") X(FILEID, "fileid", "#") X(SIZE, "size", "#") \
	X(MODE_BITS, "mode-bits", "#") X(HANDLE_SIZE, "handle-size", "#") \
	X(BY_PATH, "by-path", "") X(RTMAX, "rtmax", "#") X(RTPREF, "rtpref", "#") \
	X(WTMAX, "wtmax", "#") X(WTPREF, "wtpref", "#") X(DTPREF, "dtpref", "#") \
	X(DELTA, "delta", "#") X(PAGE, "page", "#") X(OVERSHOOT, "overshoot", "#") \
	X(CHECK_VERIFIER, "check-verifier", "") X(REWIND, "rewind", "") X(FICKLE, "fickle", "") \
	X(ENDLESS, "endless", "same|fresh|empty") X(ALIAS, "alias", "*") \
	X(EXPORTS, "exports", "*") X(MORE_EXPORTS, "more-exports", "#") \
	X(ROOT_ONLY, "root-only", "") X(ANY_PATH, "any-path", "") X(FLAVORS, "flavors", "*") \
	X(UNREGISTERED, "unregistered", "") X(UADDR, "uaddr", "*") X(THROTTLE, "throttle", "#") \
	X(REPLY_CACHE, "reply-cache", "") X(NO_ACL, "no-acl", "") X(FIXED_MODE, "fixed-mode", "#") \
	X(REFUSE_MODE, "refuse-mode", "") X(IGNORE_OWNER, "ignore-owner", "") \
	X(ANY_TYPE, "any-type", "") X(FOLLOW_TIMES, "follow-times", "") \
	X(FOLD, "fold", "case|unicode|case,unicode") X(NAME_MAX, "name-max", "#") \
	X(FSID, "fsid", "#") X(FILEID_SALT, "fileid-salt", "#") X(STEP, "step", "#") \
	X(HANDLE_PER_DIRECTORY, "handle-per-directory", "") X(STALE_ATTRIBUTES, "stale-attributes", "")
/* clang-format on */

#define AS_ACTION(constant, name, values) DO_##constant,
#define AS_SELECTOR(constant, name, values) IF_##constant,
enum word { ACTIONS(AS_ACTION) SELECTORS(AS_SELECTOR) WORDS, ACTION_COUNT = IF_NAME };

struct value {
	const char *text; /* NULL if the word is absent; it may hold a NUL */
	size_t size;
	uint64_t number;
};

/* The words of a rule, or of all the rules that picked a call. */
struct plan {
	struct value words[WORDS];
};

struct call;
struct node;

const char *word_name(enum word word);
bool plan_has(const struct plan *plan, enum word word);
bool plan_is(const struct plan *plan, enum word word, const char *keyword);
uint64_t plan_number(const struct plan *plan, enum word word, uint64_t otherwise);

/* These return NULL, or the word that is wrong. What they parse lasts as long as the process. */
const char *plan_parse(struct plan *plan, const char *text);
const char *rules_add(const char *text);

void rules_clear(void);
void rules_print_hits(void);
/* Fills in the call's plan. */
void rules_apply(struct call *call);
/* The value of `fsid` or `fileid-salt` for one file in a reply. */
uint64_t rules_number_for(const struct call *call, const struct node *node, enum word word,
                          uint64_t otherwise);
void chaos_apply(struct call *call);

#endif
