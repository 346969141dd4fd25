"""Writes that nobody waits for: those of a file that is collected, left open at exit, or interrupted.

They go on in the background. At exit they are waited for while the server makes progress.
"""
from __future__ import annotations

import atexit
import functools
import os
import warnings
import weakref
from collections.abc import Callable
from typing import Any

from ._connection import bytes_moved
from ._library import lib
from ._waiting import Job, can_start_jobs

# At exit, a server that moves fewer bytes than this in so many seconds is given up.
PROGRESS_MIN, SILENCE_MAX = 8192, 3

# The files that are open for writing, by the object that the program has: its client, and what syncs it.
open_files: weakref.WeakKeyDictionary[Any, tuple[Any, Callable[[Any], None]]] = weakref.WeakKeyDictionary()
_jobs: dict[Job[None], Any] = {}


def _forget_parents() -> None:
    open_files.clear()
    _jobs.clear()


os.register_at_fork(after_in_child=_forget_parents)


def finish(work: Callable[[], object], client: Any, patience: float) -> bool:
    """Starts the work, and tells whether it has ended within so many seconds. A failure is a warning."""
    def warn_of_failure() -> None:
        try:
            work()
        except OSError as error:
            warnings.warn(f"what was written may be lost: {error}", RuntimeWarning)

    try:
        job = Job(warn_of_failure) if can_start_jobs() else None
    except RuntimeError:  # no thread can start
        job = None
    if not job:
        warn_of_failure()
        return True
    for earlier in [each for each in list(_jobs) if each.is_done]:
        _jobs.pop(earlier, None)
    _jobs[job] = client
    if not job.wait(patience):
        return False
    _jobs.pop(job, None)
    return True


@atexit.register
def _finish_all() -> None:
    for file, (client, sync) in list(open_files.items()):
        finish(functools.partial(sync, file), client, 0)
    for job, client in list(_jobs.items()):
        moved = bytes_moved(client)
        while not job.wait(SILENCE_MAX):
            moved, before = bytes_moved(client), moved
            if moved - before < PROGRESS_MIN:
                lib.nfsc_cancel(client)
                job.wait(SILENCE_MAX)
                break
