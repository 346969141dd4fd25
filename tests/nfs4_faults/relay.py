"""Stands between a client and a real NFSv4 server, and lets a script choose a fault for each compound.

    relay = Relay("127.0.0.1", lambda call: LostReply() if "RENAME" in call.names else None)
    url = f"nfs://127.0.0.1/export?version=4&nfsport={relay.port}"

It also checks what a lenient server would not: that calls keep to their session's limits, that none is sent twice
on one connection, and that a slot's number is not used again for something else (RFC 5661, 2.10.6).
"""
import socket
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass

from compound import Compound, Operation, Reply, Status, with_word
from xdr import LAST_FRAGMENT, framed, word

NFS_PORT = 2049
ANY = (1 << 32) - 1
# Where the fore channel's attributes start, in CREATE_SESSION's arguments and in its result.
CHANNEL_ASKED_AT, CHANNEL_GRANTED_AT = 16, 24


@dataclass(frozen=True)
class Limits:
    """A session's fore channel, in the order of channel_attrs4."""

    padding: int = ANY
    request: int = ANY
    response: int = ANY
    cached_response: int = ANY
    operations: int = ANY
    slots: int = ANY

    @classmethod
    def parse(cls, data: bytes, at: int) -> "Limits":
        return cls(*(word(data, at + 4 * index) for index in range(len(astuple(cls())))))

    def lower(self, data: bytes, at: int) -> bytes:
        for index, most in enumerate(astuple(self)):
            data = with_word(data, at + 4 * index, min(most, word(data, at + 4 * index)))
        return data


class Fault:
    """What happens to one call. This one passes it on, and its reply back."""

    # Whether a retry in the same slot must meet it again, because the server has cached what it saw.
    alters_the_call = False

    def on_call(self, link: "Link", call: Compound) -> None:
        link.forward(call, self)

    def on_reply(self, link: "Link", call: Compound, reply: Reply) -> None:
        link.answer(call, reply)


Script = Callable[[Compound], Fault | None]


def records(sock: socket.socket) -> Iterator[bytes]:
    with suppress(OSError), sock.makefile("rb") as stream:
        record = b""
        while len(mark := stream.read(4)) == 4:
            size = word(mark) & ~LAST_FRAGMENT
            if len(fragment := stream.read(size)) < size:
                return
            record += fragment
            if word(mark) & LAST_FRAGMENT:
                yield record
                record = b""


class Link:
    """One of the client's connections, and its partner to the server."""

    def __init__(self, relay: "Relay", client: socket.socket) -> None:
        self.relay, self.client = relay, client
        self.server = relay.connect()
        self.pending: dict[int, tuple[Compound, Fault]] = {}
        self.unanswered: set[int] = set()
        self.is_silent = False
        self.sending = {client: threading.Lock(), self.server: threading.Lock()}
        for sock in self.sending:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        relay.spawn(self._run)

    def send(self, sock: socket.socket, data: bytes) -> None:
        with self.sending[sock], suppress(OSError):
            if not self.is_silent:
                sock.sendall(data)

    def forward(self, call: Compound, fault: Fault) -> None:
        self.pending[call.xid] = call, fault
        self.send(self.server, framed(call.encode()))

    def answer(self, call: Compound, reply: Reply) -> None:
        self.unanswered.discard(call.xid)
        self.send(self.client, framed(reply.encode(call.xid)))

    def cut(self) -> None:
        for sock in self.sending:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def _run(self) -> None:
        replies = self.relay.spawn(self._pump, self.server, self._take_reply)
        self._pump(self.client, self._take_call)
        replies.join()
        for sock, lock in self.sending.items():
            with lock:
                sock.close()

    def _pump(self, sock: socket.socket, take: Callable[[bytes], None]) -> None:
        try:
            for record in records(sock):
                if not self.is_silent:
                    take(record)
        finally:
            self.cut()

    def _take_call(self, record: bytes) -> None:
        if not (call := Compound.parse(record)):
            return self.send(self.server, framed(record))
        assert call.xid not in self.unanswered, f"{call.names} was sent again on a live connection"
        self.unanswered.add(call.xid)
        self.relay.admit(call, len(record)).on_call(self, self.relay.limited(call))

    def _take_reply(self, record: bytes) -> None:
        if word(record) not in self.pending:
            return self.send(self.client, framed(record))
        call, fault = self.pending.pop(word(record))
        fault.on_reply(self, call, self.relay.learn(call, Reply.parse(record), len(record)))


