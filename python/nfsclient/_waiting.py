"""Waits that Ctrl-C can end.

Python runs signal handlers only on the main thread, and only between calls into C. So the main
thread has a helper thread make each call, and waits for that in Python.
"""
from __future__ import annotations

import _thread
import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar, cast

from ._library import ffi, lib, owned

Item = TypeVar("Item")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# In seconds: how often a wait looks for signals, and how long an interrupted call has to end.
TICK, GRACE, IDLE_MAX = 0.1, 0.2, 10
JOBS_AT_ONCE = 64

_idle: list[_Helper] = []
os.register_at_fork(after_in_child=_idle.clear)


class _Helper:
    def __init__(self) -> None:
        self.jobs: SimpleQueue[Job[Any]] = SimpleQueue()
        self.interrupt = owned(lib.nfsc_interrupt_free, lib.nfsc_interrupt_new)
        # Unlike the threading module, this takes no lock, and so is safe in a finalizer.
        _thread.start_new_thread(self.work, ())

    def work(self) -> None:
        while True:
            try:
                self.jobs.get(timeout=IDLE_MAX).run(self)
            except Empty:
                try:
                    return _idle.remove(self)
                except ValueError:
                    pass  # it has just been given a job


class Job(Generic[Result]):
    """A function that runs on a helper thread."""

    def __init__(self, function: Callable[[], Result]) -> None:
        self._function: Callable[[], Result] | None = function
        self._outcome: list[Any] = []
        self._failed = self.is_done = self.is_interrupted = False
        self._running = _thread.allocate_lock()
        self._running.acquire()
        try:
            helper = _idle.pop()
        except IndexError:
            helper = _Helper()
        self._interrupt = helper.interrupt
        helper.jobs.put(self)

    def run(self, helper: _Helper) -> None:
        lib.nfsc_interrupt_watch(helper.interrupt)
        try:
            if self.is_interrupted or not self._function:
                raise InterruptedError
            self._outcome.append(self._function())
        except BaseException as exception:
            self._failed = True
            self._outcome.append(exception)
        self._function = None
        lib.nfsc_interrupt_watch(ffi.NULL)
        self.is_done = True
        # A raise that is meant for this job must not reach the next.
        if self.is_interrupted:
            helper.interrupt = owned(lib.nfsc_interrupt_free, lib.nfsc_interrupt_new)
        _idle.append(helper)
        self._running.release()

    def interrupt(self) -> None:
        self.is_interrupted = True
        if not self.is_done:
            lib.nfsc_interrupt_raise(self._interrupt)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it is done."""
        deadline = None if seconds is None else time.monotonic() + seconds
        while not self.is_done and not self._running.acquire(timeout=TICK if seconds is None else min(TICK, seconds)):
            if deadline is not None and time.monotonic() >= deadline:
                return False
        return True

    def result(self) -> Result:
        if self._failed:
            raise self._outcome.pop()
        return cast(Result, self._outcome.pop())


def can_start_jobs() -> bool:
    return not sys.is_finalizing()


def _await(jobs: Sequence[Job[Any]], lends_memory: bool = False) -> None:
    try:
        for job in jobs:
            job.wait()
    except BaseException:
        deadline = time.monotonic() + GRACE
        for job in jobs:
            job.interrupt()
        while not all(job.is_done for job in jobs) and (lends_memory or time.monotonic() < deadline):
            try:
                time.sleep(0.002)
            except KeyboardInterrupt:
                pass  # one is on its way already
        raise


def run(function: Callable[[], Any], lends_memory: bool = False) -> Any:
    """Runs a function that waits for the server. If it uses memory that is only lent, it always ends first."""
    if _thread.get_ident() != threading.main_thread().ident or not can_start_jobs():
        return function()
    try:
        job = Job(function)
    except RuntimeError:  # no thread can start
        return function()
    _await([job], lends_memory)
    return job.result()


def blocking(function: Function) -> Function:
    """A decorator that does as run."""
    @functools.wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        return run(lambda: function(*arguments, **keywords))

    return cast(Function, wrapper)


def for_each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Gives the results in order, with many calls in flight. After a failure no further item is begun."""
    if len(items) < 2 or not can_start_jobs():
        return [run(functools.partial(function, item)) for item in items]
    results: list[Any] = [None] * len(items)
    left = list(enumerate(items))[::-1]

    def work() -> None:
        while True:
            try:
                index, item = left.pop()
            except IndexError:
                return
            try:
                results[index] = function(item)
            except BaseException:
                left.clear()
                raise

    jobs: list[Job[None]] = []
    try:
        while left and len(jobs) < JOBS_AT_ONCE:
            jobs.append(Job(work))
        _await(jobs)
    finally:
        left.clear()
    for job in jobs:
        job.result()
    return results


def stop_interrupting() -> None:
    """For a helper that must tidy up. The main thread does not wait long for it."""
    lib.nfsc_interrupt_watch(ffi.NULL)
