"""Who may do what to a file, by the access check of acl(5)."""
import itertools
import os
from pathlib import Path

from acls import acl_of, bits, letters

OWNER, GUEST, STRANGER = 4001, 4002, 4003
TEAM, GUESTS = 5001, 5002
GROUP_SETS = [groups for size in range(3) for groups in itertools.combinations((os.getgid(), TEAM, GUESTS), size)]

Grant = tuple[int, tuple[int, ...], str]


def grants(path: Path, group: int | None = None) -> set[Grant]:
    """Each user, set of groups and request that the file allows. None of these users owns it."""
    stat = path.lstat()
    text = acl_of(path) or f"g::{letters(stat.st_mode >> 3)},o::{letters(stat.st_mode)}"
    entries = {(kind, who): bits(rights) for kind, who, rights in (entry.split(":") for entry in text.split(","))}
    owning_group = stat.st_gid if group is None else group

    def candidates(uid: int, groups: tuple[int, ...]) -> list[int]:
        keys = [("u", str(uid))]
        if keys[0] not in entries:
            keys = [("g", str(gid)) for gid in groups] + [("g", "")] * (owning_group in groups)
        return [entries[key] & entries.get(("m", ""), 7) for key in keys if key in entries] or [entries["o", ""]]

    return {(uid, groups, letters(request)) for uid in (GUEST, STRANGER) for groups in GROUP_SETS
            for rights in candidates(uid, groups) for request in range(1, 8) if rights & request == request}


def permissions(root: Path) -> dict[str, tuple[str, str, str]]:
    """The mode and both ACLs of each entry of a tree."""
    return {str(path.relative_to(root)): (oct(path.lstat().st_mode), acl_of(path), acl_of(path, default=True))
            for path in [root, *root.rglob("*")]}
