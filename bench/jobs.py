"""What is timed, beside what, and how each result is checked.

Commands are templates, which stage.Trial fills in: {url} is the export and {data} the same files on the local disk,
{local} is a new local path, and {remote} a new path in the export. One that names {report} times itself.
"""
import json
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from data import MIB, Sizes
from stage import Trial

PYTHON = "/usr/bin/python3"

Check = Callable[[Trial], bool]
Setting = tuple[int, int, int]  # of the bare client: KiB a call, connections, calls in flight


@dataclass(frozen=True)
class Contender:
    name: str
    command: str
    check: Check
    streams: bool = False  # its output is the bulk data, which only an untimed run keeps


@dataclass(frozen=True)
class Job:
    title: str
    rtt_ms: int
    part: str  # of the data
    ours: Contender
    peer: Contender | None = None
    limits: tuple[Contender, ...] = ()  # the fastest of them counts
    prepare: Callable[[Trial], None] | None = None
    remark: str = ""  # a format for what our command prints
    server: str = "plain"


def same(left: Path, right: Path) -> bool:
    return subprocess.run(["diff", "-rq", left, right], capture_output=True).returncode == 0


def prints_file(name: str) -> Check:
    return lambda trial: same(trial.data / name, trial.output)


def prints_number(number: int) -> Check:
    return lambda trial: trial.output.read_text() == f"{number}\n"


def lists_files(count: int) -> Check:
    def check(trial: Trial) -> bool:
        names = [word.rpartition("/")[2] for word in trial.output.read_text().split() if word.endswith(".dat")]
        return sorted(names) == sorted(f"file{i}.dat" for i in range(count))
    return check


def fetched(name: str) -> Check:
    return lambda trial: same(trial.data / name, trial.local)


def stored(name: str) -> Check:
    return lambda trial: same(trial.data / name, trial.get_remote())


def changes_nothing(files: int) -> Check:
    def check(trial: Trial) -> bool:
        *actions, summary = map(json.loads, trial.output.read_text().splitlines())
        return not actions and summary["unchanged"] >= files
    return check


def bare(arguments: str, check: Check, settings: list[Setting]) -> tuple[Contender, ...]:
    return tuple(Contender("the bare client", f"bare-client {kib} {links} {depth} {{host}} {{export}} {arguments}",
                           check) for kib, links, depth in settings)


def amount(mebibytes: int) -> str:
    return f"{mebibytes} MiB" if mebibytes % 1024 else f"{mebibytes // 1024} GiB"


def read(name: str, mebibytes: int, rtt_ms: int, settings: list[Setting]) -> Job:
    return Job(f"read {amount(mebibytes)}", rtt_ms, name,
               Contender("nfscat", f"nfscat {{url}}/{name}", prints_file(name), streams=True),
               Contender("libnfs", f"nfs-cat {{url}}/{name}", prints_file(name), streams=True),
               bare(f"read {name}", prints_number(mebibytes * MIB), settings))


def write(name: str, mebibytes: int, rtt_ms: int, settings: list[Setting]) -> Job:
    check = stored(name)
    return Job(f"write {amount(mebibytes)}", rtt_ms, name,
               Contender("nfscp", f"nfscp {{data}}/{name} {{url}}/{{remote}}", check),
               Contender("libnfs", f"nfs-cp {{data}}/{name} {{url}}/{{remote}}", check),
               bare(f"write {{remote}} {{data}}/{name}", check, settings))


def listing(sizes: Sizes, name: str, rtt_ms: int, settings: list[Setting]) -> Job:
    title, flags = ((f"walk {sizes.tree_entries:,} entries", "-R") if name == "tree" else
                    (f"list {sizes.files:,} files in one directory", ""))
    return Job(title, rtt_ms, name,
               Contender("nfsls", f"nfsls -l {flags} {{url}}/{name}", lists_files(sizes.files)),
               Contender("libnfs", f"nfs-ls {flags} {{url}}/{name}", lists_files(sizes.files)),
               bare(f"walk {name}", prints_number(sizes.files), settings))


def fetch_one_file() -> Job:
    name = "a/b/c/d/note.txt"
    return Job("fetch one small file, cold", 10, "a",
               Contender("nfscat", f"nfscat {{url}}/{name}", prints_file(name)),
               Contender("libnfs", f"nfs-cat {{url}}/{name}", prints_file(name)))


