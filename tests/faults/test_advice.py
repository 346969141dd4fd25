"""Mistakes that are easy to make, and the advice that each gets."""
from faulty import FaultCase, isolated


class Advice(FaultCase):
    def test_an_option_of_mount_gets_our_word_for_it(self):
        for option, advice in ("ro", "readonly"), ("NoResvPort", "resvport=no"), ("nolock", "leave it out"):
            self.assertIn(advice, self.fails(2, "nfscat", "-o", option, self.url("file")))

    def test_a_question_mark_may_be_part_of_a_name(self):
        self.assertIn("%3F", self.fails(2, "nfscat", "nfs://127.0.0.1/export/page?id=7"))
        self.assertNotIn("%3F", self.fails(2, "nfscat", self.url("page", id=7)))

    def test_a_password_is_refused(self):
        self.assertIn("no password", self.fails(2, "nfscat", self.url("file", host="me:secret@127.0.0.1")))

    @isolated
    def test_a_url_with_one_slash(self):
        self.assertIn("two slashes", self.fails(5, "nfscat", "nfs:/127.0.0.1/export/file"))

    def test_a_tunnel_may_lead_to_another_server_than_rpcbind_does(self):
        port = self.server.ports["nfsport"]
        self.assertIn("mountport", self.read_fails(1, "nfs status=BADHANDLE", nfsport=port))
        self.assertNotIn("mountport", self.read_fails(1, "nfs status=BADHANDLE"))

    def test_a_symlink_out_of_the_exports_names_its_target(self):
        (self.remote / "link").symlink_to("/etc/passwd")
        self.assertIn("a symlink leads to /etc/passwd", self.fails(3, "nfscat", self.url("link")))

    def test_tls_is_suspected_only_until_the_server_has_looked_at_a_directory(self):
        self.assertIn("xprtsec", self.fails(4, "nfstool", "touch", self.url("new"), fault="nfs status=ACCES"))
        self.assertNotIn("xprtsec", self.fails(4, "nfstool", "touch", self.url("new"), fault="CREATE status=ACCES"))
