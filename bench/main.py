"""Times the tools and the library beside a peer, and beside a bare client that shows the server's limit.

The runs alternate, and each result is checked. The peer is libnfs, the same job with -j 1, the tool that does
what Python or the mount does, or the same read with sec=sys.
The servers run in private namespaces, which needs root.
"""
import argparse
import json
import math
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import chart
import report
from data import Sizes, provide
from jobs import Job, all_jobs
from measure import Plan, Result
from stage import Failure, call

SOURCE = Path(__file__).resolve().parents[1]
BUILD = SOURCE / "build/bench"
PAGE, CHART = SOURCE / "docs/performance.md", SOURCE / "docs/performance.svg"


def parse_arguments() -> argparse.Namespace:
    known = all_jobs(Sizes.at(1))
    parser = argparse.ArgumentParser(
        prog="bench/run", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="jobs:\n" + "\n".join(f"  {name:27}{job.title}" for name, job in known.items()))
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="the default is all that the server can do")
    parser.add_argument("--work", type=Path, default=BUILD, metavar="DIRECTORY",
                        help="keeps the data; on ext4, xfs or btrfs (build/bench)")
    parser.add_argument("--scale", type=float, default=1, metavar="FACTOR", help="of the data's size (1)")
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="runs of each job; slow peers get fewer (5)")
    parser.add_argument("--ours-only", action="store_true", help="run no peer and no bare client")
    parser.add_argument("--libnfs", type=Path, default=BUILD / "libnfs", metavar="DIRECTORY",
                        help="a conda environment with libnfs, made if it is missing (build/bench/libnfs)")
    parser.add_argument("--server", choices=("ganesha", "knfsd"), default="ganesha", help="(ganesha)")
    parser.add_argument("--write-docs", action="store_true",
                        help="replace the table in docs/performance.md, and draw docs/performance.svg")
    arguments = parser.parse_args()

    possible = [name for name, job in known.items() if arguments.server == "ganesha" or job.server == "plain"]
    for name in arguments.jobs:
        if name not in possible:
            parser.error(f"{name} needs a server of its own; leave out --server" if name in known else
                         f"there is no job {name}; --help lists them")
    if not 0 < arguments.scale < math.inf or arguments.rounds < 1:
        parser.error("--scale and --rounds must be above 0")
    if arguments.write_docs and arguments.ours_only:
        parser.error("--write-docs needs the peers' times; leave out --ours-only")
    arguments.jobs = list(dict.fromkeys(arguments.jobs or possible))
    return arguments


def read_page() -> tuple[str, str]:
    try:
        return report.around_table(PAGE.read_text())
    except ValueError as error:
        raise Failure(f"{PAGE}: {error}") from error


def build() -> None:
    """Installs the tools as a user would, and puts them and the benchmark's own programs on the PATH."""
    print(f"Building in {BUILD}", file=sys.stderr)
    if not (SOURCE / "configure").exists():
        call("autoreconf", "--install", SOURCE)
    if not (BUILD / "Makefile").exists():
        BUILD.mkdir(parents=True, exist_ok=True)
        call("env", "-C", BUILD, "../../configure", "--disable-static", f"--prefix={BUILD}/install")
    for target in "install", "bench-programs", "python/site/built":
        call("make", "-C", BUILD, f"-j{len(os.sched_getaffinity(0))}", target)
    os.environ["PATH"] = f"{BUILD}/install/bin:{BUILD}/bench:{BUILD}/tests/server:{os.environ['PATH']}"
    os.environ["PYTHONPATH"] = f"{BUILD}/python/site"


def build_peer(prefix: Path) -> str:
    """conda-forge has the newest libnfs, but not its tools. Returns the release."""
    if not prefix.exists():
        call("micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", "libnfs")
    records = list(prefix.glob("conda-meta/libnfs-*.json"))
    if not records:
        raise Failure(f"{prefix} is no conda environment with libnfs")
    for name in "nfs-cat", "nfs-cp", "nfs-ls":
        call("cc", "-O2", f"-I{prefix}/include", "-o", BUILD / "bench" / name, SOURCE / "bench/libnfs_peer.c",
             f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lnfs")
    return str(json.loads(records[0].read_text())["version"])


def with_release(job: Job, release: str) -> Job:
    if not job.peer or job.peer.name != "libnfs":
        return job
    return replace(job, peer=replace(job.peer, name=f"libnfs {release}"))


def make_data(work: Path, scale: float, jobs: list[Job]) -> Path:
    data = work / ("data" if scale == 1 else f"data-{scale:g}")
    data.mkdir(parents=True, exist_ok=True)
    print(f"The data is in {data}", file=sys.stderr)
    for job in jobs:
        provide(data, job.part, Sizes.at(scale))
    return data


def measure_on(launcher: Path, plan: Plan) -> Iterator[Result]:
    command = [str(launcher), plan.data, sys.executable, "-B", f"{SOURCE}/bench/measure.py", json.dumps(asdict(plan))]
    # Users' servers cache attributes; the tests' server does not.
    environment = os.environ | {"NFS_ATTR_CACHE": "60", "LC_ALL": "C", "NFSCLIENT_OPTIONS": ""}
    if launcher.name != "with-kerberos":
        environment["NFS_VERSIONS"] = "3,4"
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        for name in plan.names:
            line = process.stdout.readline()
            yield Result(**json.loads(line)) if line else Result(
                name, failure=f"{launcher.name} exited {process.wait()}")


def measure_all(server: str, jobs: dict[str, Job], plan: Plan) -> Iterator[Result]:
    """Each job gets a fresh server, but for the kernel's, which must first be given all the data."""
    interop = SOURCE / "tests/interop"
    if server == "knfsd":
        yield from measure_on(interop / "with-knfsd", plan)
        return
    launchers = {"plain": interop / "with-ganesha", "kerberos": interop / "with-kerberos",
                 "tls": SOURCE / "bench/with-test-server"}
    for name in plan.names:
        yield from measure_on(launchers[jobs[name].server], replace(plan, names=[name]))


def run(arguments: argparse.Namespace) -> list[tuple[Job, Result]]:
    release = "" if arguments.ours_only else build_peer(arguments.libnfs.resolve())
    jobs = {name: with_release(job, release) for name, job in all_jobs(Sizes.at(arguments.scale)).items()}
    data = make_data(arguments.work.resolve(), arguments.scale, [jobs[name] for name in arguments.jobs])
    rows = []
    print(report.heading(), flush=True)
    with TemporaryDirectory(dir=data) as uploads, TemporaryDirectory(dir=data.parent) as scratch:
        plan = Plan(arguments.jobs, arguments.scale, arguments.rounds, arguments.ours_only, str(data),
                    Path(uploads).name, scratch)
        for result in measure_all(arguments.server, jobs, plan):
            print(report.line(jobs[result.name], result), flush=True)
            rows.append((jobs[result.name], result))
    return rows


def main() -> None:
    arguments = parse_arguments()
    if os.geteuid() != 0:
        raise Failure("the servers need root")
    if arguments.write_docs:
        read_page()  # fails now, rather than after the run
    os.umask(0o022)  # Kerberos's user reads the data too
    build()
    rows = run(arguments)
    failed = [result.name for _, result in rows if result.failure]
    if failed:
        raise Failure(f"failed: {' '.join(failed)}")
    if arguments.write_docs:
        before, after = read_page()
        PAGE.write_text(before + report.markdown(rows) + after)
        CHART.write_text(chart.draw(rows))


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(f"bench/run: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
