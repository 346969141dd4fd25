"""Kerberos under NFSv4, where each export's flavour is found on the way. It runs inside with-kerberos."""
import os
import subprocess
from pathlib import Path

import sample
from harness import differing, snapshot, with_options
from real import RealCase
from waiting import wait_until

FLAVOURS = "krb5", "krb5i", "krb5p"
ALICE = 4242


class Kerberos(RealCase):
    def setUp(self) -> None:
        super().setUp()
        self.remote = Path(os.environ["NFSC_TEST_DIRECTORY"], self.own)
        self.remote.mkdir()
        self.remote.chmod(0o777)
        self.no_ticket = {"KRB5CCNAME": f"FILE:{self.work}/empty"}

    def at(self, export: str, path: str = "", user: str = "", **options: object) -> str:
        return with_options(f"nfs://{user}{os.environ['NFS_HOST']}/{export}/{self.own}/{path}", options)

    def test_round_trip(self):
        for size in 0, 1, 65537, 3_000_001:
            self.put_local(f"tree/deep/{size}", size)
        for flavour in FLAVOURS:
            self.tool("nfscp", "-r", "tree", self.at(flavour, flavour, sec=flavour))
            self.tool("nfscp", "-r", self.at(flavour, flavour, sec=flavour), flavour)
            self.assertEqual(differing(snapshot(self.local / flavour), snapshot(self.local / "tree")), [])

    def test_the_flavour_comes_from_the_export(self):
        for flavour in FLAVOURS:
            self.tool("nfstool", "mkdir", self.at(flavour, flavour))
            self.assertEqual((self.remote / flavour).stat().st_uid, ALICE)

    def test_a_copy_between_two_flavours(self):
        self.tool("nfscp", self.url("sample/large"), self.at("krb5p", "copy"))
        self.assertTrue((self.remote / "copy").read_bytes() == sample.FILES["large"], "the bytes differ")
        self.assertEqual((self.remote / "copy").stat().st_uid, ALICE)

    def test_a_principal_in_the_url_from_a_keytab(self):
        env = self.no_ticket | {"KRB5_CLIENT_KTNAME": os.environ["NFS_KEYTAB"]}
        self.remote.chmod(0o700)
        self.tool("nfstool", "mkdir", self.at("krb5", "made", "root@"), env=env)
        self.assertEqual((self.remote / "made").stat().st_uid, 0)

    def test_exports_of_every_flavour_are_listed(self):
        self.assertLessEqual({f"/{flavour}" for flavour in FLAVOURS},
                             set(self.lines("nfsls", f"nfs://{os.environ['NFS_HOST']}")))

    def test_no_ticket(self):
        self.assertRegex(self.fails(4, "nfsls", self.at("krb5"), env=self.no_ticket),
                         "(?s)no Kerberos ticket.*run kinit")

    def test_a_flavour_that_the_export_lacks(self):
        self.assertRegex(self.fails(4, "nfsls", self.at("krb5p", sec="krb5")), "hint: .*sec")

    def test_a_denial_names_the_principal(self):
        self.remote.chmod(0o700)
        self.assertIn("principal alice@NFS.TEST", self.fails(4, "nfsls", self.at("krb5")))

    def test_the_server_restarts_in_mid_copy(self):
        data = sample.FILES["large"]
        upload = self.start("nfscp", "-", self.at("krb5p", "copy"), stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        assert upload.stdin
        upload.stdin.write(data)
        upload.stdin.flush()
        wait_until(lambda: any(file.stat().st_size for file in self.remote.iterdir()))
        subprocess.run([os.environ["NFS_RESTART"]], check=True)
        said = upload.communicate(data, timeout=120)[1]
        self.assertEqual(upload.returncode, 0, said)
        self.assertTrue((self.remote / "copy").read_bytes() == 2 * data, "the bytes differ")
