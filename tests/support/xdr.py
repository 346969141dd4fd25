"""Writes and reads the bytes of RPC records."""
import struct

LAST_FRAGMENT = 1 << 31


def xdr(*values: int | bytes) -> bytes:
    """Numbers are words, and bytes are opaque."""
    return b"".join(struct.pack(">I", v) if isinstance(v, int) else xdr(len(v)) + v + bytes(-len(v) % 4)
                    for v in values)


def word(record: bytes, offset: int = 0) -> int:
    return int.from_bytes(record[offset:offset + 4], "big")


def framed(record: bytes) -> bytes:
    return xdr(LAST_FRAGMENT | len(record)) + record