def fetch_small_files(sizes: Sizes) -> Job:
    # libnfs cannot copy a tree, so its users run one process for each file, eight at a time.
    script = ('mkdir "$3" && cd "$3" && find "$1" -mindepth 1 -type d -printf "%P\\n" | xargs mkdir -p && '
              'find "$1" -type f -printf "%P\\n" | xargs -P8 -I@ nfs-cp "$2/@" @')
    check = fetched("small")
    return Job(f"fetch {sizes.small_files:,} small files", 2, "small",
               Contender("nfscp", "nfscp -rT {url}/small {local}", check),
               Contender("libnfs", f"sh -c '{script}' sh {{data}}/small {{url}}/small {{local}}", check),
               bare("fetch small {local}", check, [(256, 1, 64), (256, 2, 128)]))


def beside_libnfs(sizes: Sizes) -> dict[str, Job]:
    far = [(1024, 8, 128), (1024, 16, 256)]
    return {
        "read_0ms": read("big.bin", sizes.big_mib, 0, [(512, 1, 2), (256, 2, 4), (1024, 2, 2)]),
        "read_2ms": read("mid.bin", sizes.mid_mib, 2, [(512, 1, 16), (512, 2, 16), (1024, 2, 16)]),
        "read_10ms": read("mid.bin", sizes.mid_mib, 10, [(1024, 2, 32), (512, 2, 64), (1024, 4, 48)]),
        # libnfs would take two minutes.
        "read_100ms": replace(read("big.bin", sizes.big_mib, 100, far), peer=None),
        "write_0ms": write("mid.bin", sizes.mid_mib, 0, [(1024, 1, 4), (512, 2, 8)]),
        "write_10ms": write("mid.bin", sizes.mid_mib, 10, [(1024, 2, 32), (1024, 4, 48)]),
        "write_100ms": replace(write("big.bin", sizes.big_mib, 100, far), peer=None),
        "one_small_file_10ms": fetch_one_file(),
        "big_directory_2ms": listing(sizes, "flat", 2, [(256, 1, 1), (1024, 1, 1)]),
        "tree_0ms": listing(sizes, "tree", 0, [(256, 1, 8), (256, 2, 32)]),
        "tree_2ms": listing(sizes, "tree", 2, [(256, 1, 64), (256, 2, 128)]),
        "small_files_2ms": (small := fetch_small_files(sizes)),
        # The bare client does not flush.
        "small_files_unflushed_2ms": replace(small, title=f"{small.title}, --no-fsync", peer=None, ours=replace(
            small.ours, command=f"{small.ours.command} --no-fsync")),
        "small_files_100ms": replace(small, rtt_ms=100, peer=None,
                                     limits=bare("fetch small {local}", small.ours.check, [(256, 4, 512)])),
        "upload_100ms": replace(beside_one_at_a_time(sizes)["upload_2ms"], rtt_ms=100, peer=None),
    }


def over_nfs4(sizes: Sizes) -> dict[str, Job]:
    def with_version(contender: Contender) -> Contender:
        return replace(contender, command=re.sub(r"(\{url\}\S*)", r"\1?version=4", contender.command))

    jobs = beside_libnfs(sizes)
    return {f"v4_{name}": replace(job, title=f"{job.title}, NFSv4", ours=with_version(job.ours),
                                  peer=with_version(job.peer), limits=())
            for name in ("read_10ms", "write_10ms", "one_small_file_10ms", "tree_2ms") if (job := jobs[name]).peer}


def beside_our_tools(sizes: Sizes) -> dict[str, Job]:
    """The Python package and the mount, each beside the tool that does the same job."""
    def beside(job: Job, title: str, command: str) -> Job:
        return replace(job, title=f"{job.title}, {title}", ours=replace(job.ours, command=command), peer=job.ours,
                       limits=())

    def python(job: Job, title: str, arguments: str) -> Job:
        return beside(job, title, f"{PYTHON} -B {{bench}}/python_jobs.py {{report}} {arguments}")

    def mounted(job: Job, title: str, command: str) -> Job:
        return beside(job, f"{title} on nfsmount", f"{{bench}}/with-mount {{url}} {{empty}} {{report}} {command}")

    jobs = beside_libnfs(sizes)
    reading, writing = read("big.bin", sizes.big_mib, 2, []), write("big.bin", sizes.big_mib, 2, [])
    return {
        "python_read_2ms": python(reading, "Python's readinto", "read {url}/big.bin"),
        "python_find_2ms": python(jobs["tree_2ms"], "fsspec's find", "find {url}/tree"),
        "python_get_2ms": python(jobs["small_files_2ms"], "fsspec's get", "get {url}/small {local}"),
        "mount_read_2ms": mounted(reading, "cat", "cat {empty}/big.bin"),
        "mount_write_2ms": mounted(writing, "cp", "cp {data}/big.bin {empty}/{remote}"),
        "mount_list_2ms": mounted(jobs["big_directory_2ms"], "ls -l", "ls -l {empty}/flat"),
    }


