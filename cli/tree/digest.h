/* Digests, from OpenSSL, which starts up only when the first algorithm is asked for. */
#ifndef CLI_TREE_DIGEST_H
#define CLI_TREE_DIGEST_H

#include <nfsclient.h>

#include <stdbool.h>

enum { DIGEST_HEX_MAX = 2 * 64 + 1 };

struct algorithm;
struct digest;

/* By any of OpenSSL's names, in any letter case; NULL if there is none. Main thread only. */
const struct algorithm *algorithm_find(const char *name);
/* Whether `text` is a digest of this algorithm, in hex of either case. */
bool algorithm_accepts(const struct algorithm *algorithm, const char *text);

struct digest *digest_new(const struct algorithm *algorithm, nfsc_error *error);
/*
 * A digest that only compares with others of its kind. Zeros count the same whether they are added
 * or skipped, so holes need not be read.
 */
struct digest *digest_new_sparse(nfsc_error *error);
void digest_free(struct digest *digest);
bool digest_is_sparse(const struct digest *digest);
/* The bytes up to `offset` are zeros. Only a sparse digest may skip any. */
int digest_skip_to(struct digest *digest, uint64_t offset);
/* An nfsc_sink_fn. */
int digest_add(void *context, const void *bytes, size_t size);
int digest_finish(struct digest *digest, char hex[DIGEST_HEX_MAX], nfsc_error *error);

#endif
