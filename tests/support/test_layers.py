"""The check on layers can fail."""
import subprocess

from harness import SOURCE, ToolCase


class Layers(ToolCase):
    def test_includes(self):
        for file, header, allowed in (
                ("lib/fs/a.c", '"base/error.h"', True), ("lib/xdr/a.c", "<rpc/xdr.h>", True),
                ("lib/rpc/a.c", "<sys/socket.h>", True), ("cli/a.c", "<nfsclient.h>", True),
                ("cli/a/a.c", '"../common/flags.h"', True), ("cli/a/a.c", '"../../lib/fs/node.h"', False),
                ("lib/rpc/a.h", '"nfs3/call.h"', False), ("lib/base/a.c", '"../fs/node.h"', False),
                ("lib/fs/a.c", "<sys/socket.h>", False), ("examples/a.c", '"base/error.h"', False)):
            self.put_local(file, f"#include {header}\n".encode())
            done = subprocess.run([SOURCE / "build-aux/check-layers", self.local], capture_output=True)
            self.assertEqual(done.returncode == 0, allowed, f"{header} in {file}")
            (self.local / file).unlink()
