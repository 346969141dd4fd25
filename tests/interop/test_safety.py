"""What only real servers and the kernel can show: ACLs, one disk under several exports, and flushes."""
import os
import subprocess
from pathlib import Path

from acls import acl_of, set_acl
from harness import BUILD, MIB, archive, differing, snapshot
from real import VERSION, RealCase

ONE_USER = "u::rw-,u:4002:rw-,g::---,m::rw-,o::---"
SHUT_OUT = "u::rw-,u:4002:---,g::r--,m::r--,o::r--"
PASSED_DOWN = "u::rwx,g::r-x,g:5002:rwx,m::rwx,o::---"
MIRROR = "-aT", "--sync", "--delete"


def acls(root: Path) -> dict[str, tuple[int, str, str]]:
    return {str(path.relative_to(root)): (path.stat().st_mode, acl_of(path), acl_of(path, default=True))
            for path in root.rglob("*")}


class TreeCase(RealCase):
    def plant_acls(self) -> Path:
        for name, acl in ("one-user", ONE_USER), ("d/shut-out", SHUT_OUT), ("d/plain", ""):
            self.put_local(f"tree/{name}", b"x")
            set_acl(self.local / "tree" / name, acl)
        set_acl(self.local / "tree/d", PASSED_DOWN, default=True)
        return self.local / "tree"


