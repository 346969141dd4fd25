"""nfscat: whole files, ranges, many operands and --follow."""
import os
import select
import signal
import subprocess
import time
from typing import Any

from harness import MIB, Case


class Files(Case):
    def cat(self, *args: object, **how: Any) -> bytes:
        return self.tool("nfscat", *args, **how).stdout

    def test_sizes_around_the_pieces(self):
        for size in 0, 1, MIB // 2 - 1, MIB // 2, MIB // 2 + 1, 5 * MIB + 3:
            data = self.put(str(size), size)
            self.assertEqual(self.cat(self.url(str(size))), data, size)

    def test_small_file_takes_one_read(self):
        self.put("file", 100)
        self.cat(self.url("file"))
        self.assertEqual(len(self.server.calls("READ")), 1)

    def test_keeps_the_order_when_replies_overtake(self):
        parts = [self.put(str(i), 37 * i) for i in range(150)]
        self.assertEqual(self.cat(*(self.url(str(i)) for i in range(150)), fault="READ jitter=20"), b"".join(parts))

    def test_opens_later_files_before_the_first_is_read(self):
        for name in "ab":
            self.put(name, b"x")
        self.server.fault("READ name=a drop=call")
        self.start("nfscat", self.url("a"), self.url("b"), stdout=subprocess.DEVNULL)
        self.server.wait_for("READ", 2)
        self.assertEqual({call.name for call in self.server.calls("READ")}, {"a", "b"})

    def test_goes_on_after_a_failure(self):
        a, b = self.put("a", 10), self.put("d/b", 10)
        done = self.tool("nfscat", *map(self.url, ("a", "gone", "d", "d/b")), status=1)
        self.assertEqual(done.stdout, a + b)
        self.assertRegex(done.stderr.decode(), r"^nfscat: \S+/gone\S*: .*\nnfscat: \S+/d\S*: .*[Dd]irectory\n$")

    def test_wildcards(self):
        for name in "2/b.log", "1/b.log", "1/a.log", "1/.hidden.log", "1/.nfscp-0123456789abcdef":
            self.put(name, name.encode() + b" ")
        (self.remote / "2/c.log").symlink_to("b.log")
        self.assertEqual(self.cat(self.url("*/*.log")), b"1/a.log 1/b.log 2/b.log 2/b.log ")
        self.assertEqual(self.cat(self.url("1/.*")), b"1/.hidden.log ")
        self.fails(3, "nfscat", self.url("1/.nfscp*"))
        self.fails(3, "nfscat", self.url("*.none"))

    def test_ranges(self):
        data = self.put("file", 2 * MIB)
        for flags, wanted in (("--offset 5 --length 1M", data[5:5 + MIB]), ("--offset +5", data[5:]),
                              ("--offset -100", data[-100:]), ("--offset -1k --length 7", data[-1024:-1017]),
                              ("--offset -1G", data), ("--offset -0", b""), ("--offset 2M", b""),
                              ("--offset 1T", b""), ("--length 0", b""), ("--length 1T", data)):
            self.assertEqual(self.cat(*flags.split(), self.url("file")), wanted, flags)

    def test_range_reads_no_more_than_it_needs(self):
        self.put("file", 4 * MIB)
        self.cat("--offset", "1M", "--length", 10, self.url("file"))
        self.assertEqual([call.offset for call in self.server.calls("READ")], [MIB])

    def test_lines_as_tail_counts_them(self):
        long = b"".join(b"line %d\n" % i for i in range(50_000))
        for text in b"", b"\n", b"a", b"\n\n\n", b"a\nb", b"a\nb\n", b"x" * 70_000 + b"\ny\n", long:
            self.put("file", text)
            for count in 0, 1, 2, 40_000:
                wanted = subprocess.check_output(["tail", "-n", str(count)], input=text)
                self.assertEqual(self.cat("--lines", count, self.url("file")), wanted, (text[:9], count))

    def test_file_that_shrinks(self):
        for flags in "", "--offset 2M", "--lines 3":
            self.put("file", 4 * MIB)
            said = self.fails(7, "nfscat", *flags.split(), self.url("file"),
                              fault="READ nth=1 run=truncate -s 1M file")
            self.assertIn("/file", said)

    def test_file_that_is_rewritten_in_place(self):
        self.put("file", 4 * MIB)
        said = self.fails(7, "nfscat", self.url("file"), fault="READ nth=2 run=sleep 0.02; printf new 1<>file")
        self.assertIn("changed", said)

    def test_file_whose_mode_changes(self):
        data = self.put("file", 2 * MIB)
        self.assertEqual(self.cat(self.url("file"), fault="READ nth=2 run=sleep 0.02; chmod 664 file"), data)

    def test_file_that_grows(self):
        data = self.put("file", 2 * MIB)
        self.assertIn(self.cat(self.url("file"), fault="READ nth=1 run=echo more >>file"), (data, data + b"more\n"))

    def test_flags_that_clash(self):
        for flags in "--offset 1 --lines 1", "-f --length 1", "--lines -1", "--length lots", "--offset --1":
            self.assertIn(flags.split()[0].lstrip("-"), self.fails(2, "nfscat", *flags.split(), self.url("file")))
        self.assertIn("one file", self.fails(2, "nfscat", "-f", self.url("a"), self.url("b")))
        self.assertEqual(self.server.calls(), [])


