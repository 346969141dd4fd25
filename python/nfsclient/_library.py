"""The C library's calls, paths and errors, in Python's terms."""
from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Union

from ._native import ffi, lib

__all__ = ["ALL", "AnyPath", "call", "encode", "exception_for", "ffi", "lib", "owned", "take_bytes"]

AnyPath = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
# As a size: up to the end.
ALL = 2**64 - 1


def encode(path: AnyPath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError("embedded null byte")
    return encoded


def exception_for(error: Any, name: AnyPath | None, other_name: AnyPath | None = None) -> OSError:
    text, hint = (ffi.string(part).decode(errors="replace") for part in (error.message, error.hint))
    names = [] if name is None else [os.fspath(name)]
    if other_name is not None:
        names += [None, os.fspath(other_name)]  # type: ignore[list-item]
    exception = OSError(error.code, f"{text} (hint: {hint})" if hint else text, *names)
    vars(exception).update(hint=hint, outcome_unknown=bool(error.outcome_unknown))
    return exception


def call(function: Callable[..., Any], *arguments: Any, name: AnyPath | None = None,
         other_name: AnyPath | None = None) -> Any:
    """Calls a function whose last parameter is an error, and raises that."""
    error = ffi.new("nfsc_error *")
    result = function(*arguments, error)
    if error.code:
        raise exception_for(error, name, other_name)
    return result


def owned(release: Callable[[Any], None], function: Callable[..., Any], *arguments: Any,
          name: AnyPath | None = None) -> Any:
    """As call, for a result that is released with its last reference."""
    return ffi.gc(call(function, *arguments, name=name), release)


def take_bytes(text: Any) -> bytes:
    return bytes(ffi.string(ffi.gc(text, lib.free)))