class Flushes(RealCase):
    def download(self, *flags: str) -> list[tuple[str, int]]:
        """The writes, flushes and new names of a download, in their order."""
        for number in range(100):
            self.put_local(f"tree/d{number % 3}/{number}", 1 + number * 100 if number else 3 * MIB)
        self.put_local("back/d1/1", b"older")
        self.tool("nfscp", "-r", "tree", self.url(self.own))
        log = self.work / "events"
        spy = {"LD_PRELOAD": f"{BUILD}/tests/safety/.libs/libflushspy.so", "FLUSH_SPY_LOG": str(log),
               "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.tool("nfscp", "-rT", *flags, self.url(self.own), "back", env=spy)
        return [(event, int(inode)) for event, inode in map(str.split, log.read_text().splitlines())]

    def check_order(self, *flags: str) -> None:
        unflushed: set[int] = set()
        written, named = set(), set()
        for event, inode in self.download(*flags):
            if event == "write":
                unflushed.add(inode)
                written.add(inode)
            elif event == "flush":
                unflushed = unflushed - {inode} if inode else set()
            else:
                self.assertNotIn(inode, unflushed, "a file got its name before it was flushed")
                named.add(inode)
        copies = {path.stat().st_ino for path in self.local.glob("back/*/*")}
        self.assertLessEqual(copies, written)
        self.assertGreaterEqual(len(copies & named), 99)

    def test_files_are_flushed_before_they_get_their_names(self):
        self.check_order()

    def test_with_no_clobber_too(self):
        events = self.download("-n")
        first_name = next(index for index, (event, _) in enumerate(events) if event == "name")
        self.assertTrue({("flush", 0), ("flush", events[first_name][1])} & set(events[:first_name]))

    def test_with_resume_too(self):
        self.check_order("--resume")

    def test_no_fsync_flushes_nothing(self):
        self.assertEqual({event for event, _ in self.download("--no-fsync")}, {"write", "name"})


class OneDisk(RealCase):
    def test_a_source_inside_the_mirror_through_another_export(self):
        self.put_local("tree/inner/file", b"precious")
        self.tool("nfscp", "-r", "tree", self.url(self.own))
        inner = f"{self.readonly}/{self.own}/inner"
        self.tool("nfscp", *MIRROR, inner, self.url(self.own), status=(1, 2))
        self.tool("nfscp", "--inplace", f"{inner}/file", self.url(f"{self.own}/inner/file"), status=(0, 1))
        self.tool("nfscp", "-r", inner, self.url(f"{self.own}/inner"), status=(1, 2))
        self.tool("nfscp", "-r", self.url(self.own), "back")
        self.assertEqual(snapshot(self.local / "back"), snapshot(self.local / "tree"))

    def test_a_change_within_the_second(self):
        for content, nanoseconds in (b"one", 0), (b"two", 700_000_000):
            self.put_local("file", content)
            os.utime(self.local / "file", ns=(0, 10**18 + nanoseconds))
            self.tool("nfscp", "--sync", "file", self.url(self.own))
        self.assertEqual(self.tool("nfscat", self.url(self.own)).stdout, b"two")


if os.environ["NFSC_TEST_SERVER"] == "ganesha":
    class WithoutAcls(TreeCase):
        def test_modes_are_narrowed(self):
            tree = self.plant_acls()
            self.assertIn("--no-acls", self.fails(1, "nfscp", *MIRROR, tree, self.url(self.own)))
            self.tool("nfscp", *MIRROR, "--no-acls", tree, self.url(self.own))
            self.tool("nfscp", "-a", self.url(self.own), "back")
            self.assertEqual([(self.local / "back" / name).stat().st_mode & 0o777
                              for name in ("one-user", "d/shut-out", "d/plain")], [0o600, 0o600, 0o644])

if os.environ["NFSC_TEST_SERVER"] == "knfsd" and VERSION == 3:
    class PosixAcls(TreeCase):
        def test_acls_go_up_across_and_down(self):
            tree = self.plant_acls()
            self.there(f"mkdir {self.own}; setfacl -dm u:4003:rwx {self.own}")
            self.tool("nfscp", "-a", tree, self.url(f"{self.own}/up"))
            self.tool("nfscp", "-a", self.url(f"{self.own}/up"), self.url(f"{self.own}/across"))
            self.tool("nfscp", "-a", self.url(f"{self.own}/across"), "back")
            self.assertEqual(acls(self.local / "back"), acls(tree))
            self.assertEqual(",".join(self.there(f"getfacl -cn {self.own}/up/one-user").split()),
                             "user::rw-,user:4002:rw-,group::---,mask::rw-,other::---")
            self.tool("nfstool", "diff", tree, self.url(f"{self.own}/across"))

        def test_a_local_disk_without_acls(self):
            self.tool("nfscp", "-a", self.plant_acls(), self.url(self.own))
            disk = self.directory("disk")
            subprocess.run(["mount", "-t", "ramfs", "ramfs", disk], check=True)
            self.addCleanup(subprocess.check_call, ["umount", disk])
            self.assertIn("--no-acls", self.fails(1, "nfscp", *MIRROR, self.url(self.own), disk))
            self.assertEqual([(disk / name).stat().st_mode & 0o777 for name in ("one-user", "d/shut-out")],
                             [0o600, 0o600])

if os.environ["NFSC_TEST_SERVER"] == "knfsd":
    class Linux(RealCase):
        def test_a_replaced_file_keeps_its_access(self):
            self.there(f"echo old >{self.own}; chown 4001:5001 {self.own}; setfacl -m u:4002:-,o:r {self.own}")
            before = self.there(f"getfacl -n {self.own}")
            self.tool("nfscp", "-", self.url(self.own), stdin=b"new")
            self.assertEqual(self.there(f"getfacl -n {self.own}; cat {self.own}"), f"{before}\n\nnew")

        def add_export(self, options: str) -> str:
            """Exports the case's own directory a second time."""
            path = f"/run/data/{self.own}"
            self.there(f"exportfs -o rw,insecure,no_root_squash,fsid=77,{options} client:{path}")
            self.addCleanup(self.there, f"exportfs -u client:{path}")
            return f"{self.host}{path}"

        def test_hard_links_under_subtree_check(self):
            self.put_local("tree/a/file", b"x")
            (self.local / "tree/b").mkdir()
            os.link(self.local / "tree/a/file", self.local / "tree/b/file")
            self.there(f"mkdir {self.own}")
            url = f"{self.add_export('subtree_check')}/tree"
            self.tool("nfscp", *MIRROR, "tree", url)
            self.tool("nfscp", *MIRROR, url, "back")
            self.assertEqual(differing(archive(self.local / "back"), archive(self.local / "tree")), [])
            self.tool("nfstool", "diff", "tree", url)

        def test_delete_spares_a_crossmnt_child(self):
            child = f"{self.own}/mirror/child"
            self.there(f"mkdir -p {child}; mount -t tmpfs tmpfs {child}; "
                       f"touch {child}/data {self.own}/mirror/stale")
            # mountd finds the children in /etc/mtab, which the guest lacks.
            self.there("ln -sf /proc/mounts /etc/mtab")
            self.put_local("tree/file")
            url = self.add_export("no_subtree_check,crossmnt")
            self.tool("nfscp", *MIRROR, "tree", f"{url}/mirror", seconds=20)
            self.assertEqual(self.there(f"cd {self.own}/mirror; find * | sort").split(),
                             ["child", "child/data", "file"])