class Follow(Case):
    def follow(self, *flags: object) -> None:
        self.tail = self.start("nfscat", "-f", *flags, self.url("log"), stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def expect(self, wanted: bytes) -> None:
        assert self.tail.stdout
        got = b""
        while len(got) < len(wanted) and select.select([self.tail.stdout], [], [], 20)[0]:
            got += os.read(self.tail.stdout.fileno(), 4096) or b"(end)"
        self.assertEqual(got, wanted)

    def expect_note(self, words: bytes) -> None:
        assert self.tail.stderr
        self.assertTrue(select.select([self.tail.stderr], [], [], 20)[0])
        self.assertIn(words, os.read(self.tail.stderr.fileno(), 4096))

    def write(self, text: bytes, mode: str = "ab", name: str = "log") -> None:
        with open(self.remote / name, mode) as file:
            file.write(text)

    def test_growth_truncation_and_rewriting(self):
        self.put("log", b"zero\none\n")
        self.follow("--lines", 1)
        self.expect(b"one\n")
        self.write(b"two\n")
        self.expect(b"two\n")
        self.write(b"cut\n", "wb")
        self.expect(b"cut\n")
        self.write(b"rewritten, and longer\n", "r+b")
        self.expect(b"rewritten, and longer\n")

    def test_rotation_loses_no_line(self):
        self.put("log", b"one\n")
        self.follow()
        self.expect(b"one\n")
        (self.remote / "log").rename(self.remote / "log.1")
        self.write(b"last\n", name="log.1")
        self.put("log", b"first\n")
        self.expect(b"last\nfirst\n")

    def test_waits_for_the_file(self):
        self.follow()
        self.expect_note(b"still trying")
        self.put("log", b"here\n")
        self.expect(b"here\n")

    def test_outlasts_an_outage_without_repeating(self):
        self.put("log", b"one\n")
        self.follow("--timeout", 1)
        self.expect(b"one\n")
        self.server.fault("nfs drop=call")
        self.expect_note(b"still trying")
        self.write(b"two\n")
        self.server.clear()
        self.expect(b"two\n")

    def test_new_handle_for_the_same_file_repeats_nothing(self):
        self.put("log", b"one\n")
        self.follow()
        self.expect(b"one\n")
        self.server.now("restart=handles")
        time.sleep(0.6)
        self.write(b"two\n")
        self.expect(b"two\n")

    def test_ends_when_its_reader_leaves(self):
        self.put("log", b"one\n")
        self.follow()
        self.expect(b"one\n")
        assert self.tail.stdout
        self.tail.stdout.close()
        self.assertEqual(self.tail.wait(20), -signal.SIGPIPE)

    def test_does_not_wait_for_what_cannot_come(self):
        self.put("d/file")
        self.fails(3, "nfscat", "-f", self.url("log", export="/exprot"))
        self.fails(1, "nfscat", "-f", self.url("d"))