class Relay:
    """`calls`, `faults` and the server's `statuses` are those so far. `problems` has what the checks found."""

    def __init__(self, host: str, script: Script = lambda _: None, limits: Limits = Limits()) -> None:
        self.host, self.script, self.limits = host, script, limits
        self.calls: list[Compound] = []
        self.faults: list[Fault] = []
        self.statuses: Counter[int] = Counter()
        self.problems: list[str] = []
        self.clients: dict[bytes, Compound] = {}  # the EXCHANGE_ID of each id that was not destroyed
        self.sessions: dict[bytes, tuple[bytes, Limits]] = {}  # each one's client id and limits
        self._used: dict[bytes, list[str]] = {}  # the operations of each turn that the server has taken
        self._altered: dict[bytes, Fault] = {}
        self._links: list[Link] = []
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=128)
        self.port = self._listener.getsockname()[1]
        self._acceptor = self.spawn(self._accept)

    def spawn(self, work: Callable[..., object], *args: object) -> threading.Thread:
        def run() -> None:
            try:
                work(*args)
            except Exception:
                self.problems.append(traceback.format_exc())

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def connect(self) -> socket.socket:
        return socket.create_connection((self.host, NFS_PORT))

    def _accept(self) -> None:
        with self._listener, suppress(OSError):
            while True:
                self._links.append(Link(self, self._listener.accept()[0]))

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        for link in self._links:
            link.cut()

    def count(self, name: str) -> int:
        """How many calls had this operation."""
        return sum(name in call.names for call in self.calls)

    def admit(self, call: Compound, size: int) -> Fault:
        with self._lock:
            self.calls.append(call)
            if call.turn:
                limits = self.sessions[call.turn[:16]][1]
                assert word(call.turn, 20) < limits.slots, f"slot {word(call.turn, 20)} is beyond {limits}"
                assert len(call.operations) <= limits.operations, f"{call.names} is beyond {limits}"
                assert size <= limits.request, f"{call.names} of {size} bytes is beyond {limits}"
            if call.turn in self._used:
                assert self._used[call.turn] == call.names[:len(self._used[call.turn])], \
                    f"{call.names} has the slot and number of {self._used[call.turn]}"
            if call.turn in self._altered:
                return self._altered[call.turn]
            if not (fault := self.script(call)):
                return Fault()
            if fault.alters_the_call and call.turn in self._used:
                return Fault()
            if fault.alters_the_call and call.turn:
                self._altered[call.turn] = fault
            self.faults.append(fault)
            return fault

    def limited(self, call: Compound) -> Compound:
        if call.names != ["CREATE_SESSION"]:
            return call
        arguments = self.limits.lower(call.operations[0].arguments, CHANNEL_ASKED_AT)
        return call.having(Operation("CREATE_SESSION", arguments))

    def learn(self, call: Compound, reply: Reply, size: int) -> Reply:
        """Follows the server's clients and sessions. Not every server grants as little as it is asked for."""
        with self._lock:
            self.statuses[reply.status] += 1
            if call.turn:
                limits = self.sessions[call.turn[:16]][1]
                assert size <= limits.response, f"{call.names} asked for a reply of {size} bytes, beyond {limits}"
                if reply.count > 0 and word(reply.results, 4) == Status.OK:
                    self._used[call.turn] = call.names
            elif reply.status == Status.OK and call.names == ["EXCHANGE_ID"]:
                self.clients[reply.first[:8]] = call
            elif reply.status == Status.OK and call.names == ["DESTROY_CLIENTID"]:
                self.clients.pop(call.operations[0].arguments, None)
            elif reply.status == Status.OK and call.names == ["CREATE_SESSION"]:
                granted = self.limits.lower(reply.first, CHANNEL_GRANTED_AT)
                self.sessions[granted[:16]] = (call.operations[0].arguments[:8],
                                               Limits.parse(granted, CHANNEL_GRANTED_AT))
                return Reply(reply.status, reply.count, reply.results[:8] + granted)
            return reply
