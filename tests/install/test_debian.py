"""The Debian packages, unpacked and never installed."""
import functools
import re
from pathlib import Path

from harness import SOURCE
from installed import PYTHON, RELEASE, TARBALL, TOOLS, VERSION, Installed, defined_in, run, scratch
from mounted import clear_away

PACKAGES = "libnfsclient1", "libnfsclient-dev", "nfsclient-tools", "nfsclient-mount", "python3-nfsclient"


@functools.cache
def debs() -> Path:
    directory = scratch()
    run(SOURCE / "build-aux/make-debs", TARBALL, directory)
    return directory


@functools.cache
def usr() -> Path:
    root = scratch()
    for package in PACKAGES:
        [file] = debs().glob(f"{package}_*.deb")
        run("dpkg-deb", "--extract", file, root)
    return root / "usr"


def libdir() -> Path:
    [library] = usr().glob("lib/*/libnfsclient.so")
    return library.parent


def as_if_installed() -> dict[str, str]:
    return {"CPATH": f"{usr()}/include", "LIBRARY_PATH": str(libdir()), "LD_LIBRARY_PATH": str(libdir()),
            "PKG_CONFIG_PATH": f"{libdir()}/pkgconfig"}


class Packages(Installed):
    def installed(self, tool: str, *args: object) -> bytes:
        return self.tool(f"{usr()}/bin/{tool}", *args, env=as_if_installed()).stdout

    def test_tools_work(self):
        self.assert_tools_work()

    def test_the_mount_works(self):
        self.put("file", b"hello")
        self.addCleanup(clear_away, point := self.directory("point"))
        self.installed("nfsmount", self.url(), point)
        self.assertEqual((point / "file").read_bytes(), b"hello")

    def test_the_python_package_works(self):
        self.assert_python_works(PYTHON, as_if_installed() | {"PYTHONPATH": f"{usr()}/lib/python3/dist-packages"})

    def test_lintian_finds_no_fault_and_no_hardening_amiss(self):
        [changes] = debs().glob("*.changes")
        said = run("lintian", "--profile", "debian", "--display-info", "--fail-on", "error,warning", changes)
        self.assertNotIn("hardening-", said)

    def test_versions_agree(self):
        self.assertEqual({file.name.split("_")[1] for file in debs().glob("*.deb")}, {VERSION})
        self.assertEqual(run("pkg-config", "--modversion", "libnfsclient", env=as_if_installed()).strip(), VERSION)

    def test_tools_have_no_path_of_the_build(self):
        for tool in TOOLS:
            self.assertNotRegex(run("readelf", "--dynamic", usr() / "bin" / tool), "RPATH|RUNPATH")

    def test_both_libraries_export_what_the_symbols_file_lists(self):
        """The build checks it too, but overlooks a missing symbol that is as new as the package."""
        listed = set(re.findall(r"(nfsc_\w+)@", (SOURCE / "build-aux/debian/libnfsclient1.symbols").read_text()))
        self.assertEqual(defined_in(libdir() / "libnfsclient.so", "--dynamic"), listed)
        self.assertEqual(defined_in(libdir() / "libnfsclient.a"), listed)

    def test_example_with_the_shared_library(self):
        needs = self.build_example("$(pkg-config --cflags --libs libnfsclient)", as_if_installed())
        self.assertIn("libnfsclient.so.1", needs)

    def test_example_with_the_static_library(self):
        flags = "$(pkg-config --static --cflags --libs libnfsclient | sed s/-lnfsclient/-l:libnfsclient.a/)"
        self.assertNotIn("libnfsclient", self.build_example(flags, as_if_installed()))

    def test_uninstall_leaves_nothing(self):
        [build] = (debs() / RELEASE).glob("obj-*")
        self.assert_uninstalls(build, "/usr/", {"libnfsclient.a", "libnfsclient.so", "libnfsclient.so.1"})
