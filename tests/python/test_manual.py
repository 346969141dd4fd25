"""Runs the examples of docs/python.md. Those with locks, pandas or Dask run on real servers."""
import sys

from harness import Case
from python_manual import examples


class Manual(Case):
    def test_the_examples(self):
        self.put("data/logs/app.gz", b"x")
        self.put_local("results/table.csv", b"a\n1\n")
        url, query = self.url().split("?")
        for script in examples(url, needing=None):
            self.tool(sys.executable, "-c", script, env={"NFSCLIENT_OPTIONS": query})
        self.assertEqual((self.remote / "data/notes.txt").read_text(), "hello\n")
        self.assertEqual((self.local / "logs/app.gz").read_bytes(), b"x")
        self.assertTrue((self.remote / "data/results/table.csv").exists())
