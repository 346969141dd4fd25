"""Open files, as the classes of io."""
from __future__ import annotations

import errno
import fcntl
import io
import operator
import os
import re
import sys
import warnings
from collections.abc import Callable
from typing import IO, Any, cast

from . import _connection, _unfinished
from ._entries import stat_of
from ._library import AnyPath, call, encode, ffi, lib, owned
from ._waiting import GRACE, run

BUFFER_SIZE = 128 << 10
# How long garbage collection waits for a file's writes, in seconds.
COLLECTION_PATIENCE = 1
FLAGS_OF_MODE = {"r": lib.NFSC_READ, "w": lib.NFSC_WRITE | lib.NFSC_CREATE | lib.NFSC_TRUNCATE,
                 "x": lib.NFSC_WRITE | lib.NFSC_CREATE | lib.NFSC_EXCLUSIVE,
                 "a": lib.NFSC_WRITE | lib.NFSC_CREATE | lib.NFSC_APPEND}

# The collector finalizes a cycle in any order, and could close a file before its buffer is flushed.
# So all below the object that the program has is kept here, by the id of the raw file.
_inner_layers: dict[int, object] = {}


def umask() -> int:
    """The library sends modes as given. os.umask cannot tell without a change that other threads would see."""
    with io.open("/proc/self/status", "rb", buffering=0) as status:
        return int(re.findall(rb"\nUmask:\s*(\d+)", status.read(1024))[0], 8)


def open_handle(client: Any, path: AnyPath, flags: int, mode: int = 0, name: AnyPath | None = None) -> Any:
    return owned(lib.nfsc_abandon, lib.nfsc_open, client, ffi.NULL, encode(path), flags, mode,
                 name=path if name is None else name)


