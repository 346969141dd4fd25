"""nfsclient.open, beside the built-in."""
import errno
import io
import os
import random
from collections.abc import Callable
from typing import Any

import nfsclient
from harness import MIB, Case

MODES = [letter + plus + kind for letter in "rwxa" for plus in ("", "+") for kind in ("", "b")]


def outcome(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    try:
        return function(*arguments, **keywords)
    except (OSError, ValueError, TypeError) as error:
        return type(error)


class Twin(Case):
    def test_random_use_agrees_with_a_local_file(self):
        for seed, mode in enumerate(MODES * 3):
            dice, name = random.Random(seed), f"file{seed}"
            if "x" not in mode:
                self.put(name, self.put_local(name, b"line\n" * dice.randrange(3000)))
            buffering = dice.choice((-1, 64, 0 if "b" in mode else 1))
            with open(self.local / name, mode, buffering) as here, \
                    nfsclient.open(self.url(name), mode, buffering) as there:
                self.assertIsInstance(there, io.RawIOBase if buffering == 0 else type(here))
                self.assertEqual(there.mode, here.mode)
                for step in range(40):
                    text = "ab\n" * dice.randrange(300)
                    calls: list[Any] = [
                        ("read", dice.randrange(9000)), ("read",), ("readline",), ("flush",), ("seek", 0, 2),
                        ("seek", dice.randrange(20000)), ("truncate", dice.randrange(20000)),
                        ("write", text.encode() if "b" in mode else text)]
                    method, *arguments = dice.choice(calls)
                    # What is buffered, and so what a mix of calls does, depends on the buffer's size.
                    for file in here, there:
                        file.seek(0, 2) if "a" in mode and method == "write" else None
                    self.assertEqual(outcome(getattr(there, method), *arguments),
                                     outcome(getattr(here, method), *arguments), (mode, seed, step, method))
                    position = here.tell()
                    self.assertEqual(there.tell(), position)
                    for file in here, there:
                        file.seek(0, 2)
                        file.seek(position)
            self.assertEqual((self.remote / name).read_bytes(), (self.local / name).read_bytes())

    def test_mistakes_raise_what_the_built_in_does_and_truncate_nothing(self):
        self.put("file", self.put_local("file", b"kept"))
        for path, arguments in (("absent", ()), ("file", ("x",)), ("file/below", ("w",)), (".", ()), ("file", ("wr",)),
                                ("file", ("wbt",)), ("file", ("ww",)), ("file", ("wb", -1, "utf-8"))):
            self.assertEqual(outcome(nfsclient.open, self.url(path), *arguments),
                             outcome(open, self.local / path, *arguments), (path, arguments))
        self.assertRaises(LookupError, nfsclient.open, self.url("file"), "w", encoding="none such")
        self.assertEqual((self.remote / "file").read_bytes(), b"kept")

    def test_readinto_and_a_new_files_mode(self):
        data, buffer = self.put("file", 3 * MIB), bytearray(4 * MIB)
        with nfsclient.open(self.url("file"), "rb") as file:
            self.assertEqual(file.readinto(buffer), len(data))  # type: ignore[attr-defined]
        self.assertTrue(buffer[:len(data)] == data)
        os.umask(0o027)
        nfsclient.open(self.url("new"), "w").close()
        self.assertEqual((self.remote / "new").stat().st_mode & 0o777, 0o640)


class Stability(Case):
    def test_flush_shows_the_bytes_and_fsync_and_close_make_them_stable(self):
        with nfsclient.open(self.url("file"), "w") as file:
            print("one", file=file, flush=True)
            self.assertEqual((self.remote / "file").read_text(), "one\n")
            nfsclient.fsync(file)
            self.server.now("lose")
            self.assertEqual((self.remote / "file").read_text(), "one\n")
            file.write("two")
        self.server.now("lose")
        self.assertEqual((self.remote / "file").read_text(), "one\ntwo")

    def test_close_raises_if_the_data_is_not_stable(self):
        self.server.fault("WRITE status=NOSPC")
        for mode, buffering in ("w", -1), ("wb", -1), ("wb", 0):
            file = nfsclient.open(self.url("file"), mode, buffering)
            file.write(b"x" if "b" in mode else "x")
            with self.assertRaises(OSError) as caught:
                file.close()
            self.assertEqual((caught.exception.errno, caught.exception.filename), (errno.ENOSPC, self.url("file")))
            self.assertTrue(file.closed)

    def test_an_append_that_may_be_half_done_is_not_repeated(self):
        file = nfsclient.open(self.url("log"), "ab", 0, timeout=1)
        self.server.fault("GETATTR drop=call")
        self.assertRaises(TimeoutError, file.write, b"x")
        self.server.clear()
        self.assertRaisesRegex(OSError, "halfway", file.write, b"x")
        file.close()
