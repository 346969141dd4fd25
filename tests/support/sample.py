"""The files that a real server starts with, in its directory "sample". As a program, it writes them."""
import os
import random
import sys
from pathlib import Path

MANY = 700
FILES = {
    "empty": b"",
    "small": b"hello\n",
    "large": random.Random(1).randbytes((5 << 20) + 3),
    "private": b"for its owner\n",
    "deep/er/caf\u00e9 #1": b"far down\n",
} | {f"many/{'n' * 100}{number:04}": b"" for number in range(MANY)}


def write(root: Path) -> None:
    os.umask(0o022)
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    (root / "private").chmod(0o600)
    (root / "link").symlink_to("deep/../small")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
