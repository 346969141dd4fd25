"""The driver counts each case, and can fail."""
import os
import subprocess
import sys

from harness import SOURCE, ToolCase

CASES = """
import unittest
class Three(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self):
        with self.subTest(): self.fail()
    def test_skips(self): self.skipTest("why")
"""


class Driver(ToolCase):
    def verdicts(self, name: str, text: str, ci: str = "") -> list[str]:
        self.put_local(name, text.encode())
        (self.local / name).chmod(0o755)
        subprocess.run([sys.executable, "-B", SOURCE / "tests/support/driver.py", "--test-name", name,
                        "--log-file", "log", "--trs-file", "trs", "--", f"./{name}"],
                       cwd=self.local, env=os.environ | {"CI": ci, "CASES": ""}, capture_output=True, check=True)
        return sorted(line.split()[1] for line in (self.local / "trs").read_text().splitlines() if "result" in line)

    def test_each_python_case_counts(self):
        self.assertEqual(self.verdicts("three.py", CASES), ["FAIL", "PASS", "SKIP"])

    def test_a_skip_fails_in_ci(self):
        self.assertEqual(self.verdicts("three.py", CASES, "true"), ["FAIL", "FAIL", "PASS"])

    def test_a_file_that_cannot_load_or_has_no_cases_fails(self):
        for text in "import absent", "":
            self.assertEqual(self.verdicts("broken.py", text), ["FAIL"])

    def test_a_program_that_dies_after_a_good_case_fails(self):
        script = "#!/bin/sh\necho 'ok 1 - a.c:case:test: Passed'\nexit 99\n"
        self.assertEqual(self.verdicts("program", script), ["FAIL", "PASS"])
