"""Results as text: for the terminal, and as the manual's table."""
from collections.abc import Sequence

from jobs import Job
from measure import Result

HEADINGS = ("time", "peer", "peer's time", "times as fast", "of the limit", "CPU", "peer's CPU", "peak memory")
TABLE_BEGIN, TABLE_END = "<!-- bench/run: begin -->", "<!-- bench/run: end -->"
NAME_WIDTH, PEER_WIDTH, CELL_WIDTH = 25, 12, 8


def seconds(value: float | None) -> str:
    return "-" if value is None else f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f} s"


def ratio(value: float) -> str:
    return f"{value:.{2 if value < 2 else 1 if value < 20 else 0}f}"


def cells(job: Job, result: Result) -> list[str]:
    return [seconds(result.seconds),
            job.peer.name if job.peer and result.peer_seconds else "-",
            seconds(result.peer_seconds),
            ratio(result.peer_seconds / result.seconds) if result.peer_seconds else "-",
            f"{result.limit_seconds / result.seconds:.0%}" if result.limit_seconds else "-",
            seconds(result.processor_seconds),
            seconds(result.peer_processor_seconds),
            f"{result.peak_kib / 1024:.0f} MiB"]


def aligned(name: str, values: Sequence[str]) -> str:
    columns = (value.rjust(PEER_WIDTH if heading == "peer" else max(CELL_WIDTH, len(heading)))
               for heading, value in zip(HEADINGS, values))
    return "  ".join([name.ljust(NAME_WIDTH), *columns])


def heading() -> str:
    return aligned("job", HEADINGS)


def line(job: Job, result: Result) -> str:
    if result.failure:
        return f"{result.name:{NAME_WIDTH}}  FAILED: " + result.failure.replace("\n", "\n    ")
    return aligned(result.name, cells(job, result)) + (f"\n    {result.remark}" if result.remark else "")


def markdown(rows: list[tuple[Job, Result]]) -> str:
    table = [["job", "added round trip", *HEADINGS], ["---", *["---:"] * (1 + len(HEADINGS))]]
    for job, result in rows:
        title = f"{job.title} ({result.remark})" if result.remark else job.title
        table.append([title, f"{job.rtt_ms} ms", *cells(job, result)])
    return "".join(f"| {' | '.join(row)} |\n" for row in table)


def around_table(page: str) -> tuple[str, str]:
    """The page up to its table, and from there on."""
    before, _, rest = page.partition(TABLE_BEGIN)
    _, found, after = rest.partition(TABLE_END)
    if not found:
        raise ValueError(f"it needs the line {TABLE_BEGIN} and, later, {TABLE_END}")
    return f"{before}{TABLE_BEGIN}\n\n", f"\n{TABLE_END}{after}"
