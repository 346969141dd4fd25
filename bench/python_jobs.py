"""python_jobs.py REPORT JOB URL [LOCAL]: does a job through the package, and reports as stopwatch does.

The time leaves out the start of Python and its imports.
"""
import os
import resource
import sys
import time
from pathlib import Path

import fsspec
import nfsclient


def read(url: str) -> None:
    buffer = memoryview(bytearray(1 << 20))
    with nfsclient.open(url, "rb") as file:
        while count := file.readinto(buffer):  # type: ignore[attr-defined]
            os.write(1, buffer[:count])


def find(url: str) -> None:
    fs, path = fsspec.core.url_to_fs(url)
    print("\n".join(fs.find(path)))


def get(url: str, local: str) -> None:
    fs, path = fsspec.core.url_to_fs(url)
    fs.get(path, local, recursive=True)


def main() -> None:
    report, job, *arguments = sys.argv[1:]
    fsspec.get_filesystem_class("nfs")
    began, used = time.monotonic(), time.process_time()
    globals()[job](*arguments)
    Path(report).write_text(f"{time.monotonic() - began} {time.process_time() - used} "
                            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}\n")


if __name__ == "__main__":
    main()
