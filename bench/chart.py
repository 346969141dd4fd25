"""Results as an SVG bar chart: each job's time as a part of its peer's."""
from html import escape

from jobs import Job
from measure import Result
from report import ratio, seconds

# Middle tones on no background: a picture cannot know whether its page is light or dark.
TEXT, OURS, PEER = "#737d89", "#2f81f7", "#8b949e"
WIDTH, BARS_LEFT, BARS_WIDTH, BAR_HEIGHT, ROW_HEIGHT = 840, 330, 340, 11, 36


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, ours: bool) -> str:
    paint = f'fill="{OURS}"' if ours else f'fill="{PEER}" fill-opacity="0.55"'
    return f'<rect x="{x}" y="{y}" width="{max(width, 2):.1f}" height="{BAR_HEIGHT}" rx="2" {paint}/>'


def legend(y: int, peer: str) -> list[str]:
    return [text(BARS_LEFT - 14, y + 10, "Time taken; shorter is better", 'text-anchor="end" font-weight="bold"'),
            bar(BARS_LEFT, y, BAR_HEIGHT, True), text(BARS_LEFT + 17, y + 10, "libnfsclient"),
            bar(BARS_LEFT + 110, y, BAR_HEIGHT, False), text(BARS_LEFT + 127, y + 10, peer)]


def row(y: int, job: Job, our_seconds: float, peer_seconds: float) -> list[str]:
    title = f"{job.title}, {job.rtt_ms} ms" if job.rtt_ms else f"{job.title}, loopback"
    shapes = [text(BARS_LEFT - 14, y + 16, title, 'text-anchor="end"'),
              text(WIDTH - 10, y + 16, f"{ratio(peer_seconds / our_seconds)}× as fast",
                   f'text-anchor="end" font-weight="bold" fill="{OURS}"')]
    for top, value, ours in (y, our_seconds, True), (y + BAR_HEIGHT + 2, peer_seconds, False):
        width = BARS_WIDTH * value / max(our_seconds, peer_seconds)
        shapes += [bar(BARS_LEFT, top, width, ours),
                   text(BARS_LEFT + width + 7, top + 10, seconds(value), 'font-size="11"')]
    return shapes


def draw(rows: list[tuple[Job, Result]]) -> str:
    shapes: list[str] = []
    y = 0
    groups = {job.peer.name: job.peer.name for job, _ in rows if job.peer and job.peer.name.startswith("libnfs")}
    for peer, label in (groups | {"-j 1": "one file at a time (-j 1)"}).items():
        group = [(job, result.seconds, result.peer_seconds) for job, result in rows
                 if job.peer and job.peer.name == peer and result.peer_seconds]
        if group:
            shapes += legend(y + 14, label)
            y += ROW_HEIGHT + 8
        for job, our_seconds, peer_seconds in group:
            shapes += row(y, job, our_seconds, peer_seconds)
            y += ROW_HEIGHT
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" viewBox="0 0 {WIDTH} {y}" '
                      f'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{TEXT}" role="img">',
                      "<title>The time of each job, beside its peer's</title>", *shapes, "</svg>\n"])
