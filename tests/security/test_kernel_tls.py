"""RPC-with-TLS on the Linux kernel's server. It runs inside tests/interop/with-tls."""
import os
from pathlib import Path

import certificates
from checks import Checks
from harness import MIB, with_options


class KernelTls(Checks):
    def setUp(self) -> None:
        super().setUp()
        self.keys = Path(os.environ["NFS_TLS_KEYS"])

    def url(self, path: str, options: dict[str, object] | None = None, host: str = "") -> str:
        return with_options(f"nfs://{host or os.environ['NFS_HOST']}/srv/{path}",
                            {"xprtsec": "tls", "cafile": self.keys / "ca.pem"} | (options or {}))

    def test_round_trip(self):
        self.assert_round_trip(self.url("tls/tree"))

    def test_round_trip_with_a_client_certificate(self):
        self.assert_round_trip(self.url("mtls/other-tree", certificates.identity(self.keys, "client")))

    def test_many_connections_by_address(self):
        data = self.put_local("file", 24 * MIB)
        url = self.url("tls/file", {"nconnect": 8}, os.environ["NFS_ADDRESS"])
        self.tool("nfscp", "file", url, seconds=200)
        self.assertTrue(self.tool("nfscat", url, seconds=200).stdout == data)

    def test_unknown_authority(self):
        self.assert_refused(self.url("tls", {"cafile": self.keys / "other-ca.pem"}), "unknown authority", "cafile")

    def test_wrong_name(self):
        self.assert_refused(self.url("tls", host="alias.nfs.test"), "not for the name alias.nfs.test", "servername")

    def test_missing_client_certificate(self):
        self.assert_refused(self.url("mtls"), "Permission denied", "xprtsec=mtls")

    def test_refused_client_certificate(self):
        self.assert_refused(self.url("mtls", certificates.identity(self.keys, "stranger")),
                            "refused the client certificate", "authority that the server trusts")

    def test_clear_text_where_tls_is_required(self):
        self.assert_refused(self.url("tls", {"xprtsec": None}), "Permission denied", "xprtsec=tls")

    def test_tls_where_it_is_forbidden(self):
        self.assert_refused(self.url("plain"), "Permission denied", "no TLS")
