"""Stands between a tool and a test's own server on loopback, to capture or change the traffic."""
import contextlib
import socket
import threading
from collections.abc import Callable, Iterator

from xdr import LAST_FRAGMENT, framed, word

# Given a call and its reply, returns what the client gets: a record, b"" for nothing, or None to cut the connection.
Meddler = Callable[[bytes, bytes], bytes | None]


def flip(record: bytes, offset: int) -> bytes:
    changed = bytearray(record)
    changed[offset] ^= 1
    return bytes(changed)


def records(source: socket.socket) -> Iterator[bytes]:
    record = b""
    with source.makefile("rb") as stream:
        while mark := word(stream.read(4)):
            record += stream.read(mark & ~LAST_FRAGMENT)
            if mark & LAST_FRAGMENT:
                yield record
                record = b""


class Relay:
    """`sent` and `received` hold the client's traffic: records with a meddler, and else bytes as they come.

    Without a meddler, `damage_piece` counts the piece from the server whose last byte is changed.
    """

    def __init__(self, server_port: int, meddler: Meddler | None = None, damage_piece: int = 0) -> None:
        self.server_port, self.meddler, self.damage_piece = server_port, meddler, damage_piece
        self.sent: list[bytes] = []
        self.received: list[bytes] = []
        self.calls: dict[int, bytes] = {}
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def saw(self, text: bytes) -> tuple[bool, bool]:
        """Whether it went to the server, and whether it came back."""
        return text in b"".join(self.sent), text in b"".join(self.received)

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=[self.listener.accept()[0]], daemon=True).start()

    def serve(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", self.server_port)) as server:
            replies = threading.Thread(target=self.carry, args=(server, client, self.received), daemon=True)
            replies.start()
            self.carry(client, server, self.sent)
            replies.join()

    def carry(self, source: socket.socket, sink: socket.socket, capture: list[bytes]) -> None:
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.meddler:
                self.carry_records(source, sink, capture, self.meddler)
            while not self.meddler and (piece := source.recv(1 << 16)):
                capture.append(piece)
                damaged = capture is self.received and len(capture) == self.damage_piece
                sink.sendall(flip(piece, -1) if damaged else piece)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def carry_records(self, source: socket.socket, sink: socket.socket, capture: list[bytes], meddler: Meddler) -> None:
        for record in records(source):
            capture.append(record)
            if capture is self.sent:
                self.calls[word(record, 0)] = record
            passed = record if capture is self.sent else meddler(self.calls[word(record, 0)], record)
            if passed is None:
                return
            if passed:
                sink.sendall(framed(passed))
