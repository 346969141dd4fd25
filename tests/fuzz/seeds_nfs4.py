"""The seeds of the targets for NFSv4."""
from collections.abc import Iterable

from xdr import xdr

ACCESS, CLOSE, COMMIT, GETATTR, GETFH, LOCK, LOCKT, LOOKUP, OPEN, PUTFH = 3, 4, 5, 9, 10, 12, 13, 15, 18, 22
PUTROOTFH, READ, READDIR, READLINK, SAVEFH, SECINFO, EXCHANGE_ID, CREATE_SESSION = 24, 25, 26, 27, 32, 33, 42, 43
SECINFO_NO_NAME, SEQUENCE, RECLAIM_COMPLETE, COPY, SEEK, CLONE, GETXATTR, LISTXATTRS = 52, 53, 58, 60, 69, 71, 72, 74
NOENT, NOTSUPP, DENIED, WRONGSEC, MOVED, MINOR_VERS_MISMATCH = 2, 10004, 10010, 10016, 10019, 10021
FILE, DIRECTORY = 1, 2
ACL, FS_LOCATIONS = 12, 24
STATEID, CHANGE = xdr(1, 2, 3, 4), xdr(1, 0, 1, 0, 2)
ENTRIES = xdr(3, 0, 0, 7, b"OWNER@", 1, 0x40, 1, b"staff@example.org", 0, 3, 1, b"4242")


def values_of(kind: int, fsid: int = 1) -> dict[int, bytes]:
    """By their bits: type, size, fsid, handle, fileid, mode, links, owner, group, space used and mtime."""
    return {1: xdr(kind), 4: xdr(0, 5), 8: xdr(0, fsid, 0, 0), 19: xdr(b"handle"), 20: xdr(0, 42), 33: xdr(0o644),
            35: xdr(1), 36: xdr(b"root@example.org"), 37: xdr(b"4343"), 45: xdr(0, 4096), 53: xdr(0, 1, 2)}


def mask_of(values: dict[int, bytes]) -> int:
    return sum(1 << bit for bit in values)


def fattr(values: dict[int, bytes]) -> bytes:
    return xdr(2, mask_of(values) & 0xffffffff, mask_of(values) >> 32, b"".join(values.values()))


def attributes() -> Iterable[bytes]:
    for values in values_of(FILE), {48: xdr(1, 0, 1, 2), 54: xdr(0)}, {1: xdr(1), 2: xdr(0)}, {ACL: ENTRIES}:
        whole = mask_of(values).to_bytes(8, "big") + b"".join(values.values())
        yield from (whole, whole[:-4])
    for acl in ENTRIES, ENTRIES[:-4], xdr(0), xdr(4097), xdr(1, 0, 0, 0, b"a\0b"), xdr(1, 0, 1 << 16, 0, b"a"):
        yield bytes(8) + acl


def ok(operation: int, result: bytes = b"") -> bytes:
    return xdr(operation, 0) + result


def alone(*results: bytes) -> bytes:
    """A compound has the status of its last result."""
    return results[-1][4:8] + xdr(b"", len(results)) + b"".join(results)


def on_file(*results: bytes, put: int = PUTFH) -> bytes:
    return alone(ok(SEQUENCE, bytes(36)), ok(put), *results)


def at_root(*results: bytes) -> bytes:
    return on_file(*results, put=PUTROOTFH)


def attrs(kind: int, fsid: int = 1) -> bytes:
    return ok(GETATTR, fattr(values_of(kind, fsid)))


def found(kind: int, fsid: int = 1) -> tuple[bytes, ...]:
    return ok(LOOKUP), ok(GETFH, xdr(b"handle")), attrs(kind, fsid)


def page(*entries: tuple[bytes, dict[int, bytes]], eof: int = 1) -> bytes:
    listed = (xdr(1, 0, cookie, name) + fattr(values) for cookie, (name, values) in enumerate(entries, 3))
    return ok(READDIR, xdr(0, 1) + b"".join(listed) + xdr(0, eof))


def session(size: int = 1 << 20, slots: int = 1000) -> list[bytes]:
    return [alone(ok(EXCHANGE_ID, xdr(0, 1, 1, 0))),
            alone(ok(CREATE_SESSION, bytes(28) + xdr(size, size, 0, 16, slots, 0))),
            alone(ok(SEQUENCE, bytes(36)), ok(RECLAIM_COMPLETE))]


