"""Reading and listing on real servers, and each way in which they refuse."""
import json
from urllib.parse import urlsplit

import sample
from real import VERSION, RealCase


class Fetch(RealCase):
    def test_files_arrive_whole(self):
        for name in "empty", "small", "large", "deep/er/caf\u00e9 #1":
            with self.subTest(name):
                self.assertTrue(self.tool("nfscat", self.url(f"sample/{name}")).stdout == sample.FILES[name])

    def test_a_range(self):
        done = self.tool("nfscat", "--offset", 1048570, "--length", 20, self.url("sample/large"))
        self.assertEqual(done.stdout, sample.FILES["large"][1048570:1048590])

    def test_through_a_symlink(self):
        self.assertEqual(self.tool("nfscat", self.url("sample/link")).stdout, sample.FILES["small"])


class List(RealCase):
    def test_exports(self):
        paths = sorted(urlsplit(url).path for url in (self.export, self.secure, self.readonly))
        self.assertEqual(self.lines("nfsls", self.host), paths)

    def test_a_tree_of_several_pages(self):
        wanted = {*sample.FILES, "link", "deep", "deep/er", "many"}
        self.assertEqual(sorted(self.lines("nfsls", "-R", self.url("sample"))), sorted(wanted))

    def test_attributes(self):
        entries = {entry["name"]: entry for entry in map(json.loads, self.lines("nfsls", "--json", self.url("sample")))}
        self.assertEqual(entries["large"]["size"], len(sample.FILES["large"]))
        self.assertEqual(entries["private"]["mode"], "0600")
        self.assertEqual(entries["deep"]["type"], "directory")
        self.assertEqual(entries["link"]["target"], "deep/../small")


class Refusals(RealCase):
    def test_a_missing_file(self):
        self.assertIn("absent", self.fails(3, "nfscat", self.url("sample/absent")))

    def test_a_missing_export_names_the_others(self):
        self.assertIn(urlsplit(self.readonly).path, self.fails(3, "nfscat", f"{self.host}/absent/file"))

    def test_another_user(self):
        self.assertIn("4242", self.fails(4, "nfscat", "-o", "uid=4242,gid=4242", self.url("sample/private")))

    def test_an_unprivileged_source_port(self):
        is_hidden = self.kind == "ganesha" and VERSION == 4
        self.assertIn("insecure", self.fails(3 if is_hidden else 4, "nfscat",
                                             f"{self.secure}/sample/small?resvport=no"))

    def test_root_takes_a_reserved_port_by_itself(self):
        self.assertEqual(self.tool("nfscat", f"{self.secure}/sample/small").stdout, sample.FILES["small"])

    def test_a_read_only_export(self):
        self.put_local("file", b"new")
        self.assertRegex(self.fails(4, "nfscp", "file", f"{self.readonly}/{self.own}"), "(?i)read-only")
        self.fails(3, "nfscat", self.url(self.own))
