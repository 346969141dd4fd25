"""The base of the tests on real servers, which run as root inside a launcher such as with-ganesha."""
import os
import subprocess
from urllib.parse import quote, urlsplit

from harness import ToolCase

# What a URL gets that names no version.
VERSION = 4 if os.environ.get("NFS_VERSIONS") == "4" else 3


class RealCase(ToolCase):
    """All cases share the server: each may read "sample", and write to its `own` name."""

    def setUp(self) -> None:
        super().setUp()
        self.kind = os.environ["NFSC_TEST_SERVER"]
        self.export = os.environ["NFSC_TEST_URL"]
        self.secure = os.environ["NFSC_TEST_SECURE_URL"]
        self.readonly = os.environ["NFSC_TEST_READONLY_URL"]
        self.host = f"nfs://{urlsplit(self.export).netloc}"
        self.own = self.work.name

    def url(self, path: str) -> str:
        return f"{self.export}/{quote(path)}"

    def there(self, command: str) -> str:
        """Runs a command on the kernel's server, in the exported directory."""
        return subprocess.run([os.environ["KNFSD_SHELL"], command], check=True, stdout=subprocess.PIPE,
                              text=True).stdout.strip()
