"""Whole files: read as one version, and published by rename. All of it blocks."""
from __future__ import annotations

import errno
import os
import posixpath
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ._client import Client
from ._entries import stat_of
from ._file import RawFile, open_handle
from ._library import ALL, call, encode, ffi, lib, owned, take_bytes
from ._local import LocalDrafts, get_local_acl, keeping_access, partial_path
from ._waiting import stop_interrupting

Progress = Callable[[int], object]

STEP = 16 << 20
# From this size on, an upload lets the library read the local file again, and so fill a long link.
LARGE = 32 << 20


def with_parents(nfs: Client, path: str, make: Callable[[], Any]) -> Any:
    """Makes something at `path`, if need be after the directories above it."""
    try:
        return make()
    except FileNotFoundError:
        nfs.makedirs(posixpath.dirname(path), exist_ok=True)
        return make()


def _get_acl(nfs: Client, path: str) -> Any:
    """None if the mode says it all."""
    try:
        acl = owned(lib.free, lib.nfsc_get_acl, nfs._client, ffi.NULL, encode(path), 0, name=path)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        return None
    return acl if acl.model != lib.NFSC_ACL_POSIX or acl.count > 3 else None


def mode_for_copy(mode: int, umask: int, has_acl: Callable[[], object]) -> int:
    """With an ACL, the group's bits are its mask, and may be more than the group has."""
    mode &= 0o777 & ~umask
    if mode >> 3 & ~mode & 0o7 and has_acl():
        mode &= ~0o70 | mode << 3
    return mode


class Draft:
    """A new file on the server, which takes its name only when it is whole."""

    def __init__(self, nfs: Client, path: str, mode: int, exclusive: bool = False) -> None:
        self._nfs, self._path, self._exclusive = nfs, path, exclusive
        self._replaced = self._find_replaced()
        self._partial = partial_path(self._path)
        flags = lib.NFSC_WRITE | lib.NFSC_CREATE | lib.NFSC_UNIQUE
        mode = 0o600 if self._replaced else mode
        self.handle = with_parents(nfs, self._path, lambda: open_handle(nfs._client, self._partial, flags, mode, path))

    def _find_replaced(self) -> os.stat_result | None:
        try:
            found = self._nfs.lstat(self._path)
        except FileNotFoundError:
            return None
        if self._exclusive:
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), self._path)
        if stat.S_ISLNK(found.st_mode):
            self._path = os.fsdecode(take_bytes(self._nfs._call(lib.nfsc_realpath, self._path, 0)))
        # As with open, it must be a regular file that may be written.
        handle = open_handle(self._nfs._client, self._path, lib.NFSC_WRITE)
        return stat_of(lib.nfsc_file_attrs(handle))

    def _keep_access(self, replaced: os.stat_result) -> None:
        made = self._nfs.lstat(self._partial)
        if (made.st_uid, made.st_gid) != (replaced.st_uid, replaced.st_gid):
            self._nfs.chown(self._partial, replaced.st_uid, replaced.st_gid)
        acl = _get_acl(self._nfs, self._path)
        if acl is None and _get_acl(self._nfs, self._partial) is not None:  # the directory's default
            acl = owned(lib.free, lib.nfsc_get_acl, self._nfs._client, ffi.NULL, encode(self._path), 0, name=self._path)
        if acl is not None:
            self._nfs._call(lib.nfsc_set_acl, self._partial, 0, acl)
        elif made.st_mode & 0o777 != replaced.st_mode & 0o777:
            self._nfs.chmod(self._partial, replaced.st_mode & 0o777)

    def publish(self) -> None:
        """Its bytes must be stable."""
        if self._replaced:
            with keeping_access(self._path):
                self._keep_access(self._replaced)
        if self._exclusive:
            self._nfs.link(self._partial, self._path)
            self._nfs.remove(self._partial)
        else:
            self._nfs.rename(self._partial, self._path)

    def discard(self) -> None:
        self.handle = None
        with suppress(FileNotFoundError):
            self._nfs.remove(self._partial)


