/* The order of --sort=version: that of GNU ls, which its manual calls "version sort". */
#ifndef CLI_NFSLS_VERSION_H
#define CLI_NFSLS_VERSION_H

/* Compares two paths name by name. Only equal ones give 0. */
int version_compare(const char *a, const char *b);

#endif
