#include <nfsclient.h>

const char *nfsc_version(void)
{
	return PACKAGE_VERSION;
}
