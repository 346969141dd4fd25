"""What a tab does in each shell, with the test server behind it."""
import os

from harness import Case
from shells import Bash, Fish, Interactive, Zsh

URL = "nfs://127.0.0.1/export/"
PLAIN = "127.0.0.1:/export/"
ODD_NAMES = ["a b", "b'c", 'c"d', "d$(touch ran)", "e`touch ran`", "f%41", "g*", "h?x=1", "i[j]", "j\\k", "k:l=m@n",
             "l!!", "m;n&o|p", "n#é", "o{p,q}~", "p'", "q<r>", "r "]


class InZsh(Case):
    shell_type: type[Interactive] = Zsh

    def setUp(self):
        super().setUp()
        self.shell = self.shell_type(self, NFSCLIENT_OPTIONS=self.options)

    def expect(self, keys: str, word: str) -> None:
        self.assertEqual(self.shell.last_word(keys), word, keys)

    def test_commands_flags_and_values(self):
        self.expect("nfstool diag\t", "diagnose")
        self.expect("nfstool -v --timeout 5 du --app\t", "--apparent-size")
        self.expect("nfstool >out diag\t", "diagnose")
        self.expect("nfstool rm --app\t", "--app")
        self.expect("nfstool sum -ra sha5\t", "sha512")
        self.expect("nfscp --expect md\tff", "md5:ff")
        self.expect("nfsls --type=d\tnext", "next")
        self.expect("nfsls -- --js\t", "--js")

    def test_connection_options(self):
        self.put_local("ca.pem")
        self.expect("nfsls -o ui\t7,xp\tm\t", "uid=7,xprtsec=mtls")
        self.expect("nfsls -locaf\t\t", "-locafile=ca.pem")
        self.expect("nfsls 'nfs://filer/a?uid=7&reado\ty\t", "nfs://filer/a?uid=7&readonly=yes")
        self.expect("nfscp --sparse=n\t", "--sparse=never")
        self.expect("nfsls --color=al\t", "--color=always")
        self.expect("nfsls --color n\t", "nfs://")

    def test_local_paths_only_where_a_tool_takes_them(self):
        self.put_local("notes and more")
        self.expect("nfscp no\t", "notes and more")
        self.expect("nfstool diff no\t", "notes and more")
        self.expect("nfscat --files-from no\t", "notes and more")
        self.expect("nfscat --files-from=no\t", "--files-from=notes and more")
        self.expect("nfscat n\t", "nfs://")
        self.expect("nfsmount n\t", "nfs://")
        self.expect("nfsmount filer:/ no\t", "notes and more")
        self.expect("nfscat filer:\t", "filer:/")

    def test_exports_directories_and_files(self):
        self.put("directory/file")
        (self.remote / "link").symlink_to("directory")
        for root in "nfs://127.0.0.1/", "NFS://127.0.0.1/", "127.0.0.1:/":
            self.expect(f"nfscat {root}e\td\t\t", f"{root}export/directory/file")
        self.expect(f"nfscp {URL}l\t\t", f"{URL}link/file")
        self.expect(f"nfscat {URL}directory/f\tnext", "next")
        self.expect(f"nfscat {URL}missing/f\t", f"{URL}missing/f")
        self.assertLessEqual({"directory/", "link/"}, self.shell.candidates(f"nfsls {URL}"))

    def test_odd_names_stay_text_inside_quotes(self):
        for name in ODD_NAMES:
            self.put(name)
        for quote, special in ("'", "'\\!$"), ('"', '"\\!$`'):
            for name in filter(set(special).intersection, ODD_NAMES):
                self.expect(f"nfscat {quote}{PLAIN}{name[0]}\t", PLAIN + name)
        self.assertEqual(os.listdir(self.local), [])

    def test_odd_names_stay_text_and_are_entered(self):
        for name in ODD_NAMES:
            self.put(f"{name}/inner")
        for name in ODD_NAMES:
            self.expect(f"nfscat {PLAIN}{name[0]}\ti\t", f"{PLAIN}{name}/inner")
        for name in "a b", "f%2541", "g%2A", "h%3Fx=1", "i%5Bj]", "l!!", "n#é":
            self.expect(f"nfscat {URL}{name[0]}\ti\t", f"{URL}{name}/inner")
        self.expect(f"nfscat {PLAIN}'d$(touch ran)'/\t", f"{PLAIN}d$(touch ran)/inner")
        self.assertEqual(os.listdir(self.local), [])


class InBash(InZsh):
    """The same, and what does not depend on the shell."""

    shell_type = Bash

    def test_dot_files_are_offered_after_a_dot(self):
        self.put(".hidden")
        self.put("shown")
        self.expect(f"nfscat {URL}\t", f"{URL}shown")
        self.expect(f"nfscat {URL}.\t", f"{URL}.hidden")

    def test_the_options_of_the_line_reach_the_server(self):
        self.put("file")
        for flag in "-o uid=7", "-louid=7", "--options=uid=7", "-o gid=1 --options 'uid=7'":
            self.server.forget_calls()
            self.expect(f"nfsls {flag} {URL}\t", f"{URL}file")
            self.assertEqual({call.uid for call in self.server.calls("READDIRPLUS")}, {7})

    def test_control_characters_never_reach_the_terminal(self):
        self.put("a\n\x1b[2J")
        self.put(os.fsdecode(b"b\x9b"))
        self.expect(f"nfscat {URL}a\t", f"{URL}a%0A%1B%5B2J")
        self.expect(f"nfscat {URL}b\t", f"{URL}b%9B")
        self.expect(f"nfscat {PLAIN}\t", PLAIN)

    def test_a_silent_server_is_given_up(self):
        self.put("file")
        self.server.fault("nfs drop=call")
        self.expect(f"nfscat -o timeout=0 {URL}f\t", f"{URL}f")


class InFish(Case):
    def test_commands_values_and_paths(self):
        shell = Fish(self, NFSCLIENT_OPTIONS=self.options)
        self.put("a b/$(touch ran)")
        self.put_local("notes")
        self.assertEqual(shell.candidates("nfstool rm"), {"rm", "rmdir"})
        self.assertEqual(shell.candidates("nfsls --type "), {"f", "d", "l"})
        self.assertEqual(shell.candidates("nfscp no"), {"notes"})
        self.assertEqual(shell.candidates("nfscat n"), {"nfs://"})
        self.assertEqual(shell.candidates(f"nfscat {URL}a"), {f"{URL}a b/"})
        self.assertEqual(shell.candidates(f"nfscat '{PLAIN}a b/"), {f"{PLAIN}a b/$(touch ran)"})
        self.assertEqual(os.listdir(self.local), ["notes"])
