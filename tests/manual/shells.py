"""Real shells, with the built completions loaded and the built tools in their PATH."""
import fcntl
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import termios
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, ToolCase


class Shell:
    name: str

    def __init__(self, case: ToolCase, **env: str) -> None:
        if not shutil.which(self.name):
            raise unittest.SkipTest(f"{self.name} is not installed")
        self.case = case
        self.home = case.directory(f"{self.name}-home")
        inherited = {key: value for key, value in os.environ.items() if key.endswith("SAN_OPTIONS")}
        self.env = inherited | {"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": str(self.home),
                                "LC_ALL": "C.UTF-8", "TERM": "dumb"} | env

    def load(self, directory: Path) -> Path:
        """Copies this shell's files to `directory`, so that they call the script before it is installed."""
        directory.mkdir(parents=True)
        for built in (BUILD / "cli/completions" / self.name).iterdir():
            text = re.sub(r"'/[^']*/complete'", f"'{SOURCE}/cli/completions/complete'", built.read_text())
            (directory / built.name).write_text(text)
        return directory

    def candidates(self, line: str) -> set[str]:
        """Among these words is all that the shell offers at the end of the line."""
        raise NotImplementedError


class Interactive(Shell):
    """Is typed to, on a terminal."""

    list_key: str

    def start(self, *arguments: str, setup: str) -> None:
        self.terminal, inner = pty.openpty()
        self.case.addCleanup(os.close, self.terminal)
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 1000, 200, 0, 0))
        process = subprocess.Popen(["setsid", "--ctty", self.name, *arguments], stdin=inner, stdout=inner,
                                   stderr=inner, env=self.env, cwd=self.case.local)
        os.close(inner)
        self.case.addCleanup(process.wait)
        self.case.addCleanup(process.kill)
        self.enter(f"""{setup}; keep() {{ printf '%s\\0' "$@" >~/words; }}; PS1='<'ready'>'""")

    def enter(self, keys: str) -> str:
        """Types a line, and returns what the terminal showed until the line had run."""
        os.write(self.terminal, f"{keys}\x05; echo '<'done'>'\r".encode())
        shown = b""
        while not re.search(rb"(?s)<done>.*<ready>", shown):
            assert select.select([self.terminal], [], [], 60)[0], f"{self.name} hangs after {shown!r}"
            shown += os.read(self.terminal, 65536)
        return shown.decode(errors="replace")

    def candidates(self, line: str) -> set[str]:
        return set(self.enter(f"{line}{self.list_key}\x01keep ").split())

    def last_word(self, keys: str) -> str:
        """The last argument that the tool would get after these keys."""
        (self.home / "words").unlink(missing_ok=True)
        self.enter(f"{keys}\x01keep ")
        return os.fsdecode((self.home / "words").read_bytes()).split("\0")[-2]


class Bash(Interactive):
    name = "bash"
    list_key = "\x1b?"

    def __init__(self, case: ToolCase, **env: str) -> None:
        super().__init__(case, INPUTRC=os.devnull, **env)
        self.start("--norc", "-i", setup=f". {self.load(self.home / 'completions')}/nfscat")


class Zsh(Interactive):
    name = "zsh"
    list_key = "\x1b\x04"

    def __init__(self, case: ToolCase, **env: str) -> None:
        super().__init__(case, **env)
        self.start("-f", "-i", setup=f"bindkey -e; LISTMAX=9999; fpath+=({self.load(self.home / 'functions')}); "
                                     "autoload compinit; compinit -u -D")


class Fish(Shell):
    name = "fish"

    def __init__(self, case: ToolCase, **env: str) -> None:
        super().__init__(case, **env)
        self.load(self.home / ".config/fish/completions")

    def candidates(self, line: str) -> set[str]:
        shown = subprocess.check_output(["fish", "-c", "complete --do-complete $argv[1]", line], env=self.env,
                                        cwd=self.case.local, text=True)
        return {candidate.split("\t")[0] for candidate in shown.splitlines()}
