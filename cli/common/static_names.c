/*
 * Only in static tools. glibc would load the modules that /etc/nsswitch.conf names, such as
 * systemd's, and those crash a static program. The sources "files" and "dns" are built in.
 */
#include <stdlib.h>

#ifdef __GLIBC__
#include <nss.h>

__attribute__((constructor)) static void use_built_in_sources(void)
{
	if (__nss_configure_lookup("passwd", "files") != 0 ||
	    __nss_configure_lookup("group", "files") != 0 ||
	    __nss_configure_lookup("hosts", "files dns") != 0)
		abort();
}
#endif
