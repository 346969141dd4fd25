"""How tests wait. None may fail because a loaded machine holds a process up for most of a second."""
import time
from collections.abc import Callable

# The timeout for a run that is meant to time out. It holds for the calls before the fault too.
BRIEF = 1
WAIT_MAX_SECONDS = 30


def wait_until(condition: Callable[[], object], otherwise: str = "it never happened") -> None:
    deadline = time.monotonic() + WAIT_MAX_SECONDS
    while not condition():
        assert time.monotonic() < deadline, otherwise
        time.sleep(0.01)
