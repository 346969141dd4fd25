"""Finding exports and files, and the names, times and identities that a server gives them."""
import os
import time

from faulty import FaultCase
from harness import snapshot


class Discovery(FaultCase):
    def test_the_longest_export_of_whole_components_is_mounted(self):
        self.put("inner/file", b"inner")
        self.put("bc/file", b"outer")
        self.serve("--export", "/a", "--export", "/a/b,dir=inner")
        for path, content, export in ("b/file", b"inner", "/a/b"), ("bc/file", b"outer", "/a"):
            self.assertEqual(self.run_with((), "nfscat", self.url(path, export="/a")).stdout, content)
            self.assertEqual(self.names("MNT"), [export])

    def test_without_a_list_prefixes_are_tried_shortest_first(self):
        self.serve("--export", "/a/b")
        self.reads_whole("EXPORT reject=PROC_UNAVAIL", export="/a/b", resvport="no")
        self.assertEqual(self.names("MNT"), ["/", "/a", "/a/b"])

    def test_an_export_that_the_list_leaves_out_is_found(self):
        self.serve("--export", "/export", "--export", "/hidden,unlisted")
        self.assertEqual(self.lines("nfsls", self.url(export="")), ["/export"])
        self.reads_whole(export="/hidden", resvport="no")

    def test_a_refused_path_outside_the_list_is_not_found(self):
        for refusal in "status=ACCES", "status=PERM", "status=IO", "reject=AUTH_TOOWEAK":
            self.read_fails(3, f"MNT {refusal}", export="/absent", resvport="no")

    def test_a_refused_export_on_the_list_is_denied(self):
        self.read_fails(4, "MNT status=ACCES", resvport="no")

    def test_a_walk_mounts_a_nested_export(self):
        self.put("top/sub/covered")
        self.put("other/file")
        self.serve("--export", "/export,dir=top", "--export", "/export/sub,dir=other")
        self.assertEqual(self.lines("nfsls", "-R", self.url()), ["sub", "sub/file"])

    def test_umnt_follows_mnt_and_is_not_awaited(self):
        self.reads_whole("UMNT drop=reply", "READ nth=1 delay=100", timeout=0)
        self.assertEqual(self.names("UMNT"), ["/export"])


class Symlinks(FaultCase):
    def test_an_absolute_target_is_on_the_server(self):
        self.put("file", b"remote")
        self.put_local("file", b"local")
        (self.remote / "across").symlink_to("/readonly/file")
        (self.remote / "here").symlink_to(self.local / "file")
        self.assertEqual(self.tool("nfscat", self.url("across")).stdout, b"remote")
        self.fails(3, "nfscat", self.url("here"))

    def test_dot_dot_is_the_resolved_parent(self):
        self.put("file", b"by the text")
        self.put("a/file", b"resolved")
        self.put("a/b/other")
        (self.remote / "link").symlink_to("a/b")
        self.assertEqual(self.tool("nfscat", self.url("link/../file")).stdout, b"resolved")


class Identity(FaultCase):
    def test_equal_fileids_make_no_hard_link(self):
        for name in "ab":
            self.put(f"d/{name}", name.encode())
            os.link(self.remote / "d" / name, self.remote / "d" / name.upper())
        for fileid in 0, 7:
            copy = self.local / str(fileid)
            self.tool("nfscp", "-a", self.url("d"), copy, fault=f"nfs fileid={fileid} seconds")
            self.assertEqual(snapshot(copy), snapshot(self.remote / "d"))

    def test_an_owner_cannot_overwrite_a_read_only_file(self):
        self.put_local("file", b"new")
        self.tool("nfscp", "--mode", "444", "-", self.url("file", uid=4242), stdin=b"old")
        self.fails(4, "nfscp", "--inplace", "file", self.url("file", uid=4242))
        self.assertEqual(snapshot(self.remote), {"file": b"old"})


class Values(FaultCase):
    def test_a_time_outside_the_protocol_is_not_wrapped(self):
        self.put_local("file", b"x")
        for seconds in -1, 1 << 32:
            os.utime(self.local / "file", (seconds, seconds))
            self.assertIn("2106", self.fails(1, "nfscp", "-p", "file", self.url("file")))
            self.assertAlmostEqual((self.remote / "file").stat().st_mtime, time.time(), delta=600)

    def test_a_name_that_is_no_name_is_an_error(self):
        self.put("d/victim", b"x")
        for name in "", "../escaped", "/escaped", "a/b", "a%00b":
            self.fails(1, "nfscp", "-rT", self.url("d"), "copy", fault=f"LIST alias=victim:{name}")
            self.assertLessEqual(set(snapshot(self.local)), {"copy"})

    def test_a_local_symlink_is_not_written_through(self):
        self.put("d/sub/file", b"x")
        outside = self.directory("outside")
        (self.local / "sub").symlink_to(outside)
        self.tool("nfscp", "-rT", self.url("d"), ".")
        self.assertEqual(snapshot(self.local), {"sub": False, "sub/file": b"x"})
        self.assertEqual(snapshot(outside), {})
