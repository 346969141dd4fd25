"""Gives each fuzz target its seeds, so that they and its invariants hold with any compiler."""
import os
import subprocess

import seeds
from harness import BUILD, ToolCase


class Seeds(ToolCase):
    def replay(self, target: str) -> None:
        files = seeds.write(target, self.work / "seeds")
        done = subprocess.run([BUILD / "tests/fuzz" / target, *files], capture_output=True, text=True, timeout=120,
                              env=os.environ | {"FUZZ_SEEDS": "1"})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stderr.count("Running: "), len(files))

    def test_record(self):
        self.replay("record")

    def test_reply(self):
        self.replay("reply")

    def test_compound(self):
        self.replay("compound")

    def test_attributes(self):
        self.replay("attributes")

    def test_client(self):
        self.replay("client")

    def test_location(self):
        self.replay("location")

    def test_glob(self):
        self.replay("glob")

    def test_list(self):
        self.replay("list")

    def test_resume(self):
        self.replay("resume")
