/* NFSv3 as a back end. */
#include "nfs3/status.h"
#include "nfs3/transfer.h"

#pragma weak nfs3_start_read
#pragma weak nfs3_start_write
#pragma weak nfs3_start_commit
#pragma weak nfs3_start_list
#pragma weak nfs3_advance
#pragma weak nfs3_finish_io
#pragma weak nfs3_finish_list
#pragma weak nfs3_next_entry
#pragma weak nfs3_release

const struct proto_ops nfs3_ops = {
	.connect = nfs3_connect,
	.disconnect = nfs3_disconnect,
	.classify = nfs3_classify,
	.start_read = nfs3_start_read,
	.start_write = nfs3_start_write,
	.start_commit = nfs3_start_commit,
	.start_list = nfs3_start_list,
	.advance = nfs3_advance,
	.finish_io = nfs3_finish_io,
	.finish_list = nfs3_finish_list,
	.next_entry = nfs3_next_entry,
	.release = nfs3_release,
};
