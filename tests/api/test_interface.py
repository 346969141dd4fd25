"""The headers, the library's symbols and the manual agree, and keep their conventions."""
import os
import re
import shlex
import subprocess
import unittest

from harness import BUILD, SOURCE

HEADERS = sorted((SOURCE / "include").rglob("*.h"))
CODE = re.sub(r"/\*.*?\*/", "", "".join(header.read_text() for header in HEADERS), flags=re.S)
PROTOTYPES = {name: (result, arguments) for result, name, arguments in
              re.findall(r"^(?!typedef)(\w[\w ]*[ *])(nfsc_\w+)\(([^)]*)\);", CODE, re.M)}
PAGES = {page.stem: page.read_text() for page in (SOURCE / "man").glob("*.3")}


def symbols(which: str) -> list[tuple[str, str]]:
    """The type and name of each dynamic symbol."""
    listing = subprocess.check_output(["nm", "-D", "--with-symbol-versions", which, BUILD / ".libs/libnfsclient.so"],
                                      text=True)
    return [(line.split()[-2], line.split()[-1]) for line in listing.splitlines()]


def tokens(text: str) -> list[str]:
    return re.findall(r"\w+|\*", text)


class Symbols(unittest.TestCase):
    def test_only_the_headers_functions_are_exported_each_with_a_version(self):
        exported = [name for kind, name in symbols("--defined-only") if kind != "A"]
        for name in exported:
            self.assertRegex(name, r"^nfsc_\w+@@NFSCLIENT_\d+\.\d+$")
        self.assertEqual({name.split("@")[0] for name in exported}, set(PROTOTYPES))

    def test_the_library_leaves_the_process_alone(self):
        imported = {name.split("@")[0] for _, name in symbols("--undefined-only")}
        self.assertIn("poll", imported)
        self.assertFalse(imported & {"signal", "sigaction", "puts", "printf", "perror", "stdout", "setenv", "chdir"})


class Headers(unittest.TestCase):
    def compile_each(self, compiler: str, *flags: str) -> None:
        for header in HEADERS:
            include = f"#include <{header.relative_to(SOURCE / 'include')}>\n"
            subprocess.run([*shlex.split(compiler), *flags, "-Wall", "-Wextra", "-pedantic-errors", "-Werror",
                            "-fsyntax-only", "-I", SOURCE / "include", "-"], input=2 * include, text=True, check=True)

    def test_each_compiles_alone_as_c99(self):
        self.compile_each(os.environ.get("CC", "cc"), "-xc", "-std=c99")

    def test_each_compiles_alone_as_cxx(self):
        self.compile_each(os.environ.get("CXX", "c++"), "-xc++", "-std=c++11")

    def test_no_type_depends_on_the_platform_or_a_dependency(self):
        self.assertLessEqual(set(re.findall(r"#include <(.*)>", CODE)), {"stddef.h", "stdint.h", "nfsclient.h"})
        self.assertNotRegex(CODE, r"\b(off_t|time_t|long|struct stat|O_[A-Z]+)\b")


class Manual(unittest.TestCase):
    def test_each_function_has_its_prototype_in_a_page_that_names_it(self):
        documented: dict[str, list[str]] = {}
        for page, text in PAGES.items():
            names = set(re.findall(r"^\.Nm (nfsc_\w+)", text, re.M)) - {page}
            found = re.findall(r"^\.Ft (?!typedef)(.*)\n\.Fn (nfsc_\w+) (.*)", text, re.M)
            self.assertEqual(names, {name for _, name, _ in found} - {page}, page)
            documented |= {name: tokens(f"{result} {arguments}") for result, name, arguments in found}
        self.assertEqual(documented, {name: tokens(" ".join(parts)) for name, parts in PROTOTYPES.items()})

    def test_each_function_and_constant_is_described(self):
        prose = "".join(text.partition(".Sh DESCRIPTION")[2] for text in PAGES.values())
        self.assertEqual((set(PROTOTYPES) | set(re.findall(r"\bNFSC_\w+", CODE))) - set(tokens(prose)), set())

    def test_the_manual_names_nothing_that_the_headers_lack(self):
        names = set(re.findall(r"\b(?:nfsc|NFSC)_\w+", re.sub(r"(?m)^\.Dt .*", "", "".join(PAGES.values()))))
        self.assertEqual(names - set(tokens(CODE)) - set(PAGES), set())

    def test_the_overview_leads_to_each_page_and_each_is_installed(self):
        for page, text in PAGES.items():
            self.assertIn(f"man/{page}.3", (SOURCE / "man/local.mk").read_text())
            if page != "libnfsclient":
                self.assertIn(f"Xr {page} 3", PAGES["libnfsclient"])
                for heading in "Ss Ownership and threads", "Sh RETURN VALUES", "Sh ERRORS":
                    self.assertIn(f"\n.{heading}\n", text, page)
