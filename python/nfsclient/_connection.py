"""The library's client: its options, its log, and its renewal after a fork."""
from __future__ import annotations

import _thread
import errno
import logging
import os
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ._library import call, encode, ffi, lib, owned

Option = Union[None, bool, int, float, str, bytes, "os.PathLike[str]", Iterable[int]]

logger = logging.getLogger("nfsclient")
logger.addHandler(logging.NullHandler())
# Rises in the child of a fork, which can use nothing that its parent has used.
generation = 0
_log_pipe: tuple[int, int] | None = None


def _after_fork() -> None:
    global generation, _log_pipe
    generation += 1
    for end in _log_pipe or ():
        os.close(end)
    _log_pipe = None


os.register_at_fork(after_in_child=_after_fork)


def _forward_log(descriptor: int) -> None:
    rest = b""
    while piece := os.read(descriptor, 65536):
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            level = logging.WARNING if int(line[:1]) == lib.NFSC_LOG_INFO else logging.DEBUG
            logger.log(level, "%s", line[1:].decode(errors="replace"))


def _log_descriptor() -> int:
    """The library's threads must not wait for Python's lock or a handler, so lines go through a pipe."""
    global _log_pipe
    if _log_pipe:
        return _log_pipe[1]
    ends = os.pipe()
    os.set_blocking(ends[1], False)
    _thread.start_new_thread(_forward_log, (ends[0],))
    _log_pipe = ends
    return ends[1]


def option_text(value: Option) -> bytes:
    if isinstance(value, bool):
        return b"yes" if value else b"no"
    if isinstance(value, (str, bytes, os.PathLike)):
        return encode(value)
    return (":".join(map(str, value)) if isinstance(value, Iterable) else str(value)).encode()


def _new_client(location: bytes, options: Mapping[str, bytes]) -> Any:
    parsed = owned(lib.nfsc_location_free, lib.nfsc_location_parse, location)
    merged = owned(lib.nfsc_options_free, lib.nfsc_options_new)
    call(lib.nfsc_options_parse, merged, os.environb.get(b"NFSCLIENT_OPTIONS", b""))
    call(lib.nfsc_options_merge, merged, lib.nfsc_location_options(parsed))
    for key, value in options.items():
        call(lib.nfsc_options_set, merged, encode(key), value)
    level = lib.NFSC_LOG_TRACE if logger.isEnabledFor(logging.DEBUG) else lib.NFSC_LOG_INFO
    call(lib.glue_set_log, merged, level, _log_descriptor())
    return owned(lib.nfsc_free, lib.nfsc_new, location, merged)


class Connection:
    """Connects at its first use in each process."""

    def __init__(self, location: bytes, options: Mapping[str, bytes]) -> None:
        self._location, self._options = location, options
        self._client: Any = self._make()
        self._generation = generation

    def _make(self) -> Any:
        try:
            return _new_client(self._location, self._options)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            raise ValueError(error.strerror) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._location, self._options)

    def close(self) -> None:
        self._client = None

    @property
    def client(self) -> Any:
        if self._client is None:
            raise ValueError("the client is closed")
        if self._generation != generation:
            self._client, self._generation = self._make(), generation
        return self._client


def bytes_moved(client: Any) -> int:
    counters = ffi.new("nfsc_counters *")
    lib.nfsc_get_counters(client, counters, ffi.NULL)
    return int(counters.bytes_sent + counters.bytes_received)
