"""NFS in fsspec, under the protocols "nfs" and "nfsclient"."""
from __future__ import annotations

import datetime
import errno
import os
import posixpath
import re
import shutil
import stat
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, Optional
from urllib.parse import quote, unquote

from fsspec.callbacks import Callback, NoOpCallback
from fsspec.spec import AbstractFileSystem
from fsspec.utils import isfilelike, stringify_path

from . import _transfer
from ._client import Client
from ._entries import ATTRS, ATTRS_SIZE, DIRECTORY, MODE_OF_TYPE, SYMLINK, new_walk, open_listing, read_batches
from ._file import RawFile, layer, umask
from ._library import call, ffi, lib
from ._local import LocalDrafts
from ._waiting import blocking, for_each, run

Info = dict[str, Any]
OnError = Optional[Callable[[OSError], object]]

URL = re.compile(r"(?i)nfs(?:client)?://([^/?]*)([^?]*)\??(.*)", re.DOTALL)
FSSPEC_OPTIONS = "use_listings_cache", "listings_expiry_time", "max_paths", "skip_instance_cache"
# The unfinished files of this module and of nfscp.
PARTIAL = re.compile(r"(?:^|/)\.nfscp-[0-9a-f]{16}(?:-[0-9a-f]+|\.part|\.state)?$")
ABSENT = FileNotFoundError, NotADirectoryError
TYPE_NAMES = {stat.S_IFREG: "file", stat.S_IFDIR: "directory"}


def _decode(text: str) -> str:
    return unquote(text, errors="surrogateescape")


def _info(name: str, mode: int, size: int, mtime: float, uid: int, gid: int, ino: int, nlink: int) -> Info:
    return {"name": name, "size": size, "type": TYPE_NAMES.get(mode & 0o170000, "other"), "islink": False,
            "mode": mode, "mtime": mtime, "uid": uid, "gid": gid, "ino": ino, "nlink": nlink}


def _info_of_stat(name: str, s: os.stat_result) -> Info:
    return _info(name, s.st_mode, s.st_size, s.st_mtime, s.st_uid, s.st_gid, s.st_ino, s.st_nlink)


def _info_of_entry(name: str, attrs: bytes, index: int) -> Info:
    kind, mode, nlink, uid, gid, _, _, size, _, _, ino, _, _, seconds, nanoseconds, _, _ = ATTRS.unpack_from(
        attrs, index * ATTRS_SIZE)
    return _info(name, MODE_OF_TYPE[kind] | mode, size, seconds + nanoseconds * 1e-9, uid, gid, ino, nlink)


def _handler(on_error: str | Callable[[OSError], object]) -> OnError:
    return on_error if callable(on_error) else None if on_error == "raise" else lambda error: None


class _Plan(threading.local):
    """While fsspec works out what an operation on many paths means: what it has listed, and the pairs of paths."""

    infos: dict[str, Info] | None = None
    pairs: dict[str, str] | None = None  # the source of each destination


class NFSFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """One NFS server. Paths are the server's, and the other keywords are the connection options of nfsclient(7)."""

    protocol = "nfs", "nfsclient"
    root_marker = "/"

    def __init__(self, host: str = "", port: int | None = None, **options: Any) -> None:
        super().__init__(**{key: options.pop(key) for key in FSSPEC_OPTIONS if key in options})
        if not host:
            raise ValueError("the server is missing: write nfs://HOST/PATH, or give the option host")
        authority = f"[{host}]" if ":" in host and "[" not in host else host
        self._authority = f"{authority}:{port}" if port else authority
        self._nfs = Client(f"nfs://{self._authority}/", **options)
        self._plan = _Plan()

    # ---- Paths ----

    @classmethod
    def _strip_protocol(cls, path: Any) -> Any:
        if isinstance(path, list):
            return [cls._strip_protocol(each) for each in path]
        text = os.fsdecode(stringify_path(path))
        if url := URL.fullmatch(text):
            text = _decode(url[2])
        return "/" + re.sub("//+", "/", text).strip("/")

    @staticmethod
    def _get_kwargs_from_urls(path: str) -> dict[str, Any]:
        if not (url := URL.fullmatch(path)):
            return {}
        items = (item.partition("=") for item in url[3].split("&") if item)
        options: dict[str, Any] = {_decode(key): _decode(value) if has_value else True
                                   for key, has_value, value in items}
        if port := re.search(r":(\d+)$", url[1]):
            options["port"] = int(port[1])
        if host := url[1][:port.start() if port else None]:
            options["host"] = host
        return options

    def unstrip_protocol(self, name: str) -> str:
        """A URL for the path. It has the host and port, but no other option."""
        if URL.fullmatch(name):
            return name
        return f"nfs://{self._authority}{quote(os.fsencode(self._strip_protocol(name)), safe='/=')}"

    # ---- Attributes ----

    @blocking
    def _examine(self, path: str) -> Info:
        info = _info_of_stat(path, self._nfs.lstat(path))
        return self._follow(info) if stat.S_ISLNK(info["mode"]) else info

    def _follow(self, link: Info) -> Info:
        """A symlink that leads nowhere has the type "other"."""
        try:
            info = _info_of_stat(link["name"], self._nfs.stat(link["name"]))
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.EACCES):
                raise
            info = link
        return {**info, "islink": True, "destination": self._nfs.readlink(link["name"])}

    def info(self, path: Any, **kwargs: Any) -> Info:
        """The name, size, type, mode, mtime, uid, gid, ino and nlink; of its target, if "islink" is true."""
        path = self._strip_protocol(path)
        if self._plan.infos is None:
            return self._examine(path)
        if path not in self._plan.infos:
            self._plan.infos[path] = self._examine(path)
        return self._plan.infos[path]

    def _type(self, path: Any) -> str | None:
        """Unlike fsspec's own tests of a path, this does not take an outage or a refusal for absence."""
        try:
            return str(self.info(path)["type"])
        except ABSENT:
            return None

    def exists(self, path: Any, **kwargs: Any) -> bool:
        return self._type(path) is not None

    def isdir(self, path: Any) -> bool:
        return self._type(path) == "directory"

    def isfile(self, path: Any) -> bool:
        return self._type(path) == "file"

    def modified(self, path: Any) -> datetime.datetime:
        return datetime.datetime.fromtimestamp(self.info(path)["mtime"], datetime.timezone.utc)

    def chmod(self, path: Any, mode: int) -> None:
        self._nfs.chmod(self._strip_protocol(path), mode)

    # ---- Listing ----

    def _list(self, top: str, maxdepth: int | None, detail: bool, onerror: OnError = None, withdirs: bool = True,
              exclude: Iterable[str] = ()) -> dict[str, Info]:
        """All below a directory, by one parallel walk. Without `detail` the values mean nothing."""
        listing = open_listing(self._nfs._client, top, new_walk(lib.NFSC_WALK_RECURSIVE, (), exclude, maxdepth), top)
        prefix, found, links = top.rstrip("/") + "/", {}, []
        for batch in read_batches(listing, top, onerror):
            names = [prefix + name for name in batch.names()]
            chosen = [index for index, kind in enumerate(batch.types) if withdirs or kind != DIRECTORY]
            if b".nfscp-" in batch.paths:
                chosen = [index for index in chosen if not PARTIAL.search(names[index])]
            if detail:
                found.update({names[index]: _info_of_entry(names[index], batch.attrs, index) for index in chosen})
                links += [found[names[index]] for index in chosen if batch.types[index] == SYMLINK]
            else:
                found.update(dict.fromkeys([names[index] for index in chosen], {}))
        found.update((info["name"], info) for info in for_each(self._follow, links))
        return found

    def _list_tree(self, top: str, maxdepth: int | None, detail: bool, onerror: OnError, withdirs: bool = True,
                   exclude: Iterable[str] = ()) -> dict[str, Info]:
        """A symlink to a directory is not entered, so it must not pass for an empty one."""
        found = self._list(top, maxdepth, detail, onerror, withdirs, exclude)
        for info in found.values() if detail else ():
            if info["islink"] and info["type"] == "directory":
                info["type"] = "other"
        return found

    def ls(self, path: Any, detail: bool = True, **kwargs: Any) -> list[Any]:
        path = self._strip_protocol(path)
        try:
            found = self._list(path, 1, detail)
        except NotADirectoryError:
            found = {path: self.info(path)}
        return [found[name] for name in sorted(found)] if detail else sorted(found)

    def find(self, path: Any, maxdepth: int | None = None, withdirs: bool = False, detail: bool = False,
             on_error: str | Callable[[OSError], object] = "raise", **kwargs: Any) -> Any:
        """A directory that cannot be listed raises, unless `on_error` is "omit" or a function."""
        path = self._strip_protocol(path)
        if (kind := self._type(path)) is None:
            return {} if detail else []
        found, needs_detail = {}, detail or self._plan.infos is not None
        if kind == "directory":
            found = self._list_tree(path, maxdepth, needs_detail, _handler(on_error), withdirs)
        if withdirs or kind != "directory":
            found[path] = self.info(path)
        if self._plan.infos is not None:
            self._plan.infos.update(found)
        return {name: found[name] for name in sorted(found)} if detail else sorted(found)

    def du(self, path: Any, total: bool = True, maxdepth: int | None = None, withdirs: bool = False,
           **kwargs: Any) -> Any:
        found = self.find(path, maxdepth, withdirs, detail=True, **kwargs)
        sizes = {name: info["size"] for name, info in found.items()}
        return sum(sizes.values()) if total else sizes

    def walk(self, path: Any, maxdepth: int | None = None, topdown: bool = True,
             on_error: str | Callable[[OSError], object] = "raise", detail: bool = False,
             **kwargs: Any) -> Iterator[tuple[str, Any, Any]]:
        """Gives the top directory at once. All that is not pruned there is then fetched by one parallel walk."""
        top, onerror = self._strip_protocol(path), _handler(on_error)
        held: dict[str, dict[str, Info]] = defaultdict(dict)

        def fetch(depth: int | None, exclude: Iterable[str] = ()) -> None:
            for name, info in sorted(self._list_tree(top, depth, True, onerror, exclude=exclude).items()):
                directory, own_name = posixpath.split(name)
                held[directory][own_name] = info

        def visit(directory: str, depth: int) -> Iterator[tuple[str, Any, Any]]:
            entries = held.pop(directory, {})
            below = {name: info for name, info in entries.items() if info["type"] == "directory"}
            files = {name: info for name, info in entries.items() if name not in below}
            listed = (directory, dict(below), files) if detail else (directory, list(below), list(files))
            if topdown:
                yield listed
            if depth != maxdepth and listed[1]:
                if depth == 1:
                    fetch(maxdepth, ["/" + re.sub(r"([ *?[\\])", r"\\\1", name) for name in {*below} - {*listed[1]}])
                for name in list(listed[1]):
                    yield from visit(posixpath.join(directory, name), depth + 1)
            if not topdown:
                yield listed

        if maxdepth is not None and maxdepth < 1:
            raise ValueError("maxdepth must be at least 1")
        if (kind := self._type(top)) == "directory":
            fetch(1)
            yield from visit(top, 1)
        elif kind:
            yield (top, {}, {"": self.info(top)}) if detail else (top, [], [""])

    # ---- Directories and names ----

    def mkdir(self, path: Any, create_parents: bool = True, **kwargs: Any) -> None:
        path = self._strip_protocol(path)
        self._nfs.makedirs(path) if create_parents else self._nfs.mkdir(path)

    def makedirs(self, path: Any, exist_ok: bool = False) -> None:
        self._nfs.makedirs(self._strip_protocol(path), exist_ok=exist_ok)

    def rmdir(self, path: Any) -> None:
        self._nfs.rmdir(self._strip_protocol(path))

    def rm_file(self, path: Any) -> None:
        self._nfs.remove(self._strip_protocol(path))

    def _by_depth(self, function: Callable[[str], object], paths: Iterable[str], deepest_first: bool) -> None:
        levels = defaultdict(list)
        for path in paths:
            levels[path.count("/")].append(path)
        for depth in sorted(levels, reverse=deepest_first):
            for_each(function, levels[depth])

    def rm(self, path: Any, recursive: bool = False, maxdepth: int | None = None) -> None:
        """Symlinks are removed and never followed. A tree that holds another file system is refused."""
        paths = self.expand_path(path)
        files: dict[str, bool] = {}  # whether each is a directory
        for top, found in zip(paths, for_each(self._nfs.lstat, paths)):
            files[top] = stat.S_ISDIR(found.st_mode)
            if files[top] and not recursive:
                raise IsADirectoryError(errno.EISDIR, "cannot remove a directory without recursive=True", top)
            for entry in self._nfs.walk(top, max_depth=maxdepth) if files[top] else ():
                files[entry.path] = entry.is_dir(follow_symlinks=False)
                if files[entry.path] and entry.stat().st_dev != found.st_dev:
                    raise OSError(errno.EXDEV, "cannot remove: it is another file system", entry.path)
        for_each(self._nfs.remove, [name for name, is_directory in files.items() if not is_directory])
        self._by_depth(self._nfs.rmdir, [name for name, is_directory in files.items() if is_directory], True)

    def touch(self, path: Any, truncate: bool = True, **kwargs: Any) -> None:
        path = self._strip_protocol(path)
        self.open(path, "wb" if truncate else "ab").close()
        if not truncate:
            self._nfs.utime(path)

    # ---- Open files ----

    def _open(self, path: str, mode: str = "rb", block_size: int | None = None, autocommit: bool = True,
              **kwargs: Any) -> IO[bytes]:
        """The library reads ahead, so fsspec's caches and block sizes do not apply."""
        file: Any
        if "r" in mode:
            file = self._nfs.open(path, mode)
        elif autocommit:
            file = _transfer.with_parents(self._nfs, path, lambda: self._nfs.open(path, mode))
        elif "a" in mode or "+" in mode:
            raise ValueError(f"a transaction writes whole files, so the mode cannot be {mode!r}")
        else:
            file = self._open_draft(path, "x" in mode)
        file.fs, file.path, file.size = self, path, file.raw.stat().st_size
        return file  # type: ignore[no-any-return]

    def _open_draft(self, path: str, exclusive: bool) -> Any:
        draft = run(lambda: _transfer.Draft(self._nfs, path, 0o666 & ~umask(), exclusive))
        file: Any = layer(RawFile(self._nfs._client, draft.handle, lib.NFSC_WRITE, path), self._nfs._client, "wb")

        def commit() -> None:
            file.close()
            if not file.raw.has_closed_whole:
                raise OSError(errno.EIO, "cannot commit: it was not written whole", path)
            run(draft.publish)

        def discard() -> None:
            with suppress(OSError):
                file.close()
            run(draft.discard)

        file.commit, file.discard = commit, discard
        return file

    # ---- Whole files ----

    def cat_file(self, path: Any, start: int | None = None, end: int | None = None, **kwargs: Any) -> bytes:
        """A file that changes while it is read raises OSError with ESTALE."""
        return blocking(_transfer.read_range)(self._nfs, self._strip_protocol(path), start, end)

    def _cat_many(self, ranges: list[tuple[Any, Any, Any]], on_error: str) -> list[Any]:
        def read(item: tuple[Any, Any, Any]) -> bytes | OSError:
            try:
                return self.cat_file(*item)
            except OSError as error:
                if on_error == "raise" or isinstance(error, (InterruptedError, TimeoutError)):
                    raise
                return error

        return for_each(read, ranges)

    def cat(self, path: Any, recursive: bool = False, on_error: str = "raise", **kwargs: Any) -> Any:
        with self._planning():
            paths = self.expand_path(path, recursive=recursive)
            is_single = not isinstance(path, list) and paths == [self._strip_protocol(path)]
            paths = [each for each in paths if not recursive or is_single or not self.isdir(each)]
        ranges = [(each, kwargs.get("start"), kwargs.get("end")) for each in paths]
        if is_single:
            return self.cat_file(*ranges[0])
        return {each: result for each, result in zip(paths, self._cat_many(ranges, on_error))
                if on_error == "return" or isinstance(result, bytes)}

    def cat_ranges(self, paths: list[Any], starts: Any, ends: Any, max_gap: int | None = None,
                   on_error: str = "return", **kwargs: Any) -> list[Any]:
        if not isinstance(paths, list):
            raise TypeError("paths must be a list")
        starts, ends = (each if isinstance(each, list) else [each] * len(paths) for each in (starts, ends))
        if not len(paths) == len(starts) == len(ends):
            raise ValueError("paths, starts and ends must have one length")
        return self._cat_many(list(zip(paths, starts, ends)), on_error)

    def pipe_file(self, path: Any, value: Any, mode: str = "overwrite", **kwargs: Any) -> None:
        """The file gets its name only when it is whole and on stable storage."""
        if self._intrans:
            with self.open(path, "xb" if mode == "create" else "wb") as file:
                file.write(value)
        else:
            self._publish_bytes(self._strip_protocol(path), value, mode == "create")

    @blocking
    def _publish_bytes(self, path: str, value: Any, exclusive: bool) -> None:
        memory = ffi.from_buffer(value)
        with _transfer.publishing(self._nfs, path, 0o666 & ~umask(), exclusive) as handle:
            call(lib.nfsc_pwrite, handle, memory, len(memory), 0, name=path)

    def pipe(self, path: Any, value: Any = None, **kwargs: Any) -> None:
        items = list(path.items()) if isinstance(path, dict) else [(path, value)]
        for_each(lambda item: self.pipe_file(*item, **kwargs), items)

    # ---- Copies. fsspec says which path goes where, and then many go at once. ----

    @contextmanager
    def _planning(self) -> Iterator[tuple[dict[str, str], dict[str, Info]]]:
        self._plan.pairs, self._plan.infos = {}, {}
        try:
            yield self._plan.pairs, self._plan.infos
        finally:
            self._plan.pairs = self._plan.infos = None

    def _make_plan(self, for_many: Callable[..., object], for_one: Callable[[Any, Any], object], sources: Any,
                   destinations: Any, **kwargs: Any) -> tuple[dict[str, str], dict[str, Info]]:
        """Older releases of fsspec would sort one of two lists."""
        with self._planning() as plan:
            if not (isinstance(sources, list) and isinstance(destinations, list)):
                for_many(sources, destinations, **kwargs)
            elif len(sources) != len(destinations):
                raise ValueError("the lists must have one length")
            else:
                for source, destination in zip(sources, destinations):
                    for_one(source, destination)
        return plan

    def _is_planned(self, source: Any, destination: Any) -> bool:
        if self._plan.pairs is not None:
            self._plan.pairs[os.fspath(destination)] = os.fspath(source)
        return self._plan.pairs is not None

    def _carry_out(self, pairs: dict[str, str], directories: dict[str, int], make: Callable[[str, int], object],
                   copy: Callable[[str, str], object], callback: Callback | None) -> None:
        """`directories` has the source's mode of each destination that is one. A copy is no more open than that."""
        lock = threading.Lock()

        def finish(destination: str) -> None:
            if destination in directories:
                make(destination, directories[destination] & 0o777 | 0o700)
            else:
                copy(pairs[destination], destination)
            if callback:
                with lock:
                    callback.relative_update(1)

        if callback:
            callback.set_size(len(pairs))
        self._by_depth(finish, directories, False)
        for_each(finish, [destination for destination in pairs if destination not in directories])

    def _remote_directories(self, pairs: dict[str, str], infos: dict[str, Info]) -> dict[str, int]:
        unknown = [source for source in pairs.values() if source not in infos]
        infos.update(zip(unknown, for_each(self._examine, unknown)))
        return {destination: infos[source]["mode"] for destination, source in pairs.items()
                if infos[source]["type"] == "directory"}

    def _make_remote(self, path: str, mode: int) -> None:
        self._nfs.makedirs(path, mode, exist_ok=True)

    def _get(self, pairs: dict[str, str], infos: dict[str, Info], callback: Callback | None = None,
             progress: _transfer.Progress = bool) -> None:
        mask = umask()
        with LocalDrafts(len(pairs)) as drafts:
            self._carry_out(pairs, self._remote_directories(pairs, infos),
                            lambda path, mode: os.makedirs(path, mode, exist_ok=True),
                            lambda path, local: _transfer.download(self._nfs, path, local, drafts, mask, progress),
                            callback)

    def get(self, rpath: Any, lpath: Any, recursive: bool = False, callback: Callback | None = None,
            **kwargs: Any) -> None:
        """Each local file gets its name only when it is whole and on the disk."""
        pairs, infos = self._make_plan(super().get, self.get_file, rpath, lpath, recursive=recursive, **kwargs)
        self._get(pairs, infos, callback)

    def get_file(self, rpath: Any, lpath: Any = None, callback: Callback = NoOpCallback(), outfile: Any = None,
                 **kwargs: Any) -> None:
        path = self._strip_protocol(rpath)
        if outfile is not None or isfilelike(lpath):
            super().get_file(path, lpath, callback=callback, outfile=outfile)
        elif not self._is_planned(path, os.path.abspath(lpath)):
            callback.set_size((info := self.info(path))["size"])
            self._get({os.path.abspath(lpath): path}, {path: info}, progress=callback.relative_update)

    def _put(self, pairs: dict[str, str], exclusive: bool, callback: Callback | None = None,
             progress: _transfer.Progress = bool) -> None:
        mask = umask()
        directories = {path: os.stat(local).st_mode for path, local in pairs.items() if os.path.isdir(local)}
        self._carry_out(pairs, directories, self._make_remote,
                        lambda local, path: self._upload(local, path, mask, progress, exclusive), callback)

    def _upload(self, local: str, path: str, mask: int, progress: _transfer.Progress, exclusive: bool) -> None:
        if not self._intrans:
            return _transfer.upload(self._nfs, local, path, mask, progress, exclusive)
        with open(local, "rb") as source, self.open(path, "xb" if exclusive else "wb") as target:
            shutil.copyfileobj(source, target)

    def put(self, lpath: Any, rpath: Any, recursive: bool = False, callback: Callback | None = None,
            mode: str = "overwrite", **kwargs: Any) -> None:
        """Each file gets its name only when it is whole and on stable storage."""
        pairs, _ = self._make_plan(super().put, self.put_file, lpath, rpath, recursive=recursive, **kwargs)
        self._put(pairs, mode == "create", callback)

    def put_file(self, lpath: Any, rpath: Any, callback: Callback = NoOpCallback(), mode: str = "overwrite",
                 **kwargs: Any) -> None:
        path = self._strip_protocol(rpath)
        if not self._is_planned(lpath, path):
            callback.set_size(os.path.getsize(lpath))
            self._put({path: os.fspath(lpath)}, mode == "create", progress=callback.relative_update)

    def _copy(self, pairs: dict[str, str], infos: dict[str, Info]) -> None:
        mask = umask()
        self._carry_out(pairs, self._remote_directories(pairs, infos), self._make_remote,
                        lambda path, new_path: _transfer.copy(self._nfs, path, new_path, mask), None)

    def copy(self, path1: Any, path2: Any, recursive: bool = False, **kwargs: Any) -> None:
        """An NFSv4.2 server copies large files by itself. A source that vanishes raises."""
        self._copy(*self._make_plan(super().copy, self.cp_file, path1, path2, recursive=recursive, **kwargs))

    def cp_file(self, path1: Any, path2: Any, **kwargs: Any) -> None:
        path, new_path = self._strip_protocol([path1, path2])
        if not self._is_planned(path, new_path):
            self._copy({new_path: path}, {})

    def mv(self, path1: Any, path2: Any, recursive: bool = False, maxdepth: int | None = None, **kwargs: Any) -> None:
        """Renames, as mv(1) does within a file system. Between two, it raises OSError with EXDEV: copy and rm."""
        if isinstance(path1, list) and isinstance(path2, list):
            if len(path1) != len(path2):
                raise ValueError("the lists must have one length")
            sources, destinations = self._strip_protocol(path1), self._strip_protocol(path2)
        else:
            sources, destinations = self.expand_path(path1), [self._strip_protocol(path2)]
            if sources != destinations and (isinstance(path1, list) or sources != [self._strip_protocol(path1)] or
                                            os.fspath(path2).endswith("/") or self.isdir(path2)):
                destinations = [posixpath.join(destinations[0], posixpath.basename(each)) for each in sources]
        if len(set(destinations)) < len(destinations):
            raise FileExistsError(errno.EEXIST, "cannot move: two sources would get one name", str(path2))
        # One at a time, since a destination may be another's source.
        for source, destination in zip(sources, destinations):
            self._nfs.lstat(source)
            _transfer.with_parents(self._nfs, destination, lambda: self._nfs.rename(source, destination))