@contextmanager
def publishing(nfs: Client, path: str, mode: int, exclusive: bool = False) -> Iterator[Any]:
    """Gives the library's open file."""
    draft = Draft(nfs, path, mode, exclusive)
    try:
        yield draft.handle
        call(lib.nfsc_fsync, draft.handle, name=path)
        draft.publish()
    except BaseException as exception:
        if not isinstance(exception, TimeoutError):
            stop_interrupting()
            with suppress(OSError):
                draft.discard()
        raise


def _move(step: Callable[[int], int], progress: Progress) -> None:
    """`step` moves up to STEP bytes at an offset, and fewer only at the end."""
    offset, count = 0, STEP
    while count == STEP:
        offset += (count := step(offset))
        progress(count)


def open_source(nfs: Client, path: str) -> Any:
    return open_handle(nfs._client, path, lib.NFSC_READ | lib.NFSC_SEQUENTIAL)


def _mode_of_source(nfs: Client, path: str, source: Any, umask: int) -> int:
    return mode_for_copy(lib.nfsc_file_attrs(source).mode, umask, lambda: _get_acl(nfs, path))


def read_range(nfs: Client, path: str, start: int | None, end: int | None) -> bytes:
    """As a slice of the file's bytes."""
    is_whole = not start and end is None
    source = open_source(nfs, path) if is_whole else open_handle(nfs._client, path, lib.NFSC_READ | lib.NFSC_DIRECT)
    with RawFile(nfs._client, source, lib.NFSC_READ, path) as file:
        start, end, _ = slice(start, end).indices(lib.nfsc_file_attrs(source).size)
        file.seek(start)
        data = file.readall() if is_whole else file.read(max(end - start, 0))
        call(lib.nfsc_check_unchanged, source, name=path)
    return data


def download(nfs: Client, path: str, local_path: str, drafts: LocalDrafts, umask: int, progress: Progress) -> None:
    source = open_source(nfs, path)
    with drafts.writing(local_path, _mode_of_source(nfs, path, source, umask)) as descriptor:
        _move(lambda offset: int(call(lib.glue_download, source, descriptor, STEP, offset, name=path,
                                      other_name=local_path)), progress)
        call(lib.nfsc_check_unchanged, source, name=path)


def upload(nfs: Client, local_path: str, path: str, umask: int, progress: Progress, exclusive: bool) -> None:
    with open(local_path, "rb", buffering=0) as source:
        descriptor = source.fileno()
        before = os.fstat(descriptor)
        mode = mode_for_copy(before.st_mode, umask, lambda: get_local_acl(descriptor))
        with publishing(nfs, path, mode, exclusive) as target:
            if before.st_size >= LARGE:
                call(lib.nfsc_file_set_original, target, descriptor, name=local_path)
            _move(lambda offset: int(call(lib.glue_upload, descriptor, target, STEP, offset, name=local_path,
                                          other_name=path)), progress)
            after = os.fstat(descriptor)
            if stat.S_ISREG(before.st_mode) and (after.st_size, after.st_ctime_ns) != (before.st_size,
                                                                                       before.st_ctime_ns):
                raise OSError(errno.ESTALE, "cannot read: the file changed meanwhile", local_path)


def _copy_on_server(source: Any, target: Any, path: str) -> int:
    """Returns how much the server has copied."""
    offset = 0
    try:
        while count := call(lib.nfsc_copy_range, source, offset, target, offset, ALL, name=path):
            offset += count
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EXDEV):
            raise
    return offset


def copy(nfs: Client, path: str, new_path: str, umask: int) -> None:
    source = open_handle(nfs._client, path, lib.NFSC_READ)
    size = lib.nfsc_file_attrs(source).size
    with publishing(nfs, new_path, _mode_of_source(nfs, path, source, umask)) as target:
        offset = _copy_on_server(source, target, path) if size >= 1 << 20 else 0
        buffer = ffi.new("char[]", min(size + 1, 1 << 20))
        while count := call(lib.nfsc_pread, source, buffer, len(buffer), offset, name=path):
            offset += call(lib.nfsc_pwrite, target, buffer, count, offset, name=new_path)
        call(lib.nfsc_check_unchanged, source, name=path)
