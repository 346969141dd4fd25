"""RPC-with-TLS, on the test server."""
import functools
import os
import subprocess
import tempfile
from pathlib import Path

import certificates
from checks import MARKER, Checks
from harness import MIB, Case
from relay import Relay
from waiting import wait_until

RPC_TLS_SERVER = "1.3.6.1.5.5.7.3.34"


@functools.cache
def key_files() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as directory:
        certificates.write(Path(directory), "DNS:localhost,DNS:server.nfs.test,IP:127.0.0.1")
        return {file.name: file.read_bytes() for file in Path(directory).iterdir()}


class TlsCase(Checks, Case):
    def setUp(self) -> None:
        super().setUp()
        self.keys = self.directory("keys")
        self.settings = self.keys / "settings"
        for name, content in key_files().items():
            (self.keys / name).write_bytes(content)
        self.offer()
        self.serve("--tls", self.settings)

    def offer(self, *lines: str, certificate: str = "server") -> None:
        self.settings.write_text("\n".join([f"Certificate {self.keys}/{certificate}.pem",
                                            f"PrivateKey {self.keys}/{certificate}.key", *lines]))

    def require_client_certificate(self) -> None:
        self.offer(f"VerifyCAFile {self.keys}/ca.pem", "VerifyMode Require")

    def tls(self, path: str = "", options: dict[str, object] | None = None, host: str = "127.0.0.1") -> str:
        chosen = {"xprtsec": "tls", "cafile": self.keys / "ca.pem"} | (options or {})
        return self.url(path, export="/export", host=host, server=None, **chosen)

    def assert_accepted(self, options: dict[str, object] | None = None, host: str = "127.0.0.1") -> None:
        data = self.put("file", 10)
        self.assertEqual(self.tool("nfscat", self.tls("file", options, host)).stdout, data)


class Working(TlsCase):
    def test_round_trip(self):
        self.assert_round_trip(self.tls("tree"))

    def test_round_trip_with_a_client_certificate(self):
        self.require_client_certificate()
        self.assert_round_trip(self.tls("tree", certificates.identity(self.keys, "client")))

    def test_marker_shows_only_in_clear(self):
        for mode, shows in ("none", True), ("tls", False):
            relay = Relay(self.server.ports["nfsport"])
            self.addCleanup(relay.close)
            self.send_marker(self.tls(mode, {"xprtsec": mode, "nfsport": relay.port}))
            self.assertEqual(relay.saw(MARKER), (shows, shows))

    def test_calls_stay_pipelined(self):
        self.put("file", MIB)
        self.server.fault("READ from=1 drop=call")
        self.start("nfscat", self.tls("file", {"rsize": "64K", "timeout": 0}), stdout=subprocess.DEVNULL)
        wait_until(lambda: len({call.offset for call in self.server.calls("READ") if call.offset}) > 1,
                   "the second READ waited for the first")

    def test_names_that_the_certificate_lists(self):
        self.assert_accepted(host="localhost")
        self.assert_accepted({"servername": "Server.NFS.test"})
        self.assert_accepted({"servername": "server.nfs.test."})

    def test_purpose_of_an_rpc_server(self):
        certificates.leaf(self.keys, "server", "IP:127.0.0.1", RPC_TLS_SERVER)
        self.assert_accepted()

    def test_server_that_selects_no_protocol(self):
        self.offer("ALPN none")
        self.assert_accepted()

    def test_key_in_the_certificate_file(self):
        both = self.keys / "both.pem"
        both.write_text((self.keys / "client.pem").read_text() + (self.keys / "client.key").read_text())
        self.require_client_certificate()
        self.assert_accepted({"xprtsec": "mtls", "cert": both})

    def test_system_trust_store(self):
        self.tool("nfsls", self.tls("", {"cafile": None}), env={"SSL_CERT_FILE": str(self.keys / "ca.pem")})

    def test_one_port_for_mount_and_nfs(self):
        self.serve("--tls", self.settings, "--one-port")
        port = self.server.ports["nfsport"]
        self.assert_accepted({"nfsport": port, "mountport": port})


