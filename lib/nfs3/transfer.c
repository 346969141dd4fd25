#include "nfs3/transfer.h"
