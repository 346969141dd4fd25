"""Handles that go stale, or come to stand for another file."""
from faulty import SIZE, FaultCase
from harness import snapshot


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
        self.put_old("file")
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
