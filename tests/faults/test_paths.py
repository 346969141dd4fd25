"""Finding exports and files, stale handles, and where a file ends."""
import os
import time

from faulty import SIZE, FaultCase
from harness import MIB, snapshot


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


class StaleHandles(FaultCase):
    def test_a_reader_goes_on_with_the_same_file(self):
        for action in "status=STALE", "status=BADHANDLE", "expire", "expire=all":
            self.reads_whole(f"READ from=1 nth=1 {action}")

    def test_a_path_is_resolved_again_only_once(self):
        self.read_fails(1, "LOOKUP name=file status=STALE")
        self.assertEqual(self.names("LOOKUP").count("file"), 2)

    def test_a_reader_stops_at_any_difference(self):
        for change in ("cp -p d/file new && mv new d/file", "echo >>d/file", "touch -d 2001-01-01 d/file",
                       "sleep 0.02; chmod 600 d/file", "rm d/file"):
            with self.subTest(change):
                self.read_fails(7, f"READ from=1 nth=1 status=STALE run={change}")

    def test_two_files_are_not_spliced_under_one_handle(self):
        replace = f"run=head -c {SIZE} /dev/zero >new && mv new d/file"
        self.read_fails(7, "nfs by-path", f"READ from=1 nth=1 {replace}")
        self.read_fails(7, "nfs by-path fileid=7", f"READ from=1 nth=1 status=STALE {replace}")

    def test_a_copy_is_not_spliced_where_only_the_times_tell(self):
        self.put("file", SIZE)
        self.fails(7, "nfscp", self.url("file"), "copy", fault=[
            "nfs by-path fileid=7 bare", f"READ from=1 nth=1 run=head -c {SIZE} /dev/zero >new && mv new file"])
        self.assertEqual(snapshot(self.local), {})

    def test_a_writer_goes_on_if_its_handle_is_good_after_all(self):
        for procedure in "WRITE", "COMMIT":
            self.writes_whole(f"{procedure} nth=1 status=STALE")
            self.assertEqual(len(self.names("CREATE")), 1)

    def test_a_file_whose_handle_stays_stale_is_started_again_once(self):
        self.writes_whole("WRITE nth=2 expire")
        self.assertEqual(len(self.names("CREATE")), 2)
        self.write_fails(1, "WRITE status=STALE")
        self.assertEqual(len(self.names("CREATE")), 2)

    def test_a_stream_cannot_be_started_again(self):
        self.fails(1, "nfscp", "-", self.url("file"), stdin=bytes(SIZE), fault="WRITE nth=2 expire")
        self.assertEqual(snapshot(self.remote), {})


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


class TheEnd(FaultCase):
    def test_attributes_give_it_where_the_flag_is_never_set(self):
        self.reads_whole("READ eof=0")
        self.reads_whole("READ eof=0 bare")

    def test_a_size_from_a_listing_is_only_a_hint(self):
        self.put("d/file", 200_000)
        for size in 0, 5, 9 * MIB:
            self.tool("nfscp", "-r", self.url("d"), size, fault=f"READDIRPLUS size={size}")
            self.assertTrue(snapshot(self.local / str(size)) == snapshot(self.remote / "d"))

    def test_what_comes_from_past_it_is_dropped(self):
        for answer in "junk", "INVAL", "IO":
            self.reads_whole(f"READ past-end={answer}", size=0)
            self.read_fails(7, f"READ past-end={answer}", "READ nth=2 run=truncate -s 200000 d/file")

    def test_a_read_of_nothing_before_it_is_an_error(self):
        self.assertIn("no bytes", self.read_fails(1, "READ from=1 empty"))

    def test_a_flag_that_comes_too_early_is_no_success(self):
        self.read_fails(7, "READ eof=1")
        for rule in "READ eof=1", "READ eof=1 bare", "READ eof=1 empty":
            self.fails((1, 7), "nfscp", self.url("d/file"), "copy", fault=rule)
            self.assertEqual(snapshot(self.local), {})
            self.fails((1, 7), "nfstool", "sum", self.url("d/file"), fault=rule)

    def test_a_read_of_more_than_was_asked_is_an_error(self):
        self.read_fails(1, "READ overlong")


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
        outside = self.folder("outside")
        (self.local / "sub").symlink_to(outside)
        self.tool("nfscp", "-rT", self.url("d"), ".")
        self.assertEqual(snapshot(self.local), {"sub": False, "sub/file": b"x"})
        self.assertEqual(snapshot(outside), {})
