"""Splits an NFSv4.1 call into its operations, and joins them again (RFC 5661, 16.2 and 18)."""
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

from xdr import word, xdr

COMPOUND = 1
# What comes between a reply's XID and its results, if it is accepted and has no verifier.
ACCEPTED = xdr(1, 0, 0, 0, 0)
RESULTS_AT = 4 + len(ACCEPTED)


class Status(IntEnum):
    OK = 0
    IO = 5
    NOSPC = 28
    DELAY = 10008
    GRACE = 10013
    MINOR_VERS_MISMATCH = 10021
    STALE_CLIENTID = 10022
    BAD_STATEID = 10025
    BADSESSION = 10052


class Reader:
    def __init__(self, data: bytes, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        self.at += size
        assert self.at <= len(self.data), "a record is cut short"
        return self.data[self.at - size:self.at]

    def word(self) -> int:
        return word(self.take(4))

    def opaque(self) -> bytes:
        size = self.word()
        return self.take(size + -size % 4)[:size]

    def skip(self, layout: str) -> None:
        """A number is so many words, "o" is opaque data, and "b" is a bitmap."""
        for field in layout.split():
            if field == "o":
                self.opaque()
            else:
                self.take(4 * (self.word() if field == "b" else int(field)))

    def skip_union(self, arms: dict[int, str]) -> None:
        self.skip(arms.get(self.word(), ""))


def skip_create(reader: Reader) -> None:
    reader.skip_union({3: "2", 4: "2", 5: "o"})
    reader.skip("o b o")


def skip_open(reader: Reader) -> None:
    reader.skip("5 o")
    if reader.word():
        reader.skip_union({0: "b o", 1: "b o", 2: "2", 3: "2 b o"})
    reader.skip_union({0: "o", 1: "1"})


def skip_lock(reader: Reader) -> None:
    reader.skip("6")
    reader.skip_union({0: "5", 1: "8 o"})


def skip_stateids(reader: Reader) -> None:
    reader.take(16 * reader.word())


# Each operation's name, and the layout of its arguments as this client sends them.
OPERATIONS: dict[int, tuple[str, str | Callable[[Reader], None]]] = {
    3: ("ACCESS", "1"), 4: ("CLOSE", "5"), 5: ("COMMIT", "3"), 6: ("CREATE", skip_create), 8: ("DELEGRETURN", "4"),
    9: ("GETATTR", "b"), 10: ("GETFH", ""), 11: ("LINK", "o"), 12: ("LOCK", skip_lock), 13: ("LOCKT", "7 o"),
    14: ("LOCKU", "10"), 15: ("LOOKUP", "o"), 16: ("LOOKUPP", ""), 17: ("NVERIFY", "b o"), 18: ("OPEN", skip_open),
    22: ("PUTFH", "o"), 24: ("PUTROOTFH", ""), 25: ("READ", "7"), 26: ("READDIR", "6 b"), 27: ("READLINK", ""),
    28: ("REMOVE", "o"), 29: ("RENAME", "o o"), 31: ("RESTOREFH", ""), 32: ("SAVEFH", ""), 33: ("SECINFO", "o"),
    34: ("SETATTR", "4 b o"), 37: ("VERIFY", "b o"), 38: ("WRITE", "7 o"), 41: ("BIND_CONN_TO_SESSION", "6"),
    42: ("EXCHANGE_ID", "2 o 3"), 43: ("CREATE_SESSION", "21"), 44: ("DESTROY_SESSION", "4"),
    45: ("FREE_STATEID", "4"), 52: ("SECINFO_NO_NAME", "1"), 53: ("SEQUENCE", "8"), 55: ("TEST_STATEID", skip_stateids),
    57: ("DESTROY_CLIENTID", "2"), 58: ("RECLAIM_COMPLETE", "1"), 59: ("ALLOCATE", "8"), 60: ("COPY", "17"),
    62: ("DEALLOCATE", "8"), 69: ("SEEK", "7"), 71: ("CLONE", "14"), 72: ("GETXATTR", "o"), 73: ("SETXATTR", "1 o o"),
    74: ("LISTXATTRS", "3"), 75: ("REMOVEXATTR", "o"),
}
NUMBERS = {name: number for number, (name, _) in OPERATIONS.items()}


def with_word(data: bytes, offset: int, value: int) -> bytes:
    return data[:offset] + xdr(value) + data[offset + 4:]


@dataclass(frozen=True)
class Operation:
    name: str
    arguments: bytes

    def failure(self, status: int) -> bytes:
        """Its result. Only SETATTR's has more after a failure: the attributes that it did set."""
        return xdr(NUMBERS[self.name], status) + (xdr(0) if self.name == "SETATTR" else b"")


@dataclass(frozen=True)
class Compound:
    header: bytes  # RPC's, from the XID to the verifier
    minor_version: int
    operations: tuple[Operation, ...]

    @classmethod
    def parse(cls, record: bytes) -> "Compound | None":
        """Gives None for a call of another procedure."""
        reader = Reader(record)
        reader.skip("7 o 1 o")
        if (word(record, 16), word(record, 20)) != (4, COMPOUND):
            return None
        header = record[:reader.at]
        reader.opaque()
        minor_version, operations = reader.word(), []
        for _ in range(reader.word()):
            name, layout = OPERATIONS[reader.word()]
            start = reader.at
            reader.skip(layout) if isinstance(layout, str) else layout(reader)
            operations.append(Operation(name, record[start:reader.at]))
        assert reader.at == len(record), f"bytes follow the last operation of {[op.name for op in operations]}"
        return cls(header, minor_version, tuple(operations))

    @property
    def xid(self) -> int:
        return word(self.header)

    @property
    def names(self) -> list[str]:
        return [operation.name for operation in self.operations]

    @property
    def turn(self) -> bytes:
        """The session's id, the sequence number and the slot; nothing without SEQUENCE."""
        return self.operations[0].arguments[:24] if self.names[0] == "SEQUENCE" else b""

    def having(self, *operations: Operation) -> "Compound":
        return replace(self, operations=operations)

    def encode(self) -> bytes:
        return self.header + xdr(b"", self.minor_version, len(self.operations)) + b"".join(
            xdr(NUMBERS[operation.name]) + operation.arguments for operation in self.operations)


@dataclass(frozen=True)
class Reply:
    """The results stay as they were encoded."""

    status: int
    count: int
    results: bytes

    @classmethod
    def parse(cls, record: bytes) -> "Reply":
        assert record[4:RESULTS_AT] == ACCEPTED, "the server rejected a call"
        reader = Reader(record, RESULTS_AT)
        status, _, count = reader.word(), reader.opaque(), reader.word()
        return cls(status, count, record[reader.at:])

    @property
    def first(self) -> bytes:
        """All that follows the first operation's number and status."""
        return self.results[8:]

    def encode(self, xid: int) -> bytes:
        return xdr(xid) + ACCEPTED + xdr(self.status, b"", self.count) + self.results
