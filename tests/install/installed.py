"""What must hold after any kind of install. "make check-install" names the tarball to build."""
import atexit
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from harness import MIB, SOURCE, Case, remove_tree, snapshot

TARBALL = Path(os.environ["NFSC_TARBALL"])
RELEASE = TARBALL.name.removesuffix(".tar.gz")
VERSION = RELEASE.partition("-")[2]
PYTHON = "/usr/bin/python3"
TOOLS = "nfscat", "nfscp", "nfsls", "nfstool"


def scratch() -> Path:
    """A directory outside the checkout, for all the cases of a file."""
    directory = Path(tempfile.mkdtemp(prefix="nfsc-install."))
    atexit.register(remove_tree, directory)
    return directory


def run(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    """The output of a command that must succeed, and that takes nothing over from the make above it."""
    inherited = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "MAKELEVEL", "MFLAGS")}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=inherited | (env or {}), text=True, errors="replace",
                          capture_output=True)
    assert done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}"
    return done.stdout


def files_in(root: Path) -> set[str]:
    return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_symlink() or not path.is_dir()}


def defined_in(library: Path, *which: str) -> set[str]:
    """The names that a program could link to. The others are the compiler's, or a symbol version's."""
    lines = run("nm", "--defined-only", "--extern-only", *which, library).splitlines()
    names = {words[2].partition("@")[0] for words in map(str.split, lines) if len(words) == 3}
    return {name for name in names if not name.startswith(("__x86.", "NFSCLIENT_"))}


class Installed(Case):
    def installed(self, tool: str, *args: object) -> bytes:
        """The output of an installed tool, whose working directory is `local`."""
        raise NotImplementedError

    def assert_tools_work(self) -> None:
        data = self.put("tree/file", MIB + 1)
        self.assertEqual(self.installed("nfsls", self.url("tree")), b"file\n")
        self.assertEqual(self.installed("nfscat", self.url("tree/file")), data)
        self.installed("nfscp", "-r", self.url("tree"), "fetched")
        self.installed("nfscp", "-r", "fetched", self.url("sent"))
        self.assertEqual(snapshot(self.remote / "sent"), {"file": data})
        digest = self.installed("nfstool", "sum", self.url("sent/file")).decode().split()[0]
        self.assertEqual(digest, hashlib.sha256(data).hexdigest())
        for tool in TOOLS:
            self.assertIn(VERSION, self.installed(tool, "--version").decode().split())

    def assert_python_works(self, python: str, env: dict[str, str]) -> None:
        self.put("file", b"hello")
        script = (f"import fsspec, nfsclient; print(nfsclient.__version__, nfsclient.open({self.url('file')!r}).read(),"
                  f"fsspec.open({self.url('file')!r}, 'rt').open().read())")
        self.assertEqual(self.lines(python, "-c", script, env=env), [f"{VERSION} hello hello"])

    def build_example(self, flags: str, env: dict[str, str]) -> str:
        """Builds and runs one, with flags that a shell expands. Returns its dynamic section."""
        run("sh", "-c", f'cc "$0" -o example {flags}', SOURCE / "examples/read_file.c", cwd=self.local, env=env)
        data = self.put("file", 1000)
        self.assertEqual(self.tool(str(self.local / "example"), self.url("file"), env=env).stdout, data)
        return run("readelf", "--dynamic", self.local / "example")

    def assert_uninstalls(self, build: Path, prefix: str, libraries: set[str]) -> None:
        run("make", "install", f"DESTDIR={self.local}", cwd=build)
        files = files_in(self.local)
        self.assertEqual({file for file in files if not f"/{file}".startswith(prefix)}, set())
        self.assertLessEqual({*TOOLS, *libraries, "nfs3.h", "libnfsclient.pc", "nfscp.1", "nfsc_read.3"},
                             {Path(file).name for file in files})
        self.assertEqual([file for file in files if not (self.local / file).exists()], [], "links that lead nowhere")
        run("make", "uninstall", f"DESTDIR={self.local}", cwd=build)
        self.assertEqual(files_in(self.local), set())
        self.assertEqual(list((self.local / prefix[1:]).rglob("*nfs*")), [], "directories of its own")
