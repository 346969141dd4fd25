"""What a relay can do to a call, and scripts that choose the call."""
import itertools
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from compound import Compound, Operation, Reader, Reply, Status, with_word
from relay import Fault, Link, Relay, Script, records
from xdr import framed, word, xdr

# These cannot fail with DELAY (RFC 5661, 15.2).
NEVER_DELAYED = {"GETFH", "SAVEFH", "RESTOREFH"}
FORE_CHANNEL = 1


def on(name: str, fault: Fault | Callable[[Compound], Fault], times: int = 1, after: int = 0) -> Script:
    """For the first calls that have this operation, or any if the name is empty, once `after` have passed."""
    seen = itertools.count()

    def script(call: Compound) -> Fault | None:
        if (name and name not in call.names) or not after <= next(seen) < after + times:
            return None
        return fault if isinstance(fault, Fault) else fault(call)

    return script


def refusing(name: str, status: Status, times: int = 1, after: int = 0) -> Script:
    return on(name, lambda call: Refusal(call.names.index(name), status), times, after)


class LostCall(Fault):
    def on_call(self, link: Link, call: Compound) -> None:
        link.cut()


class LostReply(Fault):
    def on_reply(self, link: Link, call: Compound, reply: Reply) -> None:
        link.cut()


class HalfReply(Fault):
    def on_reply(self, link: Link, call: Compound, reply: Reply) -> None:
        record = framed(reply.encode(call.xid))
        with link.sending[link.client], suppress(OSError):
            link.is_silent = True
            link.client.sendall(record[:len(record) // 2])
        link.cut()


class Silence(Fault):
    """The call is carried out. Then its connection stays open, and passes nothing more."""

    def on_reply(self, link: Link, call: Compound, reply: Reply) -> None:
        link.is_silent = True


@dataclass
class LateReply(Fault):
    """Other replies overtake it."""

    seconds: float

    def on_reply(self, link: Link, call: Compound, reply: Reply) -> None:
        timer = threading.Timer(self.seconds, link.answer, (call, reply))
        timer.daemon = True
        timer.start()


@dataclass
class LateCall(Fault):
    """The connection is cut, but the call still reaches the server, perhaps after its retry."""

    seconds: float

    def on_call(self, link: Link, call: Compound) -> None:
        link.cut()
        time.sleep(self.seconds)
        with link.relay.connect() as server:
            ask(server, call)


class Refusal(Fault):
    """The server carries out the operations before `index`, and that one fails."""

    def __init__(self, index: int, status: Status) -> None:
        self.index, self.status = index, status
        self.alters_the_call = index > 0
        self.refused: Operation

    def on_call(self, link: Link, call: Compound) -> None:
        self.refused = call.operations[self.index]
        if self.index > 0:
            link.forward(call.having(*call.operations[:self.index]), self)
        else:
            self.on_reply(link, call, Reply(Status.OK, 0, b""))

    def on_reply(self, link: Link, call: Compound, reply: Reply) -> None:
        # A server that had the whole call before answers from its cache.
        if reply.status == Status.OK and reply.count == self.index:
            reply = Reply(self.status, reply.count + 1, reply.results + self.refused.failure(self.status))
        link.answer(call, reply)


@dataclass
class Short(Fault):
    """READ, WRITE and READDIR move at most so many bytes."""

    size: int
    alters_the_call = True

    def shorten(self, operation: Operation) -> Operation:
        arguments = operation.arguments
        if operation.name == "WRITE":
            arguments = arguments[:28] + xdr(Reader(arguments, 28).opaque()[:self.size])
        elif at := {"READ": 24, "READDIR": 20}.get(operation.name):
            arguments = with_word(arguments, at, min(self.size, word(arguments, at)))
        return Operation(operation.name, arguments)

    def on_call(self, link: Link, call: Compound) -> None:
        link.forward(call.having(*map(self.shorten, call.operations)), self)


def ask(server: socket.socket, call: Compound) -> Reply:
    server.sendall(framed(call.encode()))
    return Reply.parse(next(records(server)))


def ask_alone(server: socket.socket, like: Compound, name: str, arguments: bytes) -> Reply:
    """Waits while the server is busy with the client's own calls."""
    while (reply := ask(server, like.having(Operation(name, arguments)))).status == Status.DELAY:
        time.sleep(0.01)
    return reply


@dataclass
class LostSession(Fault):
    """The server forgets the call's session: before the call, or after it, with its reply lost."""

    is_after: bool = False

    def forget(self, relay: Relay, call: Compound) -> None:
        with relay.connect() as server:
            # nfs-ganesha takes DESTROY_SESSION only on a connection that is bound to the session.
            ask_alone(server, call, "BIND_CONN_TO_SESSION", call.turn[:16] + xdr(FORE_CHANNEL, 0))
            ask_alone(server, call, "DESTROY_SESSION", call.turn[:16])

    def on_call(self, link: Link, call: Compound) -> None:
        if not self.is_after:
            self.forget(link.relay, call)
        link.forward(call, self)

    def on_reply(self, link: Link, call: Compound, reply: Reply) -> None:
        if not self.is_after:
            return link.answer(call, reply)
        self.forget(link.relay, call)
        link.cut()


class Expiry(LostSession):
    """The server forgets the whole client with its opens and locks, as if its lease had run out.

    The relay registers the same owner with another verifier, which replaces the client (RFC 5661, 18.35.4, case 5),
    and then removes its own.
    """

    def forget(self, relay: Relay, call: Compound) -> None:
        if not (exchange := relay.clients.pop(relay.sessions[call.turn[:16]][0], None)):
            return
        super().forget(relay, call)
        create = next(other for other in relay.calls if other.names == ["CREATE_SESSION"])
        with relay.connect() as server:
            client = ask_alone(server, call, "EXCHANGE_ID", os.urandom(8) + exchange.operations[0].arguments[8:])
            if client.status != Status.OK:
                return
            session = ask_alone(server, call, "CREATE_SESSION", client.first[:12] + create.operations[0].arguments[12:])
            if session.status == Status.OK:
                ask_alone(server, call, "DESTROY_SESSION", session.first[:16])
            ask_alone(server, call, "DESTROY_CLIENTID", client.first[:8])
