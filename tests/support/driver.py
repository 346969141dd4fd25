"""Automake's test driver: runs a unittest file or a Check program, and counts each of its cases.

Any other program is one case, which passes with status 0 and is skipped with 77.
"""
import argparse
import importlib
import os
import re
import subprocess
import sys
import traceback
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SKIPPED = 77


class Result(NamedTuple):
    verdict: str
    case: str
    detail: str = ""


def cases_of(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases_of(test) if isinstance(test, unittest.TestSuite) else [test]


def run_python(file: Path) -> Iterator[Result]:
    sys.path.insert(0, str(file.parent))
    suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(file.stem))
    if not suite.countTestCases():
        yield Result("FAIL", "", "it has no cases")
    for case in cases_of(suite):
        name = case.id().partition(".")[2]
        if os.environ.get("CASES", "") not in name:
            continue
        outcome = unittest.TestResult()
        unittest.TestSuite([case]).run(outcome)
        if not outcome.wasSuccessful() or outcome.expectedFailures:
            problems = outcome.errors + outcome.failures + outcome.expectedFailures
            yield Result("FAIL", name, "".join(f"{test}\n{text}" for test, text in problems))
        elif outcome.skipped:
            yield Result("SKIP", name, outcome.skipped[0][1])
        else:
            yield Result("PASS", name)


def run_program(command: list[str]) -> Iterator[Result]:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, errors="replace", env=os.environ | {"CK_TAP_LOG_FILE_NAME": "-"})
    cases = re.findall(r"^(ok|not ok) \d+ - (.*?):([^:]*):(\w*): (.*)", done.stdout, re.MULTILINE)
    print(done.stdout, flush=True)
    for verdict, file, _, name, message in cases:
        yield Result("PASS", name) if verdict == "ok" else Result("FAIL", name, f"{file}: {message}")
    if done.returncode == SKIPPED:
        yield Result("SKIP", "", done.stdout.strip())
    elif done.returncode != 0 and all(case[0] == "ok" for case in cases):
        yield Result("FAIL", "", f"exit status {done.returncode}\n{done.stdout[-4000:]}")
    elif not cases and "1..0" not in done.stdout.splitlines():
        yield Result("PASS", "")


def run(command: list[str]) -> Iterator[Result]:
    try:
        yield from run_python(Path(command[0])) if command[0].endswith(".py") else run_program(command)
    except Exception:
        yield Result("FAIL", "", traceback.format_exc())


def describe(test: str, result: Result) -> str:
    line = f"{result.verdict}: {test} {result.case}".rstrip()
    if result.verdict == "SKIP":
        return f"{line} ({result.detail})"
    return "\n    ".join([line, *result.detail.splitlines()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in "test-name", "log-file", "trs-file":
        parser.add_argument(f"--{option}", required=True)
    parser.add_argument("--skip", help="run nothing, for this reason")
    split = sys.argv.index("--")
    args, _ = parser.parse_known_args(sys.argv[1:split])

    console = os.fdopen(os.dup(1), "w", errors="backslashreplace")
    with open(args.log_file, "wb") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    verdicts = []
    for result in [Result("SKIP", "", args.skip)] if args.skip else run(sys.argv[split + 1:]):
        if result.verdict == "SKIP" and os.environ.get("CI") == "true":
            result = Result("FAIL", result.case, f"skipped in CI: {result.detail}")
        verdicts.append(result.verdict)
        print(describe(args.test_name, result), file=console, flush=True)
        os.write(1, describe(args.test_name, result).encode(errors="backslashreplace") + b"\n")
    failed = "yes" if "FAIL" in verdicts else "no"
    Path(args.trs_file).write_text("".join(f":test-result: {verdict}\n" for verdict in verdicts)
                                   + f":recheck: {failed}\n:copy-in-global-log: {failed}\n")


if __name__ == "__main__":
    main()
