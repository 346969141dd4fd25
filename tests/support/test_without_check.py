"""Stands in for the tests in C when configure did not find Check."""
import unittest


class Missing(unittest.TestCase):
    def test_programs_in_c(self):
        self.skipTest("Check is not installed; install it (Debian: check) and run configure again")
