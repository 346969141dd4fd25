"""Attributes and listings."""
from __future__ import annotations

import os
import stat
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, AnyStr, Generic, NamedTuple

from ._library import AnyPath, call, encode, exception_for, ffi, lib, owned
from ._waiting import blocking, run

# The fields of an nfsc_attrs, up to its times.
ATTRS = struct.Struct("=7I4x4Q6q")
ATTRS_SIZE: int = ffi.sizeof("nfsc_attrs")
FILE, DIRECTORY, SYMLINK = lib.NFSC_TYPE_FILE, lib.NFSC_TYPE_DIRECTORY, lib.NFSC_TYPE_SYMLINK
MODE_OF_TYPE = {FILE: stat.S_IFREG, DIRECTORY: stat.S_IFDIR, SYMLINK: stat.S_IFLNK,
                lib.NFSC_TYPE_BLOCK: stat.S_IFBLK, lib.NFSC_TYPE_CHAR: stat.S_IFCHR,
                lib.NFSC_TYPE_SOCKET: stat.S_IFSOCK, lib.NFSC_TYPE_FIFO: stat.S_IFIFO}


def stat_result(attrs: bytes, index: int = 0) -> os.stat_result:
    kind, mode, nlink, uid, gid, major, minor, size, used, fsid, fileid, *times = ATTRS.unpack_from(
        attrs, index * ATTRS_SIZE)
    extra: dict[str, float] = {"st_blksize": 1 << 20, "st_blocks": -(-used // 512)}
    extra["st_rdev"] = os.makedev(major, minor) if max(major, minor) < 1 << 31 else 0
    for name, seconds, nanoseconds in zip(("st_atime", "st_mtime", "st_ctime"), times[::2], times[1::2]):
        extra[name] = seconds + nanoseconds * 1e-9
        extra[f"{name}_ns"] = seconds * 10**9 + nanoseconds
    fields = MODE_OF_TYPE[kind] | mode, fileid, fsid, nlink, uid, gid, size, *times[::2]
    return os.stat_result(fields, extra)


def stat_of(attrs: Any) -> os.stat_result:
    """For a pointer to an nfsc_attrs."""
    return stat_result(ffi.buffer(attrs)[:])


def stat_path(client: Any, path: AnyPath, follow_symlinks: bool = True) -> os.stat_result:
    attrs = ffi.new("nfsc_attrs *")
    call(lib.nfsc_stat, client, ffi.NULL, encode(path), 0 if follow_symlinks else lib.NFSC_NOFOLLOW, attrs, name=path)
    return stat_of(attrs)


class DirEntry(Generic[AnyStr]):
    """As os.DirEntry, with attributes that came with the listing.

    It is not path-like, so that no local function takes it for a local path; pass on `path`.
    """

    __slots__ = "path", "_client", "_type", "_attrs", "_index"

    def __init__(self, client: Any, path: AnyStr, kind: int, attrs: bytes, index: int) -> None:
        self.path: AnyStr = path
        self._client, self._type, self._attrs, self._index = client, kind, attrs, index

    def __repr__(self) -> str:
        return f"<DirEntry {self.path!r}>"

    @property
    def name(self) -> AnyStr:
        """The last part of `path`."""
        return os.path.basename(self.path)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        """Asks the server only in order to follow a symlink."""
        if follow_symlinks and self._type == SYMLINK:
            return blocking(stat_path)(self._client, self.path)
        return stat_result(self._attrs, self._index)

    def _is(self, kind: int, follow_symlinks: bool) -> bool:
        if not follow_symlinks or self._type != SYMLINK:
            return self._type == kind
        try:
            return stat.S_IFMT(self.stat().st_mode) == MODE_OF_TYPE[kind]
        except (FileNotFoundError, NotADirectoryError):
            return False

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        """Whether it is a directory, or a symlink to one."""
        return self._is(DIRECTORY, follow_symlinks)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        """Whether it is a regular file, or a symlink to one."""
        return self._is(FILE, follow_symlinks)

    def is_symlink(self) -> bool:
        """Whether it is a symlink, even a broken one."""
        return bool(self._type == SYMLINK)

    def inode(self) -> int:
        """The server's fileid."""
        return self.stat(follow_symlinks=False).st_ino


class Batch(NamedTuple):
    """Many entries, in a form that costs little for those that are not looked at."""

    paths: bytes  # below the listed directory, each with a NUL after it
    types: bytes
    attrs: bytes

    def names(self) -> list[str]:
        return os.fsdecode(self.paths).split("\0")[:-1]


def new_walk(flags: int, include: Iterable[AnyPath] = (), exclude: Iterable[AnyPath] = (),
             max_depth: int | None = None) -> Any:
    walk = owned(lib.nfsc_walk_free, lib.nfsc_walk_new, flags)
    try:
        for add, patterns in (lib.nfsc_walk_include, include), (lib.nfsc_walk_exclude, exclude):
            for pattern in [patterns] if isinstance(patterns, (str, bytes)) else patterns:
                call(add, walk, encode(pattern))
    except OSError as error:
        raise ValueError(error.strerror) from None
    if max_depth is not None:
        if max_depth < 1:
            raise ValueError("the depth must be at least 1")
        call(lib.nfsc_walk_max_depth, walk, min(max_depth, 2**32 - 1))
    return walk


def open_listing(client: Any, path: AnyPath, walk: Any, name: AnyPath) -> Any:
    return run(lambda: owned(lib.nfsc_closedir, lib.nfsc_opendir, client, ffi.NULL, encode(path), 0, walk, name=name))


def joined(top: AnyStr, below: bytes) -> AnyStr:
    return os.path.join(top, below if isinstance(top, bytes) else os.fsdecode(below))


def read_batches(listing: Any, top: AnyStr, onerror: Callable[[OSError], object] | None) -> Iterator[Batch]:
    """Without `onerror`, an entry that cannot be examined or listed raises."""
    batch = ffi.new_allocator(should_clear_after_alloc=False)("glue_batch *")
    has_more = True
    while has_more:
        has_more = run(lambda: bool(call(lib.glue_read_batch, listing, batch, name=top)))
        yield Batch(ffi.buffer(batch.paths, batch.paths_size)[:], ffi.buffer(batch.types, batch.count)[:],
                    ffi.buffer(batch.attrs, batch.count * ATTRS_SIZE)[:])
        if batch.failed:
            failure = exception_for(batch.failed.error, joined(top, ffi.string(batch.failed.path)))
            if not onerror:
                raise failure
            onerror(failure)


class Entries(Iterator[DirEntry[AnyStr]]):
    """The iterator of scandir and walk. As os.scandir's, it is a context manager too."""

    def __init__(self, client: Any, top: AnyStr, walk: Any, onerror: Callable[[OSError], object] | None) -> None:
        self._entries: Iterator[DirEntry[AnyStr]] = self._read(
            client, top, read_batches(open_listing(client, top, walk, top), top, onerror))

    @staticmethod
    def _read(client: Any, top: AnyStr, batches: Iterator[Batch]) -> Iterator[DirEntry[AnyStr]]:
        prefix = joined(top, b"")
        for batch in batches:
            names: Any = batch.paths.split(b"\0") if isinstance(top, bytes) else batch.names()
            for index, (name, kind) in enumerate(zip(names, batch.types)):
                yield DirEntry(client, prefix + name, kind, batch.attrs, index)

    def __next__(self) -> DirEntry[AnyStr]:
        return next(self._entries)

    def __enter__(self) -> Entries[AnyStr]:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the listing."""
        self._entries = iter(())
