"""nfstool report, du --ncdu, and the progress of long walks."""
import json
import os
import termios
import time
from typing import Any

from harness import Case, snapshot


class Report(Case):
    def setUp(self) -> None:
        super().setUp()
        for name, size, days in (("a.iso", 4096, 0), ("d/b.iso", 4095, 8), ("d/e/c.tar.gz", 10, 400), ("d/.rc", 0, 0),
                                 (f"d/e/{'long ' * 20}\033", 70000, 2)):
            self.put(name, size)
            os.utime(self.remote / name, (0, time.time() - days * 86400))
        os.link(self.remote / "a.iso", self.remote / "twin.iso")

    def rows(self, by: str, *flags: object) -> list[tuple[str, int, int]]:
        rows = map(json.loads, self.lines("nfstool", "report", "--json", *flags, self.url()))
        return [(row["key"], row["files"], row["size"]) for row in rows if row["by"] == by and row["files"]]

    def on_terminal(self, columns: int, *args: object) -> str:
        """What a command shows, on both of its outputs."""
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        termios.tcsetwinsize(theirs, (24, columns))
        process = self.start("nfstool", *args, stdout=theirs, stderr=theirs, env={"TERM": "xterm"})
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux says that the other side is closed
            pass
        self.assertEqual(process.wait(), 0, shown)
        return shown.decode()

    def test_rows(self):
        self.assertEqual(self.rows("total"), [("", 5, 78201)])
        self.assertEqual(self.rows("size"), [("0", 1, 0), ("1-4K", 2, 4105), ("4K-64K", 1, 4096), ("64K-1M", 1, 70000)])
        self.assertEqual(self.rows("age"),
                         [("0-1d", 2, 4096), ("1d-7d", 1, 70000), ("7d-30d", 1, 4095), ("1y-2y", 1, 10)])
        self.assertEqual(self.rows("age", "--time=atime"), [("5y+", 5, 78201)])
        self.assertEqual(self.rows("owner"), [(str(os.getuid()), 5, 78201)])
        self.assertEqual(self.rows("extension"), [("", 2, 70000), ("iso", 2, 8191), ("gz", 1, 10)])
        self.assertEqual(self.rows("directory"), [("d", 4, 74105), ("d/e", 2, 70010)])
        self.assertEqual(self.rows("directory", "--include=*.gz"), [("d", 1, 10), ("d/e", 1, 10)])

    def test_the_largest_of_many(self):
        for number in range(60):
            self.put(f"many/{number}/f", number * 37 % 60)
        self.assertEqual([row[2] for row in self.rows("file", "--include=many", "--limit=3")], [59, 58, 57])
        self.assertEqual([row[2] for row in self.rows("directory", "--include=many", "--limit=3")], [1770, 59, 58])

    def test_a_walk_that_fails_prints_no_sums(self):
        self.assertEqual(self.lines("nfstool", "report", self.url(), fault="READDIRPLUS status=IO", status=1), [])

    def test_charts_fit_the_window(self):
        for columns in 36, 50, 80, 200:
            lines = [line.rpartition("\r")[2] for line in self.on_terminal(columns, "report", self.url()).split("\r\n")]
            self.assertLessEqual(max(len(line.removeprefix("\033[J")) for line in lines), columns)
            self.assertNotIn("\033", "".join(lines[1:]))
            self.assertEqual(any("[####" in line for line in lines), columns >= 50)
        self.assertNotIn(b"#", self.tool("nfstool", "report", self.url()).stdout)

    def test_ncdu(self):
        def flat(item: Any, above: str) -> dict[str, Any]:
            head, *rest = item if isinstance(item, list) else [item]
            path = above + head["name"]
            return {path: head} | {key: value for entry in rest for key, value in flat(entry, f"{path}/").items()}

        self.put('d/q"\\', 1)
        major, _, _, tree = json.loads(self.tool("nfstool", "du", "--ncdu", self.url()).stdout)
        entries = flat(tree, "")
        self.assertEqual(major, 1)
        self.assertEqual(set(entries), {"/export", *(f"/export/{name}" for name in snapshot(self.remote))})
        once = {entry["ino"] if entry.get("hlnkc") else path: entry for path, entry in entries.items()}.values()
        total = json.loads(self.tool("nfstool", "du", "-s", "--json", self.url()).stdout)
        self.assertEqual([sum(entry[key] for entry in once) for key in ("asize", "dsize")],
                         [total["size"], total["used"]])

        done = self.tool("nfstool", "du", "--ncdu", self.url(), fault="READDIRPLUS after=1 status=ACCES", status=4)
        self.assertTrue(flat(json.loads(done.stdout)[3], "")["/export/d"]["read_error"])
        for words in ("-s", self.url()), (self.url("d"), self.url()), (self.url("a.iso"),):
            self.assertIn("--ncdu", self.fails(2, "nfstool", "du", "--ncdu", *words))

    def test_progress(self):
        self.server.fault("READDIRPLUS delay=1000")
        for verb, *words in (("counted", "du"), ("counted", "report"), ("read", "sum", "-r"),
                             ("compared", "diff", self.remote / "d/e"), ("removed", "rm", "-r")):
            shown = self.on_terminal(80, *words, self.url("d/e"))
            self.assertRegex(shown, rf"\r{verb} \d+ entries")
            self.assertNotRegex(shown, r"/s\x1b\[J\r(?!\r)", "the line is wiped before anything else comes")