def copy(title: str, part: str, arguments: str, check: Check) -> Job:
    return Job(title, 2, part, Contender("nfscp", f"nfscp -rT {arguments}", check),
               Contender("-j 1", f"nfscp -rT -j 1 {arguments}", check))


def beside_one_at_a_time(sizes: Sizes) -> dict[str, Job]:
    small = f"{sizes.small_files:,} small files"
    return {
        "upload_2ms": copy(f"upload {small}", "small", "{data}/small {url}/{remote}", stored("small")),
        "sync_2ms": copy(f"sync {sizes.files:,} unchanged files", "mirror",
                         "--sync --json {data}/mirror {url}/tree", changes_nothing(sizes.files)),
        # rm has no -j, so nfscp makes the same removals one at a time.
        "remove_2ms": Job(
            f"remove {small}", 2, "small",
            Contender("nfstool", "nfstool rm -r {url}/{remote}", lambda trial: not trial.get_remote().exists()),
            Contender("-j 1", "nfscp -rT -j 1 --delete --allow-empty {empty} {url}/{remote}",
                      lambda trial: same(trial.empty, trial.get_remote())),
            prepare=lambda trial: trial.put_remote(trial.data / "small")),
        # Two addresses make two servers for the client, though one process answers on both.
        "between_servers_2ms": copy(f"copy {small} between servers", "small", "{url}/small {other_url}/{remote}",
                                    stored("small")),
    }


def of_the_library(sizes: Sizes) -> dict[str, Job]:
    size = sizes.mid_mib * MIB
    asked = size // 8
    return {
        "sequential_4k_2ms": replace(
            read("mid.bin", sizes.mid_mib, 2, [(512, 1, 16), (512, 2, 16), (1024, 2, 16)]),
            title=f"read {amount(sizes.mid_mib)} in order, 4 KiB at a time", peer=None,
            ours=Contender("the library", "small-reads sequential {url}/mid.bin", prints_file("mid.bin"), True)),
        "random_4k_2ms": Job(
            f"read 4 KiB at {asked // 4096:,} random places, 32 threads", 2, "mid.bin",
            # It compares each block itself, so all that is left to check is that the bytes came from the server.
            Contender("the library", f"small-reads random {{url}}/mid.bin {{data}}/mid.bin {asked}",
                      lambda trial: float(trial.output.read_text()) > 0),
            limits=bare(f"read mid.bin {asked}", prints_number(asked), [(4, 1, 32), (4, 2, 32)]),
            remark="{} bytes received for each byte asked for"),
        "read_beside_idle_2ms": Job(
            f"read {amount(sizes.mid_mib)} six times, three beside 100 idle readers", 2, "mid.bin",
            # It checks the length of each read itself.
            Contender("the library", "beside-idle read {url}/mid.bin", lambda trial: int(trial.output.read_text()) > 0),
            remark="beside them it keeps {}% of its speed"),
        "write_beside_idle_2ms": Job(
            f"write {amount(sizes.mid_mib)} six times, three beside 100 idle writers", 2, "mid.bin",
            Contender("the library", "beside-idle write {url}/{remote} {data}/mid.bin", stored("mid.bin")),
            remark="beside them it keeps {}% of its speed"),
    }


def of_security(sizes: Sizes) -> dict[str, Job]:
    def reader(name: str, option: str) -> Contender:
        return Contender(name, f"nfscat {{url}}/mid.bin?{{options}}{option}", prints_file("mid.bin"), streams=True)

    def secured(server: str, option: str) -> Job:
        return Job(f"read {amount(sizes.mid_mib)} with {option}", 0, "mid.bin", reader("nfscat", option),
                   reader("sec=sys", "sec=sys"), server=server)

    kerberos = {mode: secured("kerberos", f"sec={mode}") for mode in ("krb5", "krb5i", "krb5p")}
    for mode in "krb5i", "krb5p":
        cipher = Contender("the cipher", f"cipher-rate {mode} {sizes.mid_mib}", prints_number(sizes.mid_mib * MIB))
        kerberos[mode] = replace(kerberos[mode], limits=(cipher,))
    return kerberos | {"tls": secured("tls", "xprtsec=tls")}


def all_jobs(sizes: Sizes) -> dict[str, Job]:
    return (beside_libnfs(sizes) | over_nfs4(sizes) | beside_one_at_a_time(sizes) | of_the_library(sizes) |
            beside_our_tools(sizes) | of_security(sizes))
