AC_INIT([libnfsclient], [1.1.0])
AC_CONFIG_SRCDIR([include/nfsclient.h])
AC_CONFIG_AUX_DIR([build-aux/autotools])
AC_CONFIG_MACRO_DIRS([build-aux/autotools])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_DEFINE([_FILE_OFFSET_BITS], [64], [Large files, also in a 32-bit program.])
AC_DEFINE([_TIME_BITS], [64], [NFS times run to 2106, also in a 32-bit program.])
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([static-tools],
	[AS_HELP_STRING([--enable-static-tools],
		[link the tools so that they need no other file; leaves out Kerberos and nfsmount])])
AS_IF([test "$enable_static_tools" = yes],
	[enable_shared=no enable_static=yes with_gssapi=${with_gssapi-no} with_fuse=${with_fuse-no}
	PKG_CONFIG=${PKG_CONFIG:+$PKG_CONFIG --static}])
AM_CONDITIONAL([STATIC_TOOLS], [test "$enable_static_tools" = yes])
LT_INIT

dnl seal-archive can hide names only in machine code, which GCC's link-time optimiser puts off.
AS_IF([$CC -flinker-output=nolto-rel -r -nostdlib -xc /dev/null -o conftest.o 2>&AS_MESSAGE_LOG_FD],
	[AC_SUBST([FINISH_LTO], [-flinker-output=nolto-rel])])

AC_CHECK_PROG([RPCGEN], [rpcgen], [rpcgen])
AS_IF([test -z "$RPCGEN"], [AC_MSG_ERROR([rpcgen is needed (Debian: rpcsvc-proto)])])
PKG_CHECK_MODULES([TIRPC], [libtirpc], [],
	[AC_MSG_ERROR([pkg-config must find libtirpc (Debian: pkg-config libtirpc-dev)])])
dnl As system headers, since they do not pass our warnings.
AC_SUBST([TIRPC_SYSTEM_CFLAGS], [$(echo " $TIRPC_CFLAGS" | sed 's/ -I/ -isystem /g')])
PKG_CHECK_MODULES([OPENSSL], [openssl >= 3.0], [],
	[AC_MSG_ERROR([pkg-config must find OpenSSL 3.0 or later (Debian: libssl-dev)])])

PKG_CHECK_MODULES([TOOLS], [libacl libutf8proc libxxhash], [],
	[AC_MSG_ERROR([the tools need libacl, utf8proc and xxHash (Debian: libacl1-dev libutf8proc-dev libxxhash-dev)])])

dnl With this, xxHash uses the widest vector instructions that an x86 processor has.
dnl Only its shared library has it.
saved_LIBS=$LIBS LIBS="$TOOLS_LIBS $LIBS"
AS_IF([test "$enable_static_tools" != yes],
	[AC_CHECK_FUNC([XXH3_128bits_update_dispatch], [AC_CHECK_HEADERS([xxh_x86dispatch.h])])])
LIBS=$saved_LIBS

AC_ARG_WITH([gssapi],
	[AS_HELP_STRING([--without-gssapi], [build without Kerberos (default: with it, if found)])],
	[], [with_gssapi=auto])
have_gssapi=no
AS_IF([test "$with_gssapi" != no],
	[PKG_CHECK_MODULES([GSS], [mit-krb5-gssapi], [have_gssapi=yes], [have_gssapi=no])])
AS_CASE([$with_gssapi/$have_gssapi],
	[yes/no], [AC_MSG_ERROR([Kerberos needs MIT's GSS-API library (Debian: libkrb5-dev)])],
	[auto/no], [AC_MSG_WARN([building without Kerberos: MIT's GSS-API library was not found])],
	[*/yes], [AC_SUBST([GSS_REQUIRES], [mit-krb5-gssapi])])
AM_CONDITIONAL([HAVE_GSSAPI], [test "$have_gssapi" = yes])

AC_ARG_WITH([fuse],
	[AS_HELP_STRING([--without-fuse], [leave out nfsmount (default: build it, if libfuse is found)])],
	[], [with_fuse=auto])
have_fuse=no
AS_IF([test "$with_fuse" != no],
	[PKG_CHECK_MODULES([FUSE], [fuse3 >= 3.12], [have_fuse=yes], [have_fuse=no])])
AS_CASE([$with_fuse/$have_fuse],
	[yes/no], [AC_MSG_ERROR([nfsmount needs libfuse 3.12 or later (Debian: libfuse3-dev)])],
	[auto/no], [AC_MSG_WARN([leaving out nfsmount: libfuse 3.12 or later was not found])])
AC_SUBST([FUSE_SYSTEM_CFLAGS], [$(echo " $FUSE_CFLAGS" | sed 's/ -I/ -isystem /g')])
AM_CONDITIONAL([HAVE_FUSE], [test "$have_fuse" = yes])

PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl What Linux has beyond POSIX, each with a plainer way to go without.
AC_CHECK_HEADERS([linux/magic.h linux/sockios.h sys/xattr.h])
AC_CHECK_DECLS([sync_file_range, syncfs], [], [], [[
	#include <fcntl.h>
	#include <unistd.h>]])
AC_CHECK_DECLS([SO_BINDTODEVICE], [], [], [[#include <sys/socket.h>]])
AC_CHECK_DECLS([TCP_CORK], [], [], [[#include <netinet/tcp.h>]])
AC_CHECK_DECLS([MADV_WIPEONFORK], [], [], [[#include <sys/mman.h>]])

dnl What several systems have beyond POSIX.1-2008, and the library or the tools cannot go without.
AC_HEADER_MAJOR
m4_foreach_w([NEEDED], [getentropy memrchr pipe2 reallocarray SEEK_DATA tdestroy],
	[AC_CHECK_DECL(NEEDED, [], [AC_MSG_ERROR([the C library lacks ]NEEDED)], [[
		#include <search.h>
		#include <stdlib.h>
		#include <string.h>
		#include <unistd.h>]])
])

dnl The test server, the benchmark and an example need these; only "make check" builds them.
can_test=yes
AC_CHECK_DECLS([O_PATH, AT_EMPTY_PATH, CLONE_NEWNET, fopencookie], [], [can_test=no], [[
	#include <fcntl.h>
	#include <sched.h>
	#include <stdio.h>]])
AM_CONDITIONAL([CAN_TEST], [test "$can_test" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla"
WARNINGS="$WARNINGS -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings"
dnl GCC notes that 32-bit atomics lay out differently than before version 11. None is public.
WARNINGS="$WARNINGS -Wno-psabi"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile libnfsclient.pc:lib/libnfsclient.pc.in])
AC_OUTPUT
