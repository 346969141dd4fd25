"""Runs that have no use for TLS or Kerberos, or no means."""
import os

from harness import BUILD, Case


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