class Reconnecting(TlsCase):
    def test_cut_connections(self):
        data = self.put_local("file", 2 * MIB)
        url = self.tls("file", {"rsize": "64K", "wsize": "64K"})
        self.tool("nfscp", "file", url, fault=["WRITE nth=3 cut=before", "COMMIT nth=1 restart"])
        done = self.tool("nfscat", url, fault=["READ nth=3 cut=mid", "READ nth=20 cut=after"])
        self.assertTrue(done.stdout == data)

    def test_no_clear_text_once_tls_is_gone(self):
        self.put("file", MIB)
        said = self.fails(4, "nfscat", self.tls("file", {"rsize": "64K", "nconnect": 1}),
                          fault=f"READ nth=2 cut=before run=rm {self.settings}")
        first = self.server.calls("READ")[0].connection
        self.assertIn("does not offer TLS", said)
        self.assertEqual({call.proc for call in self.server.calls("nfs") if call.connection != first}, {"NULL"})

    def test_certificate_is_checked_again(self):
        self.put("file", MIB)
        certificates.leaf(self.keys, "impostor", "IP:127.0.0.1", issuer="other-ca")
        said = self.fails(4, "nfscat", self.tls("file", {"rsize": "64K", "nconnect": 1}),
                          fault=f"READ nth=2 cut=before run=sed -i s/server[.]/impostor./ {self.settings}")
        self.assertIn("unknown authority", said)

    def test_damage_on_the_way(self):
        data = self.put("file", MIB)
        relay = Relay(self.server.ports["nfsport"], damage_piece=8)
        self.addCleanup(relay.close)
        done = self.tool("nfscat", "-v", self.tls("file", {"nfsport": relay.port, "nconnect": 1}))
        self.assertIn(b"TLS failed", done.stderr)
        self.assertTrue(done.stdout == data)


class Refusals(TlsCase):
    def test_server_without_tls(self):
        self.settings.unlink()
        self.assert_refused(self.tls(), "does not offer TLS", "turn it on")
        self.assertEqual({call.proc for call in self.server.calls("nfs")}, {"NULL"})

    def test_probe_accepted_without_the_verifier(self):
        self.settings.unlink()
        self.server.fault("nfs flavor=7 reject=PROC_UNAVAIL")
        self.assert_refused(self.tls(), "does not offer TLS", "turn it on")
        self.assertNotEqual(self.server.hits(), [0])

    def test_older_protocol(self):
        self.offer("MaxProtocol TLSv1.2")
        self.assert_refused(self.tls(), "no TLS 1.3 session", "must allow TLS 1.3")

    def test_unknown_authority(self):
        for authority in self.keys / "other-ca.pem", None:
            self.assert_refused(self.tls("", {"cafile": authority}), "unknown authority", "cafile")

    def test_wrong_name(self):
        for name in "other.nfs.test", "127.0.0.2":
            self.assert_refused(self.tls("", {"servername": name}), f"not for the name {name}", "servername")

    def test_impossible_name(self):
        for name in ".nfs.test", ".", "n" * 256:
            self.assertIn("not a name", self.fails(2, "nfsls", self.tls("", {"servername": name})))

    def test_wildcard(self):
        certificates.leaf(self.keys, "server", "DNS:*.nfs.test")
        self.assert_refused(self.tls("", {"servername": "server.nfs.test"}), "not for the name", "wildcards")

    def test_wrong_purpose(self):
        certificates.leaf(self.keys, "server", "IP:127.0.0.1", "clientAuth")
        self.assert_refused(self.tls(), "certificate is not acceptable", "purpose")

    def test_expired_certificate(self):
        certificates.expire(self.keys, "server")
        self.assert_refused(self.tls(), "certificate has expired", "renew it")

    def test_missing_client_certificate(self):
        self.require_client_certificate()
        self.assert_refused(self.tls(), "requires a client certificate", "xprtsec=mtls")
        self.assert_refused(self.tls("", {"xprtsec": "mtls"}), "needs a client certificate", "cert and key")

    def test_refused_client_certificate(self):
        self.require_client_certificate()
        certificates.expire(self.keys, "client")
        for name in "stranger", "client":
            self.assert_refused(self.tls("", certificates.identity(self.keys, name)),
                                "refused the client certificate", "authority that the server trusts")

    def test_unusable_key(self):
        certificates.openssl(self.keys, "pkey -in client.key -aes128 -passout pass:secret -out locked.key")
        for key, why in [("absent.key", "No such file"), ("locked.key", "passphrase"), ("client.pem", "holds no key"),
                         ("stranger.key", "another certificate")]:
            options = certificates.identity(self.keys, "client") | {"key": self.keys / key}
            self.assert_refused(self.tls("", options), f"cannot use the client key [^\n]*{key}: [^\n]*{why}", "PEM")

    def test_unusable_authority_file(self):
        self.assert_refused(self.tls("", {"cafile": self.keys / "absent"}), "authority's certificate", "No such file")

    def test_denial_in_clear_hints_at_tls(self):
        self.server.fault("GETATTR,LOOKUP,ACCESS,LIST status=ACCES")
        self.assert_refused(self.url(), "Permission denied", "xprtsec=tls")

    def test_log_holds_no_key(self):
        self.require_client_certificate()
        log = os.fsdecode(self.tool("nfsls", "-vv", self.tls("", certificates.identity(self.keys, "client"))).stderr)
        self.assertIn("with TLS", log)
        self.assertNotIn((self.keys / "client.key").read_text().splitlines()[1], log)
