"""The inputs that each target starts from. `seeds.py TARGET DIRECTORY` writes them as files."""
import struct
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from seeds_nfs4 import attributes, compound
from xdr import LAST_FRAGMENT as LAST, xdr


def record() -> Iterable[bytes]:
    streams = [
        xdr(LAST | 5) + b"whole" + xdr(LAST | 4) + b"next",
        xdr(2) + b"in" + xdr(0, 5) + b"three" + xdr(LAST | 6) + b"pieces",
        xdr(3) + b"end" + xdr(LAST, LAST, LAST | 9) + b"cut",
        xdr(20000) + bytes(20000) + xdr(LAST | 20000) + bytes(20000),
        xdr(0) * 1030,
        xdr(LAST | 0x7fffffff),
    ]
    return (b"\xff\xff" + reads + stream for stream in streams for reads in (bytes(4), b"\x02\x05\xfe\x01"))


def reply() -> Iterable[bytes]:
    accepted = xdr(7, 1, 0, 0, 0)
    bare = xdr(1, 0o644, 1, 0, 0, 0, 5, 0, 4096, 0, 0, 0, 1, 0, 42, 1, 2, 3, 4, 5, 6)
    attrs, handle = xdr(1) + bare, xdr(b"handle")
    wcc = xdr(1, 0, 5, 1, 2, 3, 4) + attrs
    created = xdr(1) + handle + attrs + wcc
    entry = xdr(1, 0, 42) + xdr(b"name") + xdr(0, 9)
    successes = [
        b"", bare, wcc, handle + attrs + attrs, attrs + xdr(63), attrs + xdr(b"../target"),
        attrs + xdr(5, 1) + xdr(b"bytes"), wcc + xdr(4, 2, 0, 1), created, created, created, xdr(0, 0, 0, 0),
        wcc, wcc, wcc + wcc, attrs + wcc, attrs + xdr(0, 1) + entry * 2 + xdr(0, 1),
        attrs + xdr(0, 1) + entry + attrs + xdr(1) + handle + entry + xdr(0, 0, 0, 0),
        attrs + xdr(*range(13)), attrs + xdr(*range(12)), attrs + xdr(*range(6)), wcc + xdr(0, 1),
        handle + xdr(2, 1, 390003),
    ]
    for call, results in enumerate(successes):
        yield bytes([call]) + accepted + xdr(0, 0) + results
        yield bytes([call]) + accepted + xdr(0, 0) + results[:-4]
        yield bytes([call]) + accepted + xdr(0, 13) + wcc
    exports = xdr(1) + xdr(b"/b//c/.") + xdr(1) + xdr(b"*") + xdr(0, 1) + xdr(b"/a") + xdr(0, 0)
    for call, results in (23, exports), (24, xdr(b"127.0.0.1.8.1")), (24, xdr(b"::1.0.111")), (24, xdr(0)):
        yield bytes([call]) + accepted + xdr(0) + results
    refusals = [accepted + xdr(2, 4, 4), accepted + xdr(2), accepted + xdr(3), xdr(7, 1, 1, 0, 2, 2),
                xdr(7, 1, 1, 1, 5), xdr(7, 1, 0, 6) + xdr(b"verifier") + xdr(5)]
    yield from (bytes([call]) + refusal for refusal in refusals for call in (9, 22, 23, 24))
    minimal = xdr(4, 4, 1, 0, 6, 4, 0, 4, 16, 0, 4, 32, 0, 0)
    named = xdr(5, 5, 32, 0, 0, 2, 7, 4, 1, 0, 6, 4, 0, 4, 16, 0, 4)
    for lists in minimal + xdr(0, 0), xdr(0, 0) + named, named + minimal, named[:-4], xdr(1025, 1025):
        yield bytes([25]) + lists  # GETACL


