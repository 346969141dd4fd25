/* Public functions. They stay out of libbase, which the tools link beside the library. */
#include "base/error.h"
#include "base/number.h"

const char *nfsc_version(void)
{
	return PACKAGE_VERSION;
}

int nfsc_error_set(nfsc_error *error, int code, const char *what)
{
	int result = fail_errno(error, code);

	if (error && what)
		error_prefix(error, "%s", what);
	return result;
}

int nfsc_parse_size(const char *text, uint64_t *size, nfsc_error *error)
{
	uint64_t parsed;

	if (!text || !size)
		return FAIL_MISUSE(error);
	if (!number_parse_size(text, &parsed))
		return FAIL_USAGE(error, "'%s' is not a size such as 4096, 64K or 1.5G", text);
	*size = parsed;
	return 0;
}
