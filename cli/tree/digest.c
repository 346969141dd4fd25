#include "digest.h"

#include "../common/failure.h"

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/types.h>
#include <stdio.h>
#include <string.h>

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
	EVP_MD_CTX *context = EVP_MD_CTX_new();

	if (context && EVP_DigestInit_ex(context, (const EVP_MD *)algorithm, NULL))
		return (struct digest *)context;
	EVP_MD_CTX_free(context);
	fail(error);
	return NULL;
}

void digest_free(struct digest *digest)
{
	EVP_MD_CTX_free((EVP_MD_CTX *)digest);
}

int digest_add(void *digest, const void *bytes, size_t size)
{
	return EVP_DigestUpdate(digest, bytes, size) ? 0 : -EIO;
}

int digest_finish(struct digest *digest, char hex[DIGEST_HEX_MAX], nfsc_error *error)
{
	unsigned char bytes[EVP_MAX_MD_SIZE];
	unsigned size;

	if (!EVP_DigestFinal_ex((EVP_MD_CTX *)digest, bytes, &size))
		return fail(error);
	for (size_t i = 0; i < size; i++)
		snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
	return 0;
}
