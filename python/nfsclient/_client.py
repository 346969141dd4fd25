"""A server's files, by the names that the os module has for local ones."""
from __future__ import annotations

import errno
import fcntl
import math
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, AnyStr, BinaryIO, TextIO, cast, overload

from ._connection import Connection, Option, option_text
from ._entries import Entries, new_walk, open_listing, read_batches, stat_path
from ._file import RawFile, layer, lockf, open_file, open_handle, umask
from ._library import AnyPath, call, encode, exception_for, ffi, lib, owned, take_bytes
from ._waiting import blocking, run

if TYPE_CHECKING:
    from _typeshed import OpenBinaryMode, OpenTextMode


def _like(model: AnyStr, name: bytes) -> AnyStr:
    return name if isinstance(model, bytes) else os.fsdecode(name)


def _flags(follow_symlinks: bool) -> int:
    return 0 if follow_symlinks else int(lib.NFSC_NOFOLLOW)


def _name(path: AnyPath) -> bytes:
    """To the library an empty path is the location itself, which a slip should not remove or change."""
    encoded = encode(path)
    if not encoded:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    return encoded


class Client:
    """A location on an NFS server: nfs://HOST/PATH or HOST:/PATH.

    The keywords are the connection options of nfsclient(7), and beat those in the URL; None leaves one out. A path
    is relative to the location or, with a leading slash, to the server's root. The client connects at its first use,
    and again after a fork or pickling. Threads may share it.
    """

    def __init__(self, location: str | bytes, **options: Option) -> None:
        self._location = location
        self._connection = Connection(encode(location), {key: option_text(value) for key, value in options.items()
                                                         if value is not None})

    def __repr__(self) -> str:
        return f"<nfsclient.Client {self._location!r}>"

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnects, once the files and listings that are still open have ended."""
        self._connection.close()

    @property
    def _client(self) -> Any:
        return self._connection.client

    @blocking
    def _call(self, function: Callable[..., Any], path: AnyPath, flags: int, *arguments: Any) -> Any:
        return call(function, self._client, ffi.NULL, _name(path), flags, *arguments, name=path)

    @overload
    def open(self, path: AnyPath, mode: OpenTextMode = "r", buffering: int = -1, encoding: str | None = None,
             errors: str | None = None, newline: str | None = None) -> TextIO: ...

    @overload
    def open(self, path: AnyPath, mode: OpenBinaryMode, buffering: int = -1) -> BinaryIO: ...

    @overload
    def open(self, path: AnyPath, mode: str, buffering: int = -1, encoding: str | None = None,
             errors: str | None = None, newline: str | None = None) -> IO[Any]: ...

    def open(self, path: AnyPath, mode: str = "r", buffering: int = -1, encoding: str | None = None,
             errors: str | None = None, newline: str | None = None) -> IO[Any]:
        """As the built-in open. The file's close raises unless all that was written is on stable storage."""
        return open_file(self._client, _name(path), path, mode, buffering, encoding=encoding, errors=errors,
                         newline=newline)

    @blocking
    def stat(self, path: AnyPath = ".", *, follow_symlinks: bool = True) -> os.stat_result:
        """As os.stat. It always asks the server."""
        _name(path)
        return stat_path(self._client, path, follow_symlinks)

    def lstat(self, path: AnyPath) -> os.stat_result:
        """As os.lstat."""
        return self.stat(path, follow_symlinks=False)

    def listdir(self, path: AnyStr | os.PathLike[AnyStr] = ".") -> list[AnyStr]:  # type: ignore[assignment]
        """As os.listdir."""
        top = os.fspath(path)
        listing = open_listing(self._client, _name(top), new_walk(lib.NFSC_WALK_NAMES_ONLY), top)
        return [_like(top, name) for batch in read_batches(listing, top, None)
                for name in batch.paths.split(b"\0")[:-1]]

    def scandir(self, path: AnyStr | os.PathLike[AnyStr] = ".") -> Entries[AnyStr]:  # type: ignore[assignment]
        """As os.scandir."""
        _name(path)
        return Entries(self._client, os.fspath(path), new_walk(0), None)

    def walk(self, top: AnyStr | os.PathLike[AnyStr] = "", *,  # type: ignore[assignment]
             include: Iterable[AnyPath] = (), exclude: Iterable[AnyPath] = (), max_depth: int | None = None,
             sort: bool = False, follow_symlinks: bool = False,
             onerror: Callable[[OSError], object] | None = None) -> Entries[AnyStr]:
        """Gives a DirEntry for everything below `top`, and lists many directories at once.

        `include` and `exclude` are globs as in .gitignore. Entries come as they arrive or, with `sort`, depth first
        by name. One that cannot be examined or listed raises, unless `onerror` takes the exception.
        """
        flags = (lib.NFSC_WALK_RECURSIVE | (lib.NFSC_WALK_SORTED if sort else 0) |
                 (lib.NFSC_WALK_FOLLOW if follow_symlinks else 0))
        return Entries(self._client, os.fspath(top), new_walk(flags, include, exclude, max_depth), onerror)

    @blocking
    def glob(self, pattern: AnyStr | os.PathLike[AnyStr]) -> list[AnyStr]:
        """The paths that match *, ? and [...] as in a shell, sorted. A directory that cannot be searched raises."""
        text = os.fspath(pattern)
        try:
            matches = owned(lib.nfsc_matches_free, lib.nfsc_glob, self._client, ffi.NULL, _name(text), 0, name=text)
        except FileNotFoundError:
            if not os.path.isabs(text):
                self.stat()  # a location that does not exist is more than no match
            return []
        paths: list[AnyStr] = []
        while match := lib.nfsc_matches_get(matches, len(paths)):
            paths.append(_like(text, ffi.string(match.path)))
            if match.error:
                raise exception_for(match.error, paths[-1])
        return paths

    def mkdir(self, path: AnyPath, mode: int = 0o777) -> None:
        """As os.mkdir."""
        self._call(lib.nfsc_mkdir, path, 0, mode & ~umask())

    def makedirs(self, path: AnyPath, mode: int = 0o777, exist_ok: bool = False) -> None:
        """As os.makedirs, but the parents get `mode` too."""
        if not exist_ok:
            with suppress(FileNotFoundError):
                return self.mkdir(path, mode)
        self._call(lib.nfsc_mkdir, path, lib.NFSC_PARENTS, mode & ~umask())

    def remove(self, path: AnyPath) -> None:
        """As os.remove."""
        self._call(lib.nfsc_unlink, path, 0)

    unlink = remove

    def rmdir(self, path: AnyPath) -> None:
        """As os.rmdir."""
        self._call(lib.nfsc_rmdir, path, 0)

    @blocking
    def _call_on_two(self, function: Callable[..., Any], src: AnyPath, dst: AnyPath) -> None:
        call(function, self._client, ffi.NULL, _name(src), ffi.NULL, _name(dst), 0, name=src, other_name=dst)

    def rename(self, src: AnyPath, dst: AnyPath) -> None:
        """As os.rename: it replaces `dst` atomically."""
        self._call_on_two(lib.nfsc_rename, src, dst)

    replace = rename

    def link(self, src: AnyPath, dst: AnyPath) -> None:
        """As os.link. A symlink is not followed."""
        self._call_on_two(lib.nfsc_link, src, dst)

    def symlink(self, src: AnyPath, dst: AnyPath) -> None:
        """As os.symlink."""
        self._call(lib.nfsc_symlink, dst, 0, encode(src))

    def readlink(self, path: AnyStr | os.PathLike[AnyStr]) -> AnyStr:
        """As os.readlink."""
        return _like(os.fspath(path), take_bytes(self._call(lib.nfsc_readlink, path, 0)))

    def _change(self, path: AnyPath, follow_symlinks: bool, **fields: Any) -> None:
        self._call(lib.nfsc_setattr, path, _flags(follow_symlinks), ffi.new("nfsc_change *", fields))

    def chmod(self, path: AnyPath, mode: int, *, follow_symlinks: bool = True) -> None:
        """As os.chmod. It raises if the server accepts the mode and does not keep it."""
        self._change(path, follow_symlinks, set=lib.NFSC_SET_MODE, mode=mode & 0o7777)

    def chown(self, path: AnyPath, uid: int, gid: int, *, follow_symlinks: bool = True) -> None:
        """As os.chown: -1 leaves an id as it is."""
        self._change(path, follow_symlinks, uid=0 if uid == -1 else uid, gid=0 if gid == -1 else gid,
                     set=(0 if uid == -1 else lib.NFSC_SET_UID) | (0 if gid == -1 else lib.NFSC_SET_GID))

    def utime(self, path: AnyPath, times: tuple[float, float] | None = None, *, ns: tuple[int, int] | None = None,
              follow_symlinks: bool = True) -> None:
        """As os.utime. With no times, it takes the server's clock."""
        if times is not None and ns is not None:
            raise ValueError("utime: you may specify either 'times' or 'ns' but not both")
        if times is not None:
            atime, mtime = ((math.floor(time), min(int(time % 1 * 1e9), 10**9 - 1)) for time in times)
        elif ns is not None:
            atime, mtime = (divmod(time, 10**9) for time in ns)
        else:
            return self._change(path, follow_symlinks, set=lib.NFSC_SET_ATIME_NOW | lib.NFSC_SET_MTIME_NOW)
        self._change(path, follow_symlinks, set=lib.NFSC_SET_ATIME | lib.NFSC_SET_MTIME, atime=atime, mtime=mtime)

    @contextmanager
    def lock(self, path: AnyPath, *, shared: bool = False, wait: bool = True) -> Iterator[BinaryIO]:
        """Holds the server's lock on a whole file, which needs NFSv4, and gives the open file.

        For an exclusive lock, the file is open for update, and made if it is missing. Without `wait`, another's lock
        raises BlockingIOError. If the lock is lost, the end of the block raises.
        """
        flags = lib.NFSC_READ | (0 if shared else lib.NFSC_WRITE | lib.NFSC_CREATE)
        client = self._client
        raw = RawFile(client, run(lambda: open_handle(client, _name(path), flags, 0o666 & ~umask(), path)), flags, path)
        with layer(raw, client, "b") as file:
            lockf(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
            yield cast(BinaryIO, file)
            raw.check_locks()


@overload
def open(location: str | bytes, mode: OpenTextMode = "r", buffering: int = -1, encoding: str | None = None,
         errors: str | None = None, newline: str | None = None, **options: Option) -> TextIO: ...


@overload
def open(location: str | bytes, mode: OpenBinaryMode, buffering: int = -1, encoding: None = None,
         errors: None = None, newline: None = None, **options: Option) -> BinaryIO: ...


@overload
def open(location: str | bytes, mode: str, buffering: int = -1, encoding: str | None = None,
         errors: str | None = None, newline: str | None = None, **options: Option) -> IO[Any]: ...


def open(location: str | bytes, mode: str = "r", buffering: int = -1, encoding: str | None = None,
         errors: str | None = None, newline: str | None = None, **options: Option) -> IO[Any]:
    """As the built-in open, for a location such as nfs://HOST/PATH; the keywords are connection options.

    The file's close raises unless all that was written is on stable storage. Each call connects anew, so open many
    files through one Client.
    """
    return open_file(Client(location, **options)._client, b"", location, mode, buffering, encoding=encoding,
                     errors=errors, newline=newline)
