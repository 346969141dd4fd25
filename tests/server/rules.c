#include "server.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rule {
	struct rule *next;
	bool active;
	uint64_t procedures; /* a bit for each row of the table; none means every call */
	uint64_t matches, hits;
	struct plan plan;
	char text[];
};

#define AS_ROW(constant, name, values) {name, values},
static const struct {
	const char *name, *values;
} words[WORDS] = {ACTIONS(AS_ROW) SELECTORS(AS_ROW)};

/* Cleared rules stay, since held calls still point into their text. */
static struct rule *rules, **rules_end = &rules;

const char *word_name(enum word word)
{
	return words[word].name;
}

bool plan_has(const struct plan *plan, enum word word)
{
	return plan->words[word].text != NULL;
}

bool plan_is(const struct plan *plan, enum word word, const char *keyword)
{
	return plan_has(plan, word) && strstr(plan->words[word].text, keyword);
}

uint64_t plan_number(const struct plan *plan, enum word word, uint64_t otherwise)
{
	return plan->words[word].size ? plan->words[word].number : otherwise;
}

static bool among(const char *choices, const char *text)
{
	for (size_t size;; choices += size + 1) {
		size = strcspn(choices, "|");
		if (size == strlen(text) && strncmp(choices, text, size) == 0)
			return true;
		if (!choices[size])
			return false;
	}
}

static bool parse_number(const char *text, uint64_t *number)
{
	static const char units[] = "KMG";
	char *end;
	*number = strtoull(text, &end, 0);
	const char *unit = *end ? strchr(units, *end) : NULL;
	if (unit)
		*number <<= 10 * (unit - units + 1);
	return isdigit((unsigned char)*text) && !end[unit != NULL];
}

static size_t percent_decode(char *text)
{
	size_t size = 0;
	for (const char *c = text; *c; c++) {
		if (*c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
			text[size++] = (char)strtol((char[]){c[1], c[2], 0}, NULL, 16);
			c += 2;
		} else {
			text[size++] = *c;
		}
	}
	text[size] = '\0';
	return size;
}

static bool parse_value(struct value *value, const char *allowed, char *text)
{
	*value = (struct value){text, percent_decode(text), 0};
	if (strchr(allowed, '!') && status_named(text) >= 0) {
		value->number = (uint64_t)status_named(text);
		return true;
	}
	if (strpbrk(allowed, "#!") && parse_number(text, &value->number))
		return true;
	return *allowed == '*' || among(allowed, text);
}

static bool parse_procedures(struct rule *rule, char *list)
{
	for (const char *name; (name = strsep(&list, ","));) {
		uint64_t found = 0;
		for (size_t i = 0; procedures[i].name; i++)
			if (strcmp(name, procedures[i].name) == 0 ||
			    strcmp(name, program_names[procedures[i].program]) == 0 ||
			    (procedures[i].group && strcmp(name, procedures[i].group) == 0))
				found |= UINT64_C(1) << i;
		if (!found)
			return false;
		rule->procedures |= found;
	}
	return true;
}

static bool parse_word(struct rule *rule, char *text)
{
	size_t size = strcspn(text, "=");
	for (size_t i = 0; i < WORDS; i++)
		if (size == strlen(words[i].name) && strncmp(text, words[i].name, size) == 0)
			return parse_value(&rule->plan.words[i], words[i].values,
			                   text + size + (text[size] == '='));
	return parse_procedures(rule, text);
}

static struct rule *rule_new(const char *text)
{
	size_t size = strlen(text) + 1;
	struct rule *rule = need(calloc(1, sizeof *rule + size));
	memcpy(rule->text, text, size);
	*rules_end = rule;
	rules_end = &rule->next;
	return rule;
}

static const char *rule_parse(struct rule *rule)
{
	static const char run[] = "run=";
	for (char *rest = rule->text; rest;) {
		if (strncmp(rest, run, strlen(run)) == 0) {
			rule->plan.words[DO_RUN].text = rest + strlen(run);
			break;
		}
		char *word = strsep(&rest, " ");
		if (*word && !parse_word(rule, word))
			return word;
	}
	return NULL;
}

