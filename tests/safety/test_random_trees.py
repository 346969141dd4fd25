"""Properties of mirrors of random trees.

A seed fixes the trees and their changes, but not the order in which threads call.
"""
from collections import defaultdict
from pathlib import Path

from harness import archive, differing, snapshot
from permissions import OWNER, TEAM, Grant, grants, permissions
from random_tree import RandomTree, SeededCase
from routes import ANY_STATUS, MIRROR


def files(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def linked_across_directories(*roots: Path) -> dict[str, str]:
    """For names that hard links in any of the trees join across directories: the first name of each one's group."""
    names_of: dict[int, set[Path]] = defaultdict(set)
    for root in roots:
        for path in files(root):
            names_of[path.stat().st_ino].add(path.relative_to(root))
    groups: dict[Path, set[Path]] = {}
    for names in names_of.values():
        joined = names.union(*(groups.get(name, ()) for name in names))
        groups.update(dict.fromkeys(joined, joined))
    return {str(name): str(min(group)) for name, group in groups.items() if len({path.parent for path in group}) > 1}


class RandomTrees(SeededCase):
    def mirror_while_moving(self, tree: RandomTree, quirk: str) -> None:
        self.watcher.clear()
        if quirk:
            self.dest.fault(quirk)
        for _ in range(3):
            self.watcher.fault(f"LIST nth={tree.dice.randint(1, 8)} run={tree.move_command()}")
        self.copy(*MIRROR, f"-j{tree.dice.choice([1, 64])}", status=(0, 1, 7) if quirk else (0, 7))

    def check_mirror(self, tree: RandomTree) -> None:
        quirk = tree.dice.choice(["", "handle-per-directory", "no-acl", "fold=case"]) if self.dest.server else ""
        # A file that could not be brought up to date still has the permissions of an earlier run.
        ever_granted: dict[bytes, set[Grant]] = defaultdict(set)
        for _ in range(4):
            for path, content in files(tree.root).items():
                ever_granted[content] |= grants(path)
            had = set(files(self.dest.root).values())
            self.mirror_while_moving(tree, quirk)
            mirrored = files(self.dest.root)
            self.assertEqual([path for path, content in files(tree.root).items()
                              if content in had and content not in mirrored.values()], [], f"lost, with {quirk!r}")
            for path, content in mirrored.items():
                self.assertLessEqual(grants(path), ever_granted[content], f"{path}, with {quirk!r}")
            tree.change(6)
        self.check_last_run(quirk)

    def check_last_run(self, quirk: str) -> None:
        self.watcher.clear()
        if quirk:
            self.dest.fault(quirk)
        source, dest = self.source / "t", self.dest / "t"
        if quirk == "no-acl":
            self.copy(*MIRROR, "--no-acls")
            self.assertEqual(differing(snapshot(dest), snapshot(source)), [])
            for name in snapshot(source):
                self.assertLessEqual(grants(dest / name), grants(source / name), name)
        elif quirk != "fold=case":
            self.copy(*MIRROR)
            self.assertEqual(differing(archive(dest), archive(source)), [])
            self.assertEqual(differing(permissions(dest), permissions(source)), [])

    def test_nobody_gains_access_and_no_file_is_lost(self):
        self.for_seeds("1-12", self.check_mirror)

    def check_dry_run(self, tree: RandomTree) -> None:
        user: dict[str, object] = tree.dice.choice([{}, {"uid": OWNER, "gid": OWNER, "groups": TEAM}])
        self.copy("-a", user=user)
        for inplace in (), ("--inplace",), ("--inplace",):
            tree.change(8)
            flags = tree.dice.choice([MIRROR, MIRROR, (*MIRROR, "--content"), ("-a",), ("-r", "--sync")]) + inplace
            before = archive(self.dest.root), permissions(self.dest.root)
            foretold = self.outcome(flags + ("--dry-run",), user)
            self.assertTrue((archive(self.dest.root), permissions(self.dest.root)) == before, "it changed something")
            self.assertEqual(foretold, self.outcome(flags, user), (flags, user))

    def outcome(self, flags: tuple[str, ...], user: dict[str, object]) -> list[str]:
        """One job fixes the order within a directory only, and the order decides which hard link is written."""
        linked = linked_across_directories(self.source / "t", self.dest / "t")
        *entries, summary = self.records("-j1", *flags, user=user, status=ANY_STATUS)
        lines, groups = [], set()
        for entry in entries:
            if entry["path"] in linked and entry["action"] != "create":
                groups.add(f"{linked[entry['path']]} changes under some name")
            else:
                lines.append(f"{entry['path']} {entry['action']}")
        return [*sorted(lines), *sorted(groups), f"status {summary['status']}"]

    def test_a_dry_run_prints_what_the_real_run_does(self):
        self.maxDiff = None
        self.for_seeds("1-12", self.check_dry_run)
