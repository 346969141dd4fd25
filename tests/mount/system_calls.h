/*
 * Stands in for the functions of the library that the model test uses. A client is a descriptor of
 * the mounted directory, which all clients share; a node and a file are descriptors too.
 */
#ifndef TESTS_MOUNT_SYSTEM_CALLS_H
#define TESTS_MOUNT_SYSTEM_CALLS_H

#include "api.h"

#define STAND_IN(name) __typeof__(name) mounted_##name
STAND_IN(client_with);
STAND_IN(attrs_of);
STAND_IN(open_file);
STAND_IN(nfsc_open);
STAND_IN(nfsc_close);
STAND_IN(nfsc_read);
STAND_IN(nfsc_pread);
STAND_IN(nfsc_write);
STAND_IN(nfsc_pwrite);
STAND_IN(nfsc_seek);
STAND_IN(nfsc_ftruncate);
STAND_IN(nfsc_fsync);
STAND_IN(nfsc_fstat);
STAND_IN(nfsc_file_node);
STAND_IN(nfsc_stat);
STAND_IN(nfsc_setattr);
STAND_IN(nfsc_rename);
STAND_IN(nfsc_link);
STAND_IN(nfsc_mkdir);
STAND_IN(nfsc_rmdir);
STAND_IN(nfsc_unlink);
STAND_IN(nfsc_symlink);
STAND_IN(nfsc_lookup);
STAND_IN(nfsc_node_unref);
STAND_IN(nfsc_opendir);
STAND_IN(nfsc_readdir);
STAND_IN(nfsc_closedir);

#define client_with mounted_client_with
#define attrs_of mounted_attrs_of
#define open_file mounted_open_file
#define nfsc_open mounted_nfsc_open
#define nfsc_close mounted_nfsc_close
#define nfsc_read mounted_nfsc_read
#define nfsc_pread mounted_nfsc_pread
#define nfsc_write mounted_nfsc_write
#define nfsc_pwrite mounted_nfsc_pwrite
#define nfsc_seek mounted_nfsc_seek
#define nfsc_ftruncate mounted_nfsc_ftruncate
#define nfsc_fsync mounted_nfsc_fsync
#define nfsc_fstat mounted_nfsc_fstat
#define nfsc_file_node mounted_nfsc_file_node
#define nfsc_stat mounted_nfsc_stat
#define nfsc_setattr mounted_nfsc_setattr
#define nfsc_rename mounted_nfsc_rename
#define nfsc_link mounted_nfsc_link
#define nfsc_mkdir mounted_nfsc_mkdir
#define nfsc_rmdir mounted_nfsc_rmdir
#define nfsc_unlink mounted_nfsc_unlink
#define nfsc_symlink mounted_nfsc_symlink
#define nfsc_lookup mounted_nfsc_lookup
#define nfsc_node_unref mounted_nfsc_node_unref
#define nfsc_opendir mounted_nfsc_opendir
#define nfsc_readdir mounted_nfsc_readdir
#define nfsc_closedir mounted_nfsc_closedir
/* Programs on one mount see each other's changes with no help. */
#define nfsc_file_send(file, error) 0
#define nfsc_file_forget(file, error) 0

#endif