const char *plan_parse(struct plan *plan, const char *text)
{
	struct rule *rule = rule_new(text);
	const char *wrong = rule_parse(rule);
	*plan = rule->plan;
	return wrong;
}

const char *rules_add(const char *text)
{
	struct rule *rule = rule_new(text);
	const char *wrong = rule_parse(rule);
	rule->active = !wrong;
	return wrong;
}

void rules_clear(void)
{
	for (struct rule *rule = rules; rule; rule = rule->next)
		rule->active = false;
}

void rules_print_hits(void)
{
	for (const struct rule *rule = rules; rule; rule = rule->next)
		if (rule->active)
			printf("%" PRIu64 " ", rule->hits);
	putchar('\n');
}

static bool allows(const struct plan *plan, enum word word, uint64_t number)
{
	return plan_number(plan, word, number) == number;
}

static bool matches(const struct rule *rule, const struct call *call, const char *subject)
{
	const struct plan *plan = &rule->plan;
	const char *name = plan->words[IF_NAME].text, *address = plan->words[IF_ADDRESS].text;
	if (rule->procedures &&
	    !(call->procedure && rule->procedures >> (call->procedure - procedures) & 1))
		return false;
	return (!name || fnmatch(name, subject, 0) == 0) &&
	       (!address || strcmp(address, call->peer.address) == 0) &&
	       (!plan_has(plan, IF_HOW) || plan_is(plan, IF_HOW, call->how_name)) &&
	       (!plan_has(plan, IF_FRAGMENTED) || call->fragmented) &&
	       call->offset >= plan_number(plan, IF_FROM, 0) &&
	       allows(plan, IF_VERSION, call->version) && allows(plan, IF_FLAVOR, call->flavor) &&
	       allows(plan, IF_UID, call->sent.uid);
}

static bool is_due(const struct rule *rule)
{
	const struct plan *plan = &rule->plan;
	uint64_t every = plan_number(plan, IF_EVERY, !plan_has(plan, IF_NTH));
	uint64_t first = plan_number(plan, IF_AFTER, 0) + plan_number(plan, IF_NTH, every);
	if (rule->matches < first || rule->hits >= plan_number(plan, IF_TIMES, UINT64_MAX))
		return false;
	if (every ? (rule->matches - first) % every : rule->matches != first)
		return false;
	return !plan_has(plan, IF_CHANCE) || random_below(100) < plan->words[IF_CHANCE].number;
}

/* Whether the rule's name picks files in replies for this word, and not calls. */
static bool picks_files(const struct rule *rule, enum word word)
{
	return (word == DO_FSID || word == DO_FILEID_SALT) && plan_has(&rule->plan, word) &&
	       plan_has(&rule->plan, IF_NAME);
}

uint64_t rules_number_for(const struct call *call, const struct node *node, enum word word,
                          uint64_t otherwise)
{
	/* Parents are as last seen, so after renames they may form a ring. */
	int levels = word == DO_FSID ? 64 : 1;
	for (; node && levels--; node = node->parent) {
		for (struct rule *rule = rules; rule; rule = rule->next) {
			if (rule->active && picks_files(rule, word) &&
			    matches(rule, call, node->name)) {
				rule->hits++;
				return rule->plan.words[word].number;
			}
		}
	}
	return plan_number(&call->plan, word, otherwise);
}

void rules_apply(struct call *call)
{
	for (struct rule *rule = rules; rule; rule = rule->next) {
		if (!rule->active || !matches(rule, call, call_subject(call)))
			continue;
		rule->matches++;
		if (!is_due(rule))
			continue;
		rule->hits++;
		for (enum word i = 0; i < ACTION_COUNT; i++)
			if (rule->plan.words[i].text && !picks_files(rule, i))
				call->plan.words[i] = rule->plan.words[i];
	}
	if (plan_has(&call->plan, DO_CHAOS))
		chaos_apply(call);
}
