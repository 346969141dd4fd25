#include "proto/proto.h"

void proto_drop(struct proto_call **call)
{
	if (*call)
		(*call)->ops->release(*call);
	*call = NULL;
}
