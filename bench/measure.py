"""Measures jobs under a server's launcher: takes a Plan as its argument, and prints a Result for each, all as JSON."""
import json
import os
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import median

from data import Sizes
from jobs import Contender, Job, all_jobs
from stage import Failure, Sample, Stage

# A peer, or a setting of the bare client, gets no further run once its runs have taken so long.
PEER_SECONDS, SETTING_SECONDS = 4, 1


@dataclass(frozen=True)
class Plan:
    names: list[str]
    scale: float
    rounds: int
    ours_only: bool
    data: str
    uploads: str
    scratch: str


@dataclass(frozen=True)
class Result:
    """Medians, but for the memory: that is the most of any run."""

    name: str
    seconds: float = 0
    processor_seconds: float = 0
    peak_kib: float = 0
    peer_seconds: float | None = None
    peer_processor_seconds: float | None = None
    limit_seconds: float | None = None
    remark: str = ""
    failure: str = ""


class Contest:
    def __init__(self, stage: Stage, job: Job) -> None:
        self.stage = stage
        self.job = job
        self.remark = ""

    def run(self, contender: Contender, rtt_ms: int, checked: bool) -> Sample:
        with self.stage.trial() as trial:
            if self.job.prepare:
                self.job.prepare(trial)
            sample = trial.time(contender.command, rtt_ms, keep_output=checked)
            if checked and not contender.check(trial):
                raise Failure(f"{contender.name} gave a wrong result: {contender.command}")
            if self.job.remark and contender is self.job.ours:
                self.remark = self.job.remark.format(trial.output.read_text().strip())
            return sample

    def time(self, contender: Contender) -> Sample:
        return self.run(contender, self.job.rtt_ms, checked=not contender.streams)

    def warm_up(self) -> None:
        """Fills the server's caches, and checks the output that timed runs drop."""
        self.run(self.job.ours, self.job.rtt_ms, checked=True)
        if self.job.peer and self.job.peer.streams:
            self.run(self.job.peer, 0, checked=True)

    def best_seconds(self, limit: Contender) -> float:
        first = self.time(limit).seconds
        return first if first > SETTING_SECONDS else min(first, self.time(limit).seconds)

    def hold(self, name: str, rounds: int) -> Result:
        self.warm_up()
        limit = min(self.job.limits, key=self.best_seconds, default=None)
        ours: list[Sample] = []
        peers: list[Sample] = []
        limits: list[Sample] = []
        for _ in range(rounds):
            ours.append(self.time(self.job.ours))
            if limit:
                limits.append(self.time(limit))
            if self.job.peer and sum(sample.seconds for sample in peers) < PEER_SECONDS:
                peers.append(self.time(self.job.peer))
        return Result(name, median(sample.seconds for sample in ours),
                      median(sample.processor_seconds for sample in ours), max(sample.peak_kib for sample in ours),
                      median(sample.seconds for sample in peers) if peers else None,
                      median(sample.processor_seconds for sample in peers) if peers else None,
                      median(sample.seconds for sample in limits) if limits else None, self.remark)


def find_stage(plan: Plan, server: str) -> Stage:
    url = f"nfs://{os.environ['NFS_HOST']}/any" if server == "kerberos" else os.environ["NFSC_TEST_URL"]
    shared = os.environ.get("NFSC_TEST_SERVER") != "knfsd"
    return Stage(url, os.environ.get("NFSC_TEST_QUERY", ""), shared, Path(plan.data), plan.uploads, Path(plan.scratch))


def main() -> None:
    plan = Plan(**json.loads(sys.argv[1]))
    jobs = all_jobs(Sizes.at(plan.scale))
    for name in plan.names:
        job = replace(jobs[name], peer=None, limits=()) if plan.ours_only else jobs[name]
        try:
            result = Contest(find_stage(plan, job.server), job).hold(name, plan.rounds)
        except Failure as failure:
            result = Result(name, failure=str(failure))
        print(json.dumps(asdict(result)), flush=True)


if __name__ == "__main__":
    main()
