#include "digest.h"

#include "../common/failure.h"

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 4096 };

struct digest {
	EVP_MD_CTX *context;
	bool is_sparse;
	uint64_t offset;        /* of the next byte, if it is sparse */
	char block[BLOCK_SIZE]; /* the one that holds `offset`, as far as it is known */
};

static int fail(nfsc_error *error)
{
	return FAIL_AS(error, NFSC_KIND_FAILED, EIO, "cannot compute the digest: OpenSSL failed");
}

const struct algorithm *algorithm_find(const char *name)
{
	const EVP_MD *kind = EVP_get_digestbyname(name);

	if (!kind || EVP_MD_get_size(kind) <= 0)
		return NULL;
	/* A name may be known although no provider that is loaded computes it. */
	struct digest *trial = digest_new((const struct algorithm *)kind, NULL);
	bool works = trial != NULL;

	digest_free(trial);
	return works ? (const struct algorithm *)kind : NULL;
}

bool algorithm_accepts(const struct algorithm *algorithm, const char *text)
{
	size_t length = 2 * (size_t)EVP_MD_get_size((const EVP_MD *)algorithm);

	return strspn(text, "0123456789abcdefABCDEF") == length && !text[length];
}

struct digest *digest_new(const struct algorithm *algorithm, nfsc_error *error)
{
	struct digest *digest = calloc(1, sizeof *digest);

	if (digest && (digest->context = EVP_MD_CTX_new()) &&
	    EVP_DigestInit_ex(digest->context, (const EVP_MD *)algorithm, NULL))
		return digest;
	digest_free(digest);
	fail(error);
	return NULL;
}

struct digest *digest_new_sparse(nfsc_error *error)
{
	struct digest *digest = digest_new((const struct algorithm *)EVP_sha256(), error);

	if (digest)
		digest->is_sparse = true;
	return digest;
}

void digest_free(struct digest *digest)
{
	if (digest)
		EVP_MD_CTX_free(digest->context);
	free(digest);
}

bool digest_is_sparse(const struct digest *digest)
{
	return digest->is_sparse;
}

static int update(struct digest *digest, const void *bytes, size_t size)
{
	return EVP_DigestUpdate(digest->context, bytes, size) ? 0 : -EIO;
}

/* A block goes in with its number, unless it is all zeros. */
static int end_block(struct digest *digest)
{
	static const char zeros[BLOCK_SIZE];
	uint64_t number = digest->offset / BLOCK_SIZE;

	if (memcmp(digest->block, zeros, BLOCK_SIZE) == 0)
		return 0;
	if (update(digest, &number, sizeof number) < 0 ||
	    update(digest, digest->block, BLOCK_SIZE) < 0)
		return -EIO;
	memset(digest->block, 0, BLOCK_SIZE);
	return 0;
}

int digest_skip_to(struct digest *digest, uint64_t offset)
{
	int result = offset / BLOCK_SIZE > digest->offset / BLOCK_SIZE ? end_block(digest) : 0;

	digest->offset = offset;
	return result;
}

int digest_add(void *context, const void *bytes, size_t size)
{
	struct digest *digest = context;

	if (!digest->is_sparse)
		return update(digest, bytes, size);
	for (size_t done = 0, count; done < size; done += count) {
		size_t start = (size_t)(digest->offset % BLOCK_SIZE);

		count = size - done < BLOCK_SIZE - start ? size - done : BLOCK_SIZE - start;
		memcpy(digest->block + start, (const char *)bytes + done, count);
		if (digest_skip_to(digest, digest->offset + count) < 0)
			return -EIO;
	}
	return 0;
}

int digest_finish(struct digest *digest, char hex[DIGEST_HEX_MAX], nfsc_error *error)
{
	unsigned char bytes[EVP_MAX_MD_SIZE];
	unsigned size;

	if (digest->is_sparse &&
	    (end_block(digest) < 0 || update(digest, &digest->offset, sizeof digest->offset) < 0))
		return fail(error);
	if (!EVP_DigestFinal_ex(digest->context, bytes, &size))
		return fail(error);
	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return 0;
}
