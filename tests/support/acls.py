"""POSIX ACLs of local files, in the short text form with numbers: "u::rw-,u:7:r--,g::---,m::r--,o::---"."""
import errno
import os
import struct
from pathlib import Path

TAGS = {1: "u", 2: "u", 4: "g", 8: "g", 16: "m", 32: "o"}
NO_ID = 0xffffffff


def attribute(default: bool) -> str:
    return "system.posix_acl_default" if default else "system.posix_acl_access"


def bits(letters: str) -> int:
    return sum(bit for bit, letter in zip((4, 2, 1), "rwx") if letter in letters)


def letters(rights: int) -> str:
    return "".join(letter if rights & bit else "-" for bit, letter in zip((4, 2, 1), "rwx"))


def set_acl(path: Path, text: str, default: bool = False) -> None:
    """An empty text removes the ACL."""
    entries = sorted(({"u": 1, "g": 4, "m": 16, "o": 32}[kind] << bool(who), int(who or NO_ID), bits(rights))
                     for kind, who, rights in (entry.split(":") for entry in text.split(",") if entry))
    os.setxattr(path, attribute(default),
                struct.pack("<I", 2) + b"".join(struct.pack("<HHI", tag, rights, who) for tag, who, rights in entries))


def acl_of(path: Path, default: bool = False) -> str:
    """Empty if there is none."""
    try:
        value = os.getxattr(path, attribute(default), follow_symlinks=False)
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
        return ""
    return ",".join(f"{TAGS[tag]}:{'' if who == NO_ID else who}:{letters(rights)}"
                    for tag, rights, who in struct.iter_unpack("<HHI", value[4:]))
