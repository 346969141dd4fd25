"""Runs and times one command against the server that a launcher has started."""
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

from data import remove


class Failure(Exception):
    """A command failed, or gave a wrong result."""


@dataclass(frozen=True)
class Sample:
    seconds: float
    processor_seconds: float
    peak_kib: float


def call(*command: str | Path, output: Path = Path(os.devnull)) -> None:
    with output.open("wb") as file:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.PIPE)
    if done.returncode != 0:
        complaint = done.stderr.decode(errors="replace").strip().splitlines()[-5:]
        raise Failure("\n".join([f"{shlex.join(map(str, command))} exited {done.returncode}", *complaint]))


@dataclass(frozen=True)
class Stage:
    """A server that shows `data` at `url`. It has a copy of the directory, unless that is `shared`."""

    url: str
    options: str  # what every URL's query needs
    shared: bool
    data: Path
    uploads: str  # a directory in the export, for what the jobs write there
    scratch: Path

    @contextmanager
    def trial(self) -> Iterator["Trial"]:
        trial = Trial(self)
        try:
            yield trial
        finally:
            trial.clean_up()


class Trial:
    """One run of one command. What it makes gets new names, since servers remember the old ones."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.data = stage.data
        self.remote = f"{stage.uploads}/{uuid4().hex}"
        self.remote_url = f"{stage.url}/{self.remote}"
        self.directory = stage.scratch / "trial"
        self.local = self.directory / "result"
        self.output = self.directory / "output"
        self.empty = self.directory / "empty"
        self.empty.mkdir(parents=True)

    def time(self, template: str, rtt_ms: int, keep_output: bool) -> Sample:
        url = urlsplit(self.stage.url)
        host = "127.0.0.1" if rtt_ms else url.netloc
        words = {"url": f"nfs://{host}{url.path}", "other_url": f"nfs://127.0.0.2{url.path}", "host": host,
                 "export": url.path, "options": self.stage.options, "data": self.data, "local": self.local,
                 "remote": self.remote, "empty": self.empty, "report": (report := self.directory / "report"),
                 "bench": Path(__file__).parent}
        latency = ["with-latency", str(rtt_ms), url.netloc] if rtt_ms else []
        command = [word.format_map(words) for word in shlex.split(template)]
        stopwatch = [] if "{report}" in template else ["stopwatch", str(report)]
        os.sync()  # or this run would pay for the writes of the one before
        call(*latency, *stopwatch, *command, output=self.output if keep_output else Path(os.devnull))
        return Sample(*map(float, report.read_text().split()))

    def put_remote(self, tree: Path) -> None:
        if self.stage.shared:
            shutil.copytree(tree, self.data / self.remote)
        else:
            call("nfscp", "-rT", tree, self.remote_url)

    def get_remote(self) -> Path:
        """A local path with what the server holds under the trial's name, which may be nothing."""
        if self.stage.shared:
            return self.data / self.remote
        listing, copy = self.directory / "listing", self.directory / "copy"
        call("nfsls", f"{self.stage.url}/{self.stage.uploads}", output=listing)
        if Path(self.remote).name in listing.read_text().split():
            call("nfscp", "-rT", self.remote_url, copy)
        return copy

    def clean_up(self) -> None:
        remove(self.directory)
        if self.stage.shared:
            remove(self.data / self.remote)
        else:
            call("nfstool", "rm", "-rf", self.remote_url)