class RawFile(io.RawIOBase):
    """As io.FileIO, with no descriptor. Calls that are in progress keep the library's file until they end."""

    _handle: Any = None

    def __init__(self, client: Any, handle: Any, flags: int, name: AnyPath) -> None:
        self.name = os.fspath(name)
        self._client, self._flags = client, flags
        self._size = lib.nfsc_file_attrs(handle).size
        self._position = self._size if flags & lib.NFSC_APPEND else 0
        self._generation = _connection.generation
        self._is_collected = self._has_locked = self._is_in_doubt = self.has_closed_whole = False
        self._last_writes: list[tuple[bytes, int]] | None = None
        self._handle = handle

    @property
    def mode(self) -> str:
        letter = ("x" if self._flags & lib.NFSC_EXCLUSIVE else "a" if self._flags & lib.NFSC_APPEND else
                  "r" if self._flags & lib.NFSC_READ else "w")
        return f"{letter}b+" if self._flags & lib.NFSC_READ and self._flags & lib.NFSC_WRITE else f"{letter}b"

    def __repr__(self) -> str:
        return f"<nfsclient.RawFile name={self.name!r} mode={self.mode!r}>"

    def __reduce_ex__(self, protocol: object) -> Any:
        raise TypeError("cannot pickle an open file")

    def _open_handle(self, needed: int = 0) -> Any:
        if (handle := self._handle) is None:
            raise ValueError("I/O operation on closed file")
        if needed & ~self._flags:
            raise io.UnsupportedOperation(f"File not open for {'reading' if needed == lib.NFSC_READ else 'writing'}")
        return handle

    def _call(self, function: Callable[..., Any], *arguments: Any, needed: int = 0) -> int:
        handle = self._open_handle(needed)
        return int(run(lambda: call(function, handle, *arguments, name=self.name), lends_memory=needed != 0))

    def readable(self) -> bool:
        self._open_handle()
        return bool(self._flags & lib.NFSC_READ)

    def writable(self) -> bool:
        self._open_handle()
        return bool(self._flags & lib.NFSC_WRITE)

    def seekable(self) -> bool:
        self._open_handle()
        return True

    def readinto(self, buffer: Any) -> int:
        with ffi.from_buffer(buffer, require_writable=True) as memory:
            count = self._call(lib.nfsc_pread, memory, len(memory), self._position, needed=lib.NFSC_READ)
        self._position += count
        return count

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return self.readall()
        self._open_handle(lib.NFSC_READ)
        # A buffered reader fills the bytes that it returns, where RawIOBase would copy them.
        reader = io.BufferedReader(self, 1)
        try:
            return reader.read(size)
        finally:
            reader.detach()

    def readall(self) -> bytes:
        pieces: list[bytes] = []
        size = 0
        while not pieces or len(pieces[-1]) == size:
            size = max(self._size - self._position + 1, 2 * size, BUFFER_SIZE // 16)
            pieces.append(self.read(size))
        return b"".join(pieces)

    def _put(self, handle: Any, memory: Any, offset: int) -> int:
        if self._flags & lib.NFSC_APPEND:
            return int(call(lib.nfsc_write, handle, memory, len(memory), name=self.name))
        return int(call(lib.nfsc_pwrite, handle, memory, len(memory), offset, name=self.name))

    def write(self, data: Any) -> int:
        handle = self._open_handle(lib.NFSC_WRITE)
        if self._is_in_doubt:
            raise OSError(errno.EIO, "an append has ended halfway, and another try could repeat bytes", self.name)
        if self._last_writes is not None:
            self._last_writes.append((piece := bytes(data), self._position))
            self._position += len(piece)
            return len(piece)
        with ffi.from_buffer(data) as memory:
            try:
                count: int = run(lambda: self._put(handle, memory, self._position), lends_memory=True)
            except (KeyboardInterrupt, TimeoutError):
                self._is_in_doubt = bool(self._flags & lib.NFSC_APPEND)
                raise
        if self._flags & lib.NFSC_APPEND and count > 0:
            self._position = lib.nfsc_seek(handle, 0, lib.NFSC_SEEK_CURRENT, ffi.NULL)
        else:
            self._position += count
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._open_handle()
        offset = operator.index(offset)
        if whence == os.SEEK_END:
            offset += self._call(lib.nfsc_seek, 0, lib.NFSC_SEEK_END)
        elif whence == os.SEEK_CUR:
            offset += self._position
        elif whence != os.SEEK_SET:
            raise ValueError(f"whence value {whence} unsupported")
        if not 0 <= offset < 2**63:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), self.name)
        self._position = offset
        return offset

    def tell(self) -> int:
        self._open_handle()
        return int(self._position)

    def truncate(self, size: int | None = None) -> int:
        size = self._position if size is None else operator.index(size)
        if size < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL), self.name)
        self._call(lib.nfsc_ftruncate, size, needed=lib.NFSC_WRITE)
        return size

    def stat(self) -> os.stat_result:
        """The attributes that the file had when it was opened."""
        return stat_of(lib.nfsc_file_attrs(self._open_handle()))

    def send(self) -> None:
        """Waits until the server has all that was written."""
        if self._flags & lib.NFSC_WRITE and self._last_writes is None:
            self._call(lib.nfsc_file_send)

    def sync(self) -> None:
        self._call(lib.nfsc_fsync)

    def lock(self, kind: int, size: int, offset: int) -> None:
        self._has_locked = True
        self._call(lib.nfsc_lock, kind, size, offset)

    def check_locks(self) -> None:
        self._call(lib.nfsc_check_locks)

    def begin_closing(self) -> None:
        """What the layers above write from now on is left to close, so that all of it is one wait."""
        if self._last_writes is None:
            self._last_writes = []

    def _dealloc_warn(self, source: object) -> None:
        """The buffered and text classes of io call this when they are collected."""
        if self._handle is not None and not self._is_collected:
            self._is_collected = True
            self.begin_closing()
            if self._generation == _connection.generation:
                _warn_unclosed(source)

    def __del__(self) -> None:
        self._dealloc_warn(self)
        self.close()

    def _finish(self, handle: Any) -> None:
        try:
            for piece, offset in self._last_writes or ():
                self._put(handle, piece, offset)
            if self._flags & lib.NFSC_WRITE:
                call(lib.nfsc_fsync, handle, name=self.name)
            self.has_closed_whole = True
        finally:
            # An exception's traceback can keep the library's file for a long time.
            if self._has_locked:
                lib.nfsc_lock(handle, lib.NFSC_UNLOCKED, 0, 0, ffi.NULL)

    def close(self) -> None:
        """Raises unless all that was written is on stable storage."""
        handle, self._handle = self._handle, None
        if handle is None:
            return
        super().close()
        _inner_layers.pop(id(self), None)
        client, self._client = self._client, None
        if self._generation != _connection.generation and (self._is_collected or not self._last_writes):
            return  # the file is the parent's
        if not (self._flags & lib.NFSC_WRITE or self._has_locked):
            return
        if self._is_collected:
            _unfinished.finish(lambda: self._finish(handle), client, COLLECTION_PATIENCE)
        elif sys.exc_info()[0] is not KeyboardInterrupt:
            run(lambda: self._finish(handle))
        elif not _unfinished.finish(lambda: self._finish(handle), client, GRACE):
            raise KeyboardInterrupt


def _warn_unclosed(source: object) -> None:
    try:
        warnings.warn(f"unclosed file {source!r}", ResourceWarning, stacklevel=3, source=source)
    except ResourceWarning as warning:  # warnings are errors, but the file must still be flushed
        print(f"ResourceWarning: {warning}", file=sys.stderr)


