"""Runs that have no use for TLS or Kerberos, or no means."""
import os
import socket
import struct

from harness import BUILD, Case
from waiting import BRIEF


class Unused(Case):
    def test_neither_library_starts(self):
        """Each begins by opening its configuration, and would wait for ever on a FIFO."""
        os.mkfifo(self.work / "fifo")
        env = dict.fromkeys(["OPENSSL_CONF", "KRB5_CONFIG"], str(self.work / "fifo"))
        data = self.put("file", 10)
        for sec, offered in (None, "1:390003"), ("sys", "390003:1"):
            done = self.tool("nfscat", self.url("file", sec=sec), env=env, fault=f"MNT flavors={offered}", seconds=20)
            self.assertEqual(done.stdout, data)

    def without_a_ticket(self) -> dict[str, str]:
        return {"KRB5_CONFIG": os.devnull, "KRB5CCNAME": f"FILE:{self.work}/absent",
                "KRB5_CLIENT_KTNAME": f"FILE:{self.work}/absent"}

    def test_kerberos_never_falls_back(self):
        said = self.fails(4, "nfsls", self.url(sec="krb5p"), env=self.without_a_ticket())
        built_in = "gssapi" in (BUILD / "libnfsclient.pc").read_text()
        self.assertIn("no Kerberos ticket" if built_in else "this build of libnfsclient has no Kerberos", said)
        self.assertEqual(self.server.calls("nfs"), [])

    def test_sys_is_chosen_without_a_ticket(self):
        self.tool("nfsls", self.url(), env=self.without_a_ticket(), fault="MNT flavors=390005:1")
        self.assertEqual({call.flavor for call in self.server.calls("nfs")}, {1})

    def test_a_silent_kdc_is_not_waited_for(self):
        """Kerberos itself would wait for it for over 20 s."""
        if "gssapi" not in (BUILD / "libnfsclient.pc").read_text():
            self.skipTest("built without Kerberos")
        entry = struct.pack(">HH4sH5sIIBHH32x", 1, 4, b"TEST", 5, b"alice", 1, 0, 1, 18, 32)
        (self.work / "keytab").write_bytes(struct.pack(">HI", 0x502, len(entry)) + entry)
        with socket.create_server(("127.0.0.1", 0)) as kdc:
            (self.work / "krb5.conf").write_text(
                "[libdefaults]\ndefault_realm=TEST\ndns_lookup_kdc=false\ndns_uri_lookup=false\n"
                "dns_canonicalize_hostname=false\nudp_preference_limit=1\n"
                f"[realms]\nTEST={{\nkdc=127.0.0.1:{kdc.getsockname()[1]}\n}}\n")
            env = {"KRB5_CONFIG": str(self.work / "krb5.conf"), "KRB5CCNAME": "MEMORY:",
                   "KRB5_CLIENT_KTNAME": f"FILE:{self.work}/keytab"}
            # At exit, MIT's library destroys a lock that the thread which still waits for the KDC has used.
            env["TSAN_OPTIONS"] = "report_bugs=0"
            self.fails(5, "nfsls", self.url(sec="krb5", timeout=BRIEF), env=env, seconds=9)
            kdc.setblocking(False)
            kdc.accept()[0].close()
