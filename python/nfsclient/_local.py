"""Local files that get their names only when they are whole and on the disk."""
from __future__ import annotations

import errno
import os
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ._library import call, lib

ACL = "system.posix_acl_access"
# From so many files on, one flush of their file system is quicker than one of each.
MANY, BATCH_MAX = 32, 4096


def partial_path(path: str) -> str:
    """A name beside it that nobody can guess, and that the tools pass by."""
    return f"{path[:path.rfind('/') + 1]}.nfscp-{os.urandom(8).hex()}"


@contextmanager
def keeping_access(path: str) -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise PermissionError(error.errno, "cannot replace it, and keep its owner, group and permissions "
                              "(hint: remove it first, or write it in place with open)", path) from error


def get_local_acl(path: str | int) -> bytes | None:
    try:
        return os.getxattr(path, ACL)
    except OSError as error:
        if error.errno not in (errno.ENODATA, errno.ENOTSUP):
            raise
        return None


def _keep_access(descriptor: int, path: str, replaced: os.stat_result) -> None:
    made = os.fstat(descriptor)
    if (made.st_uid, made.st_gid) != (replaced.st_uid, replaced.st_gid):
        os.fchown(descriptor, replaced.st_uid, replaced.st_gid)
    if acl := get_local_acl(path):
        os.setxattr(descriptor, ACL, acl)
    elif get_local_acl(descriptor):
        os.removexattr(descriptor, ACL)
    os.fchmod(descriptor, replaced.st_mode & 0o777)


def _create(path: str, mode: int) -> int:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    try:
        return os.open(path, flags, mode)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        return os.open(path, flags, mode)


class LocalDrafts:
    """Threads write files under other names. The end of the block publishes those that are whole."""

    def __init__(self, count: int) -> None:
        self._batches = count >= MANY
        self._lock = threading.Lock()
        self._waiting: list[tuple[str, str]] = []
        # For each device, a descriptor from before its files were written, so that it reports their failures.
        self._devices: dict[int, int | None] = {}

    def __enter__(self) -> LocalDrafts:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._batches = False  # for a writer that an interrupt has left behind
            try:
                self._publish()
            finally:
                for descriptor in filter(None, self._devices.values()):
                    os.close(descriptor)
                self._devices.clear()

    def _publish(self) -> None:
        waiting, self._waiting = self._waiting, []
        try:
            for descriptor in filter(None, self._devices.values()) if waiting else ():
                call(lib.glue_flush_file_system, descriptor, name=waiting[0][1])
            while waiting:
                os.rename(*waiting[-1])
                waiting.pop()
        finally:
            for partial, _ in waiting:
                with suppress(OSError):
                    os.unlink(partial)

    def _can_wait(self, descriptor: int) -> bool:
        device = os.fstat(descriptor).st_dev
        if self._batches and device not in self._devices:
            with self._lock:
                if self._batches and device not in self._devices:
                    self._devices[device] = os.dup(descriptor) if lib.glue_flushes_as_a_whole(descriptor) else None
        return bool(self._devices.get(device))

    def _add(self, descriptor: int, partial: str, path: str, can_wait: bool) -> None:
        with self._lock:
            if can_wait and self._batches:
                if len(self._waiting) >= BATCH_MAX:
                    self._publish()
                return self._waiting.append((partial, path))
        os.fsync(descriptor)
        os.rename(partial, path)

    @contextmanager
    def writing(self, path: str, mode: int) -> Iterator[int]:
        """Gives a descriptor. A device or FIFO is written as it is."""
        try:
            replaced: os.stat_result | None = os.stat(path)
        except FileNotFoundError:
            replaced = None
        if replaced:
            with open(path, "ab", buffering=0) as existing:
                if not stat.S_ISREG(replaced.st_mode):
                    yield existing.fileno()
                    return
            path = os.path.realpath(path)
        partial = partial_path(path)
        descriptor = _create(partial, 0o600 if replaced else mode)
        try:
            can_wait = self._can_wait(descriptor)
            yield descriptor
            if replaced:
                with keeping_access(path):
                    _keep_access(descriptor, path, replaced)
            self._add(descriptor, partial, path, can_wait)
        except BaseException:
            with suppress(OSError):
                os.unlink(partial)
            raise
        finally:
            os.close(descriptor)