class _Writing:
    """Makes flush mean what it does for a local file: others can read the bytes."""

    raw: Any

    def flush(self) -> None:
        super().flush()  # type: ignore[misc]
        self.raw.send()

    def close(self) -> None:
        self.raw.begin_closing()
        super().close()  # type: ignore[misc]


class BufferedWriter(_Writing, io.BufferedWriter):  # type: ignore[misc]
    pass


class BufferedRandom(_Writing, io.BufferedRandom):  # type: ignore[misc]
    pass


class TextIOWrapper(io.TextIOWrapper):
    def close(self) -> None:
        _raw_of(self).begin_closing()
        super().close()


def _check_mode(mode: str, buffering: int, text_settings: dict[str, str | None]) -> None:
    letters = set(mode)
    if letters - set("rwxabt+") or len(letters) < len(mode):
        raise ValueError(f"invalid mode: {mode!r}")
    if len(letters & set("rwxa")) != 1:
        raise ValueError("must have exactly one of create/read/write/append mode")
    if {"b", "t"} <= letters:
        raise ValueError("can't have text and binary mode at once")
    if "b" not in letters:
        if buffering == 0:
            raise ValueError("can't have unbuffered text I/O")
        # A bad encoding must show before the file is truncated.
        io.TextIOWrapper(io.BytesIO(), **text_settings)  # type: ignore[arg-type]
    for key, value in text_settings.items():
        if "b" in letters and value is not None:
            raise ValueError(f"binary mode doesn't take the argument {key}")


def layer(raw: RawFile, client: Any, mode: str, buffering: int = -1, **text_settings: str | None) -> IO[Any]:
    """Puts the buffer, and the text layer, on a raw file."""
    file: Any = raw
    if buffering != 0:
        kind = io.BufferedReader if not raw.writable() else BufferedRandom if raw.readable() else BufferedWriter
        _inner_layers[id(raw)] = file
        file = kind(raw, buffering if buffering > 1 else BUFFER_SIZE)
    if "b" not in mode:
        _inner_layers[id(raw)] = file
        file = TextIOWrapper(file, line_buffering=buffering == 1, **text_settings)  # type: ignore[arg-type]
        file.mode = mode
    if raw.writable():
        _unfinished.open_files[file] = client, _sync_if_open
    return cast(IO[Any], file)


def open_file(client: Any, path: AnyPath, name: AnyPath, mode: str, buffering: int = -1,
              **text_settings: str | None) -> IO[Any]:
    _check_mode(mode, buffering, text_settings)
    flags = next(FLAGS_OF_MODE[letter] for letter in mode if letter in FLAGS_OF_MODE)
    flags |= lib.NFSC_READ | lib.NFSC_WRITE if "+" in mode else 0
    permissions = 0o666 & ~umask() if flags & lib.NFSC_CREATE else 0
    handle = run(lambda: open_handle(client, path, flags, permissions, name))
    return layer(RawFile(client, handle, flags, name), client, mode, buffering, **text_settings)


def _raw_of(file: Any) -> RawFile:
    file = getattr(file, "buffer", file)
    file = getattr(file, "raw", file)
    if not isinstance(file, RawFile):
        raise TypeError("it is not a file that nfsclient has opened")
    return file


def fsync(file: IO[Any]) -> None:
    """Flushes an open file, and waits until all that was written is on the server's stable storage."""
    raw = _raw_of(file)
    file.flush()
    raw.sync()


def _sync_if_open(file: IO[Any]) -> None:
    if not file.closed:
        fsync(file)


def lockf(file: IO[Any], cmd: int, len: int = 0, start: int = 0) -> None:
    """As fcntl.lockf, with the server's locks, which need NFSv4. A lock belongs to the open file.

    It first flushes the file, and afterwards reads what the last holder has written.
    """
    kinds = {fcntl.LOCK_UN: lib.NFSC_UNLOCKED, fcntl.LOCK_SH: lib.NFSC_LOCK_SHARED,
             fcntl.LOCK_EX: lib.NFSC_LOCK_EXCLUSIVE}
    raw = _raw_of(file)
    if cmd & ~fcntl.LOCK_NB not in kinds or len < 0 or start < 0:
        raise ValueError("unrecognized lockf argument")
    file.flush()
    raw.lock(kinds[cmd & ~fcntl.LOCK_NB] | (0 if cmd & fcntl.LOCK_NB else lib.NFSC_LOCK_WAIT), len, start)
    if file.readable() and cmd & ~fcntl.LOCK_NB != fcntl.LOCK_UN:
        position = file.tell()
        file.seek(0, os.SEEK_END)  # drops what is buffered
        file.seek(position)