def file(data: bytes = b"bytes", seek: int = 3, copied: int = 50) -> list[bytes]:
    opened = ok(OPEN, STATEID + CHANGE + xdr(0, 0, 0))
    copy = ok(COPY, xdr(0, 0, copied, 0, 0, 9, 1, 1))
    return [on_file(opened, ok(GETFH, xdr(b"handle")), attrs(FILE), ok(CLOSE, STATEID)),
            on_file(ok(READ, xdr(1, data)), attrs(FILE)),
            on_file(ok(SEEK, xdr(0, 0, seek)), attrs(FILE)),
            on_file(ok(SAVEFH), ok(PUTFH), xdr(CLONE, NOTSUPP)),
            on_file(ok(SAVEFH), ok(PUTFH), copy, ok(COMMIT, xdr(0, 9))),
            on_file(xdr(LOCKT, DENIED, 0, 0, 0, 9, 2, 0, 1, b"other")),
            on_file(opened, attrs(FILE)), on_file(ok(LOCK, STATEID))]


def compound() -> Iterable[bytes]:
    of_session, getattr_, lookup, readlink, listing, exports, of_file, xattrs, acl = range(9)
    flavors = xdr(2, 6, b"oid", 0, 2, 1)
    places = fattr({FS_LOCATIONS: xdr(1, b"a", 1, 2, b"one", b"two", 2, b"new", b"\x1b")})
    names = ok(LISTXATTRS, xdr(0, 1, 2, b"a", b"b", 0)), ok(LISTXATTRS, xdr(0, 2, 0, 1))
    successes = [
        (of_session, session()), (of_session, [xdr(MINOR_VERS_MISMATCH, b"", 0), *session(512, 1)]),
        (getattr_, [on_file(attrs(FILE))]),
        (lookup, [at_root(attrs(DIRECTORY), *found(DIRECTORY, 2), *found(DIRECTORY, 2), *found(FILE, 2),
                          ok(SECINFO_NO_NAME, flavors))]),
        (readlink, [on_file(ok(READLINK, xdr(b"../target")))]),
        (listing, [on_file(page((b"a", values_of(FILE)), (b"b", {11: xdr(NOENT)}), eof=0))]),
        (exports, [at_root(attrs(DIRECTORY)), at_root(ok(ACCESS, xdr(4, 0))),
                   at_root(page((b"export", values_of(DIRECTORY, 2)))),
                   at_root(*found(DIRECTORY, 2), ok(SECINFO_NO_NAME, xdr(1, 1))), on_file(ok(ACCESS, xdr(4, 4)))]),
        (of_file, file()),
        (xattrs, [*map(on_file, names), on_file(ok(GETXATTR, xdr(b"value")))]),
        (acl, [on_file(ok(GETATTR, fattr({ACL: ENTRIES})), attrs(FILE))]),
    ]
    failures = [(entry, [*replies[:-1], replies[-1][:-4]]) for entry, replies in successes if entry != of_session] + [
        (of_session, session(slots=0)), (of_session, session(size=100)),
        (getattr_, [on_file(attrs(9))]), (getattr_, [on_file()]), (getattr_, [on_file(attrs(FILE), attrs(FILE))]),
        (lookup, [at_root(attrs(DIRECTORY), xdr(LOOKUP, MOVED)), at_root(ok(LOOKUP), ok(GETATTR, places))]),
        (lookup, [at_root(attrs(DIRECTORY), xdr(LOOKUP, WRONGSEC)), at_root(ok(SECINFO, flavors))]),
        (lookup, [at_root(attrs(DIRECTORY), xdr(LOOKUP, NOENT)), at_root(*found(DIRECTORY), xdr(LOOKUP, NOENT))]),
        (readlink, [on_file(ok(READLINK, xdr(b"a\0b")))]),
        (listing, [on_file(page((b"../a", values_of(FILE))))]),
        (of_file, file(data=bytes(65))), (of_file, file(seek=1)), (of_file, file(copied=101)),
        (xattrs, [on_file(ok(LISTXATTRS, xdr(0, 1, 0, 0)))]),
    ]
    for mark, cases in (0x80, successes), (0, failures):
        yield from (bytes([mark | entry]) + xdr(*replies) for entry, replies in cases)
