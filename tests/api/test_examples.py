"""The programs in examples/ do what their first lines say."""
import struct

from harness import MIB, Case, snapshot

READERS = "read_file", "walk_tree", "stdio_stream", "player", "poll_loop"


def box(kind: bytes, size: int) -> bytes:
    return struct.pack(">I4s", 8 + size, kind) + bytes(size)


class Examples(Case):
    def test_read_file(self):
        data = self.put("file", MIB + 1)
        self.assertEqual(self.tool("examples/read_file", self.url("file")).stdout, data)

    def test_read_file_notices_a_change(self):
        self.put("file", MIB)
        self.fails(7, "examples/read_file", self.url("file", rsize=65536), fault="READ nth=2 run=echo more >>file")

    def test_publish_replaces_only_with_a_whole_stable_file(self):
        self.put("page", b"old")
        data = bytes(range(256)) * 5000
        self.fails(8, "examples/publish", self.url(), "page", stdin=data, fault="WRITE status=NOSPC")
        self.assertEqual(snapshot(self.remote), {"page": b"old"})
        self.tool("examples/publish", self.url(), "page", stdin=data)
        self.server.now("lose")
        self.assertEqual(snapshot(self.remote), {"page": data})

    def test_walk_tree(self):
        for size, path in enumerate(("a/b/c", "a/\x1b", "z", ".git/config")):
            self.put(path, size)
        self.assertEqual(self.lines("examples/walk_tree", self.url()), ["1 a/\\x1b", "0 a/b/c", "2 z"])
        done = self.tool("examples/walk_tree", self.url(), fault="LIST name=a status=ACCES", status=4)
        self.assertEqual(done.stdout, b"2 z\n")

    def test_stdio_stream(self):
        self.put("log", b"line\n" * 5000)
        self.assertEqual(self.lines("examples/stdio_stream", self.url("log")), [f"{n} line" for n in range(1, 5001)])
        self.assertIn("Input/output", self.fails(1, "examples/stdio_stream", self.url("log"), fault="READ status=IO"))

    def test_player_fetches_little_of_a_long_video(self):
        media = 1 << 33
        with open(self.remote / "video", "wb") as video:
            video.write(box(b"ftyp", 8) + struct.pack(">I4sQ", 1, b"mdat", 16 + media))
            video.seek(32 + media)
            video.write(box(b"moov", 100))
        self.assertEqual(self.lines("examples/player", self.url("video")), [
            f"index at {40 + media}", "played 102400 bytes from 32", f"played 102400 bytes from {32 + media // 2}"])
        self.assertLess(sum(call.count for call in self.server.calls("READ")), 16 * MIB)

    def test_player_refuses_other_files(self):
        self.put("text", b"this is no video")
        self.assertIn("no MP4", self.fails(1, "examples/player", self.url("text")))

    def test_poll_loop(self):
        for size in 0, 65536, 2 * MIB + 5:
            count = self.put("log", size).count(b"\n")
            self.assertEqual(self.lines("examples/poll_loop", self.url("log")), [str(count)])
        self.assertIn("I/O error", self.fails(1, "examples/poll_loop", self.url("log"), fault="READ nth=9 status=IO"))

    def test_failures_give_their_kind(self):
        for name in READERS:
            self.assertIn("No such file", self.fails(3, f"examples/{name}", self.url("absent")))
            self.assertIn("not a location", self.fails(2, f"examples/{name}", "local"))
            self.assertIn("usage", self.fails(2, f"examples/{name}"))
