"""Just enough of an RPC client to test the test server without the library."""
import socket
import struct

from harness import Case
from xdr import LAST_FRAGMENT, framed, word, xdr

NFS, MOUNT, RPCBIND, NFSACL = 100003, 100005, 100000, 100227
PORT_OF = {NFS: "nfsport", MOUNT: "mountport", RPCBIND: "rpcbindport"}
PROCEDURES = """NULL GETATTR SETATTR LOOKUP ACCESS READLINK READ WRITE CREATE MKDIR SYMLINK MKNOD REMOVE RMDIR RENAME
    LINK READDIR READDIRPLUS FSSTAT FSINFO PATHCONF COMMIT""".split()
ATTRIBUTES_SIZE = 84
NO_CHANGE = (0,) * 6


class Reply:
    def __init__(self, data: bytes) -> None:
        self.data = data

    def take(self, size: int) -> bytes:
        assert size <= len(self.data), "the reply is too short"
        taken, self.data = self.data[:size], self.data[size:]
        return taken

    def words(self, count: int) -> tuple[int, ...]:
        return struct.unpack(f">{count}I", self.take(4 * count))

    def word(self) -> int:
        return self.words(1)[0]

    def opaque(self) -> bytes:
        size = self.word()
        return self.take(size + -size % 4)[:size]

    def attributes(self) -> tuple[int, ...]:
        return self.words(ATTRIBUTES_SIZE // 4) if self.word() else ()

    def wcc(self) -> None:
        self.take(24 * self.word())
        self.attributes()


class Link:
    def __init__(self, port: int, host: str, source_port: int = 0) -> None:
        self.socket = socket.create_connection((host, port), 20, ("127.0.0.1", source_port))
        self.stream = self.socket.makefile("rb")
        self.xid = 0
        self.fragments: list[int] = []

    def close(self) -> None:
        self.stream.close()
        self.socket.close()

    def send(self, program: int, version: int, procedure: int, *args: int | bytes, uid: int = 0) -> None:
        self.xid += 1
        call = xdr(self.xid, 0, 2, program, version, procedure, 1, xdr(0, b"", uid, uid, 0), 0, b"", *args)
        self.socket.sendall(framed(call))

    def read(self, size: int) -> bytes:
        data = self.stream.read(size)
        if len(data) < size:
            raise ConnectionError
        return data

    def receive(self) -> Reply:
        data, mark, self.fragments = b"", 0, []
        while not mark & LAST_FRAGMENT:
            mark = word(self.read(4))
            self.fragments.append(mark & ~LAST_FRAGMENT)
            data += self.read(self.fragments[-1])
        return Reply(data)

    def call(self, program: int, version: int, procedure: int, *args: int | bytes, uid: int = 0) -> Reply:
        """The results of a call that must be accepted."""
        self.send(program, version, procedure, *args, uid=uid)
        reply = self.receive()
        assert reply.words(6) == (self.xid, 1, 0, 0, 0, 0), "the call was refused"
        return reply


class RawCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.root = self.mount(b"/export")
        self.link = self.connect(NFS)

    def connect(self, program: int, host: str = "127.0.0.1") -> Link:
        link = Link(self.server.ports[PORT_OF[program]], host)
        self.addCleanup(link.close)
        return link

    def mount(self, path: bytes) -> bytes:
        reply = self.connect(MOUNT).call(MOUNT, 3, 1, path)
        self.assertEqual(reply.word(), 0)
        return reply.opaque()

    def nfs(self, procedure: str, *args: int | bytes, status: str = "OK", uid: int = 0) -> Reply:
        """The results that follow the status."""
        reply = self.link.call(NFS, 3, PROCEDURES.index(procedure), *args, uid=uid)
        self.assertEqual((reply.word() == 0, self.server.calls()[-1].status), (status == "OK", status))
        return reply

    def lookup(self, name: bytes) -> bytes:
        return self.nfs("LOOKUP", self.root, name).opaque()

    def read(self, handle: bytes, offset: int, count: int) -> tuple[bytes, int]:
        reply = self.nfs("READ", handle, 0, offset, count)
        reply.attributes()
        _, eof = reply.words(2)
        return reply.opaque(), eof

    def write(self, handle: bytes, offset: int, data: bytes, stable: int = 0) -> tuple[int, ...]:
        """The count, the stability and the verifier's two words."""
        reply = self.nfs("WRITE", handle, 0, offset, len(data), stable, data)
        reply.wcc()
        return reply.words(4)

    def page(self, cookie: tuple[int, ...] = (0, 0)) -> tuple[dict[bytes, tuple[int, ...]], int]:
        """The root's next names with their cookies, and whether they are the last."""
        reply = self.nfs("READDIRPLUS", self.root, *cookie, 0, 0, 2048, 2048)
        reply.attributes()
        reply.take(8)
        cookies = {}
        while reply.word():
            reply.take(8)
            name = reply.opaque()
            cookies[name] = reply.words(2)
            reply.attributes()
            if reply.word():
                reply.opaque()
        return cookies, reply.word()