def client() -> Iterable[bytes]:
    getattr_, lookup, readlink, read, write, create, plus, fsinfo, commit, mnt, export = (
        1, 3, 5, 6, 7, 8, 17, 19, 21, 22, 23)
    fragment, double, shorten, refuse, cut, restart, overwrite, replace, raw = range(9)
    stale, bad_cookie, not_supported, lasting = 70, 10003, 10004, 128
    results = 20

    def edit(call: int, when: int, action: int, number: int = 0, data: bytes = b"") -> bytes:
        return struct.pack(">BBBHB", call, when, action, number, len(data)) + data

    scripts = [
        b"",
        edit(read, lasting, fragment, 30) + edit(lookup, lasting, double) + edit(plus, lasting, shorten),
        edit(read, lasting, shorten, 999) + edit(write, lasting, shorten, 999),
        edit(read, 1, cut) + edit(create, 0, cut),
        edit(commit, 0, restart),
        edit(plus, lasting, refuse, not_supported) + edit(commit, lasting, refuse, not_supported),
        edit(plus, 0, shorten) + edit(plus, 1, refuse, bad_cookie),
        edit(read, 1, refuse, stale) + edit(getattr_, 1, refuse, stale) + edit(write, 1, refuse, stale),
        edit(export, 0, replace, results - 4, xdr(3)),
        edit(mnt, 0, replace, results, xdr(0) + xdr(b"other") + xdr(0)),
        edit(readlink, lasting, replace, results, xdr(0, 0) + xdr(b"/export/sub/../link")),
        edit(fsinfo, 0, overwrite, results + 92, xdr(0, 0, 0, 7, 7, 7)),
        edit(plus, 0, replace, results, xdr(0, 0, 0, 0, 1, 0, 9) + xdr(b"../x") + xdr(0, 9, 0, 0, 0, 1)),
        edit(read, lasting, overwrite, results + 28, xdr(0x7fffffff)),
        edit(commit, lasting, overwrite, results + 96, b"other"),
        edit(lookup, 0, raw, data=xdr(0x7fffffff)),
    ]
    yield from (bytes([flags]) + script for script in scripts for flags in (0, 0x1e))


def location() -> Iterable[bytes]:
    return (text.encode() for text in [
        "nfs://filer", "filer:/export/a%20b?c", "[::1]:/export", "nfs://[fe80::1%25eth0]:2049/x",
        "NFS://ada%40REALM@filer.example:2049//a/./../é #100%/", "nfs://filer/logs/*.[ch]%2A\\",
        "nfs://filer/x?uid=0&gid=0&groups=4:24&readonly&timeout=1.5m&export=/a%26b", "nfs://filer/what?",
        "nfs://filer/x?version=3&timeo=600&readdir-buffer=8192,65536&debug", "smb://filer/x", "nfs://filer/%00",
        "sec=krb5p,xprtsec=mtls, cafile=a,cert=b,key=c,servername=d", "nconnect=16,spread=1,resvport=auto",
        "port=1,mountport=65535,rpcbindport=111,rsize=64K,wsize=1MiB,maxentries=9,srcaddr=::1,if=lo",
        "nfs://[::1%]/x", "nfs://[fe80::1%:1%25e]/x",
        "4096", "1.5G", " 10 MiB\r\n", "8191.999999P", "9223372036854775807",
    ])


def glob() -> Iterable[bytes]:
    return (f"{pattern}\0{path}".encode() for pattern, path in [
        ("*.o", "src/main.o"), ("/build/", "build"), ("./doc/*.txt", "doc/a.txt"), ("a/**/b", "a/x/y/b"),
        ("**/logs/**", "logs/today"), ("[!a-c]?\\*", "dx*"), ("[[:digit:]]]", "7]"), ("[]x", "[]x"), ("/", "a"),
        ("*a" * 30 + "b", "a" * 100),
    ])


def list_file() -> Iterable[bytes]:
    files = [b"a\nb", b"\xef\xbb\xbfa\r\n\r\n \t\n b \r\n", b"a\0\0b\n\0", "a\n".encode("utf-16"), b"x" * 16384,
             b"a\n" + b"x" * 16385, b"a\rb\r"]
    return (mode + file for file in files for mode in (b"\0", b"\1"))


def resume() -> Iterable[bytes]:
    check_mended = 1 << 10
    progress = xdr(1 << 25)
    yield from (struct.pack(">H", 1 << change >> 1) + progress for change in range(12))
    newer_version = bytes(len("nfscp-resume ")) + bytes([ord("1") ^ ord("2")])
    for damage in b"\1", b"\xff", b"\0" + newer_version, b"\0" + bytes(600):
        yield from (struct.pack(">H", changes) + progress + damage for changes in (0, check_mended))


TARGETS: dict[str, Callable[[], Iterable[bytes]]] = {
    "record": record, "reply": reply, "client": client, "location": location, "glob": glob, "list": list_file,
    "resume": resume, "compound": compound, "attributes": attributes,
}


def write(target: str, directory: Path) -> list[Path]:
    directory.mkdir(parents=True, exist_ok=True)
    files = {directory / f"seed-{number}": seed for number, seed in enumerate(TARGETS[target]())}
    for file, seed in files.items():
        file.write_bytes(seed)
    return list(files)


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]))
