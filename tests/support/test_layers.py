"""Each rule of the check on layers can fail."""
import subprocess

from harness import SOURCE, ToolCase

DEFINITIONS = b"const MOUNT3_VERSION = 3;\nenum nfsstat3 { NFS3ERR_STALE = 70 };\nstruct fattr3 {\n};\n"


class Layers(ToolCase):
    def setUp(self) -> None:
        super().setUp()
        self.put_local("lib/xdr/nfs3.x", DEFINITIONS)
        self.put_local("lib/nfs3/call.h", b"enum nfs_procedure {\n\tNFS_GETATTR\n};\n")

    def check(self) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([SOURCE / "build-aux/check-layers", self.local], capture_output=True, text=True)

    def assert_verdict(self, file: str, line: str, complaint: str) -> None:
        self.put_local(file, f"{line}\n".encode())
        done = self.check()
        self.assertEqual(done.returncode, 1 if complaint else 0, f"{line} in {file}: {done.stdout}")
        self.assertIn(complaint, done.stdout)
        (self.local / file).unlink()

    def test_includes(self):
        self.put_local("cli/copy/walk/b.h", b"")
        for file, header, complaint in (
                ("lib/file/a.c", '"base/error.h"', ""), ("lib/xdr/a.c", "<rpc/xdr.h>", ""),
                ("lib/rpc/a.c", "<sys/socket.h>", ""), ("lib/rpc/tls/a.c", '"rpc/stream.h"', ""),
                ("lib/client/a.c", '"nfs3/call.h"', ""), ("lib/api/nfs3_a.c", '"nfs3/call.h"', ""),
                ("cli/nfsls/a.c", "<nfsclient.h>", ""), ("cli/nfsls/a.c", '"base/error.h"', ""),
                ("cli/nfsls/a.c", '"../common/flags.h"', ""), ("cli/copy/a.c", '"walk/b.h"', ""),
                ("cli/copy/walk/a.c", '"../../tree/tree.h"', ""),
                ("lib/rpc/a.h", '"proto/ops.h"', "before"), ("lib/client/a.c", "<names/node.h>", "before"),
                ("lib/base/a.c", '"../file/file.h"', "before"), ("lib/api/a.c", '"../../cli/common/a.h"', "before"),
                ("cli/common/a.c", '"../tree/tree.h"', "before"), ("cli/copy/a.c", '"../nfscp/a.h"', "before"),
                ("cli/nfsls/a.c", '"../nfscp/a.h"', "before"),
                ("cli/nfsls/a.c", '"names/node.h"', "lib/base"), ("cli/tree/a.c", '"../../lib/rpc/a.h"', "lib/base"),
                ("lib/file/a.c", '"nfs3/call.h"', "back end"), ("lib/nfs4/a.c", '"nfs3/call.h"', "back end"),
                ("lib/api/loop.c", '"nfs4/call.h"', "back end"), ("lib/file/a.c", "<sys/socket.h>", "socket"),
                ("examples/a.c", '"base/error.h"', "public"), ("include/a.h", '"base/error.h"', "public"),
                ("include/a.h", "<openssl/ssl.h>", "dependency"), ("lib/other/a.c", "<stdio.h>", "no place")):
            self.assert_verdict(file, f"#include {header}", complaint)

    def test_names(self):
        for name in ("fattr3", "xdr_fattr3", "NFS3ERR_STALE", "MOUNT3_VERSION", "NFS_GETATTR", "nfs_fh3",
                     "nfsc_nfs3_wcc", '#include "xdr/nfs3_x.h"'):
            self.assert_verdict("lib/nfs3/a.c", name, "")
            self.assert_verdict("lib/client/a.c", name, "NFSv3's names")
        self.assert_verdict("lib/api/nfs3.c", "fattr3", "")
        self.assert_verdict("cli/tree/a.c", "NFS3ERR_STALE", "NFSv3's names")
        self.assert_verdict("cli/tree/a.c", "NFSC_PROTOCOL_NFS3", "nfsc_error_is_answer")

    def test_missing_names_are_no_pass(self):
        (self.local / "lib/nfs3/call.h").write_bytes(b"")
        self.assertNotEqual(self.check().returncode, 0)
