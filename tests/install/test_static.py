"""The tarball, and the static tools built from it, in a root that holds nothing else."""
import functools
import os
import shutil
import sys
import tarfile
from pathlib import Path

from harness import SOURCE, ToolCase
from installed import RELEASE, TARBALL, TOOLS, Installed, defined_in, run, scratch

CHROOT = ["/usr/sbin/chroot"] if os.geteuid() == 0 else ["/usr/bin/unshare", "--map-root-user", "/usr/sbin/chroot"]


@functools.cache
def build() -> Path:
    """Built out of tree, with no Autotools, and installed in "prefix" beside it."""
    top = scratch()
    (top / "build").mkdir()
    run("tar", "-xf", TARBALL, cwd=top)
    run(top / RELEASE / "configure", "--enable-static-tools", f"--prefix={top}/prefix", "CFLAGS=-O0",
        *(f"{tool}=false" for tool in ("ACLOCAL", "AUTOCONF", "AUTOHEADER", "AUTOMAKE")), cwd=top / "build")
    run("make", f"-j{os.cpu_count()}", "install", cwd=top / "build")
    return top / "build"


def prefix() -> Path:
    return build().parent / "prefix"


class Tarball(ToolCase):
    def test_holds_each_file_that_git_does(self):
        if not (SOURCE / ".git").exists():
            self.skipTest("the source is no clone")
        with tarfile.open(TARBALL) as tarball:
            held = {name.partition("/")[2] for name in tarball.getnames()}
        self.assertEqual(set(run("git", "ls-files", cwd=SOURCE).splitlines()) - held, {".gitignore"})


class Library(Installed):
    def test_exports_only_its_own_names(self):
        self.assertEqual({name[:5] for name in defined_in(prefix() / "lib/libnfsclient.a")}, {"nfsc_"})

    def test_example_links_wholly_static(self):
        flags = "-static $(pkg-config --static --cflags --libs libnfsclient)"
        self.assertNotIn("NEEDED", self.build_example(flags, {"PKG_CONFIG_PATH": f"{prefix()}/lib/pkgconfig"}))

    def test_uninstall_leaves_nothing(self):
        self.assert_uninstalls(build(), f"{prefix()}/", {"libnfsclient.a"})


class EmptyRoot(Installed):
    def setUp(self) -> None:
        super().setUp()
        for tool in TOOLS:
            shutil.copy(prefix() / "bin" / tool, self.local)

    def installed(self, tool: str, *args: object) -> bytes:
        return self.tool(*CHROOT, self.local, f"/{tool}", *args).stdout

    def refused(self, status: int, tool: str, *args: object) -> str:
        return self.fails(status, *CHROOT, self.local, f"/{tool}", *args)

    def test_tools_work(self):
        self.assert_tools_work()

    def test_host_names_come_from_etc_hosts(self):
        self.put("file")
        self.put_local("etc/hosts", b"127.0.0.1 filer.test\n")
        self.assertEqual(self.installed("nfsls", self.url(host="filer.test")), b"file\n")

    def test_owners_are_numbers_until_etc_names_them(self):
        self.put("file")
        uid, gid = os.geteuid(), os.getegid()
        self.assertIn(f" {uid} {gid} ", " ".join(self.installed("nfsls", "-l", self.url()).decode().split()))
        self.put_local("etc/passwd", f"builder:x:{uid}:{gid}::/:\n".encode())
        self.put_local("etc/group", f"staff:x:{gid}:\n".encode())
        self.assertIn(" builder staff ", " ".join(self.installed("nfsls", "-l", self.url()).decode().split()))

    def test_no_name_service_module_is_loaded(self):
        self.put("file")
        self.put_local("etc/hosts", b"127.0.0.1 filer.test\n")
        self.put_local("etc/nsswitch.conf", b"passwd: crash\ngroup: crash\nhosts: crash\n")
        self.put_local("lib/crash.c", b"__attribute__((constructor)) void crash(void) { __builtin_trap(); }")
        run("cc", "-shared", "-nostdlib", "-o", "libnss_crash.so.2", "crash.c", cwd=self.local / "lib")
        self.assertIn(b" file\n", self.installed("nfsls", "-l", self.url(host="filer.test")))

    def test_tls_trusts_only_the_authority_given(self):
        keys = self.directory("keys")
        run(sys.executable, "-B", SOURCE / "tests/security/certificates.py", keys, "IP:127.0.0.1")
        (keys / "settings").write_text(f"Certificate {keys}/server.pem\nPrivateKey {keys}/server.key\n")
        self.serve("--tls", keys / "settings")
        shutil.copy(keys / "ca.pem", self.local)
        data = self.put("file", 1000)
        self.assertIn("cafile", self.refused(4, "nfscat", self.url("file", xprtsec="tls")))
        self.assertEqual(self.installed("nfscat", self.url("file", xprtsec="tls", cafile="/ca.pem")), data)
        self.tool(*CHROOT, self.local, "/nfscat", self.url("file", xprtsec="tls"), env={"SSL_CERT_FILE": "/ca.pem"})
        self.put_local("usr/lib/ssl/cert.pem", (keys / "ca.pem").read_bytes())
        self.tool("/usr/bin/env", "-i", *CHROOT, self.local, "/nfscat", self.url("file", xprtsec="tls"))

    def test_kerberos_is_refused(self):
        self.assertIn("has no Kerberos", self.refused(4, "nfsls", self.url(sec="krb5")))
