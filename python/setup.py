"""Builds the package with the library inside, which needs neither Autotools nor an installed copy.

With NFSCLIENT_LIBRARY=DIRECTORY, it links to the shared library there instead.
"""
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cffi import FFI
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.sdist import sdist

HERE = Path(__file__).resolve().parent
# An sdist has its own copy of these.
SHARED = "configure.ac", "LICENSE", "include", "lib"
TOP = HERE if (HERE / "lib").is_dir() else HERE.parent
VERSION = re.findall(r"AC_INIT\(\[\w+\], \[(.*?)\]", (TOP / "configure.ac").read_text())[0]
DEFINES = ["-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64", "-D_TIME_BITS=64"]
# What configure finds on Linux.
FEATURES = ["-DHAVE_LINUX_SOCKIOS_H", "-DHAVE_DECL_SO_BINDTODEVICE", "-DHAVE_DECL_MADV_WIPEONFORK",
            f'-DPACKAGE_VERSION="{VERSION}"']
DEPENDENCIES = "libtirpc", "openssl", "mit-krb5-gssapi"


def output_of(*command: str, cwd: Path = HERE) -> str:
    try:
        return subprocess.check_output(command, cwd=cwd, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SystemExit(f"nfsclient cannot be built: {error}\nhint: on Debian or Ubuntu, install "
                         "gcc pkg-config rpcsvc-proto libtirpc-dev libssl-dev libkrb5-dev python3-dev") from None


def declarations(header: Path) -> str:
    """A header without the preprocessor's lines, which cffi does not take."""
    return re.sub(r"(?ms)^#ifdef __cplusplus.*?^#endif|^#[^\n]*", "", header.read_text())


def write_binding(path: Path) -> None:
    ffi = FFI()
    ffi.cdef(declarations(TOP / "include/nfsclient.h") + declarations(HERE / "glue.h") + "void free(void *);")
    ffi.set_source("nfsclient._native", '#include "glue.h"\n#include <stdlib.h>')
    ffi.emit_c_code(str(path))


def write_codecs(directory: Path) -> list[Path]:
    (directory / "xdr").mkdir(exist_ok=True)
    for definition in (TOP / "lib/xdr").glob("*.x"):
        header = output_of("rpcgen", "-h", definition.name, cwd=definition.parent)
        codec = output_of("rpcgen", "-i", "0", "-c", definition.name, cwd=definition.parent)
        stem = f"xdr/{definition.stem}_x"
        (directory / f"{stem}.h").write_text(header)
        (directory / f"{stem}.c").write_text(codec.replace(f'"{definition.stem}.h"', f'"{stem}.h"'))
    return sorted(directory.glob("xdr/*.c"))


class BuildExtension(build_ext):  # type: ignore[misc]
    def compile_library(self, generated: Path) -> list[str]:
        sources = [source for source in sorted((TOP / "lib").rglob("*.c"))
                   if source.name != "absent.c" and not source.name.endswith("_x.c")]
        flags = ["-std=c11", "-O2", "-g0", "-UNDEBUG", "-fvisibility=hidden", *DEFINES, *FEATURES,
                 *output_of("pkg-config", "--cflags", *DEPENDENCIES).split()]

        def compile_one(source: Path) -> str:
            return str(self.compiler.compile([str(source)], self.build_temp, extra_postargs=flags, include_dirs=[
                str(generated), str(TOP / "include"), str(TOP / "lib")])[0])

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(compile_one, sources + write_codecs(generated)))

    def build_extension(self, extension: Extension) -> None:
        generated = Path(self.build_temp).resolve()
        generated.mkdir(parents=True, exist_ok=True)
        write_binding(generated / "_native.c")
        extension.sources = [str(generated / "_native.c"), str(HERE / "glue.c")]
        extension.include_dirs = [str(HERE), str(TOP / "include")]
        extension.extra_compile_args = [*DEFINES, "-DPy_LIMITED_API=0x03090000"]
        if directory := os.environ.get("NFSCLIENT_LIBRARY"):
            extension.extra_link_args = [f"-L{directory}", "-lnfsclient"]
        else:
            extension.extra_objects = self.compile_library(generated)
            extension.extra_link_args = ["-s", "-pthread", *output_of("pkg-config", "--libs", *DEPENDENCIES).split()]
        self.force = True
        super().build_extension(extension)


class SourceDistribution(sdist):  # type: ignore[misc]
    def make_release_tree(self, base_dir: str, files: list[str]) -> None:
        super().make_release_tree(base_dir, [*files, "glue.c", "glue.h"])
        for name in SHARED:
            if (TOP / name).is_dir():
                shutil.copytree(TOP / name, Path(base_dir, name), dirs_exist_ok=True,
                                ignore=shutil.ignore_patterns(".*", "*.o", "*.lo", "*.la", "*_x.[ch]"))
            elif not Path(base_dir, name).exists():
                shutil.copy(TOP / name, base_dir)


setup(version=VERSION,
      license_files=[os.path.relpath(TOP / "LICENSE", HERE)],
      ext_modules=[Extension("nfsclient._native", [], py_limited_api=True)],
      cmdclass={"build_ext": BuildExtension, "sdist": SourceDistribution},
      options={"bdist_wheel": {"py_limited_api": "cp39"}})
