"""TLS from the first byte, with stunnel before the test server."""
import shutil
import socket
import subprocess

import certificates
from checks import MARKER, Checks
from harness import Case
from relay import Relay

ONLY_TLS_1_2 = "sslVersionMax=TLSv1.2"


class Tunnel(Checks, Case):
    def setUp(self) -> None:
        super().setUp()
        if not shutil.which("stunnel4"):
            self.skipTest("stunnel4 is not installed")
        self.keys = self.directory("keys")
        certificates.write(self.keys, "DNS:*.nfs.test,DNS:part*.other.test")

    def tunnel(self, *lines: str) -> int:
        """Starts stunnel on a socket that listens already, as systemd would, and returns the port."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port: int = listener.getsockname()[1]
            settings = self.work / f"stunnel.{port}"
            settings.write_text("\n".join([
                "foreground=quiet", "syslog=no", "[nfs]", f"accept=127.0.0.1:{port}",
                f"connect=127.0.0.1:{self.server.ports['nfsport']}", f"cert={self.keys}/server.pem",
                f"key={self.keys}/server.key", *lines, ""]))
            script = 'LISTEN_PID=$$ LISTEN_FDS=1 exec stunnel4 "$0" 3<&0 </dev/null'
            process = subprocess.Popen(["sh", "-c", script, str(settings)], stdin=listener.fileno())
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return port

    def through(self, port: int, path: str = "", options: dict[str, object] | None = None) -> str:
        chosen = (options or {}) | {"xprtsec": "tunnel", "nfsport": port}
        usual = {"cafile": self.keys / "ca.pem", "servername": "filer.nfs.test",
                 "mountport": self.server.ports["mountport"]}
        return self.url(path, export="/export", host="127.0.0.1", server=None, **usual | chosen)

    def test_round_trip(self):
        self.assert_round_trip(self.through(self.tunnel(), "new"))
        self.assert_round_trip(self.through(self.tunnel(ONLY_TLS_1_2), "old"))

    def test_nothing_shows_in_clear(self):
        relay = Relay(self.tunnel())
        self.addCleanup(relay.close)
        self.send_marker(self.through(relay.port, "file"))
        self.assertEqual(relay.saw(MARKER), (False, False))

    def test_a_cut_connection_is_replaced(self):
        data = self.put("file", 10)
        done = self.tool("nfscat", self.through(self.tunnel(), "file"), fault="READ nth=1 cut=before")
        self.assertEqual(done.stdout, data)

    def test_mount_on_the_same_port_takes_the_tunnel_too(self):
        self.serve("--one-port")
        port = self.tunnel()
        self.send_marker(self.through(port, "file", {"mountport": port}))

    def test_a_wildcard_stands_for_one_whole_label(self):
        port = self.tunnel()
        for name in "nfs.test", "a.b.nfs.test", "partial.other.test":
            self.assert_refused(self.through(port, "", {"servername": name}), f"not for the name {name}", "servername")

    def test_an_unknown_authority(self):
        url = self.through(self.tunnel(), "", {"cafile": self.keys / "other-ca.pem"})
        self.assert_refused(url, "unknown authority", "cafile")

    def test_client_certificates(self):
        for version in "sslVersionMin=TLSv1.3", ONLY_TLS_1_2:
            port = self.tunnel(version, "verifyChain=yes", f"CAfile={self.keys}/ca.pem")
            self.assert_refused(self.through(port), "requires a client certificate", "give the options cert and key")
            self.tool("nfsls", self.through(port, "", certificates.identity(self.keys, "client")))

    def test_a_port_without_tls(self):
        self.assert_refused(self.through(self.server.ports["nfsport"]), "does not take TLS from the first", "nfsport")
