"""Each command, flag and connection option is in --help, the man pages and the completions."""
import os
import re
import shlex
import subprocess
import tempfile
from functools import cache

from harness import BUILD, SOURCE, ToolCase
from shells import Bash, Fish, Zsh

COMMANDS = re.findall(r'\{"(\w+)", command_', (SOURCE / "cli/nfstool/main.c").read_text())
MOUNT = ["nfsmount"] if (BUILD / "nfsmount").exists() else []
PROGRAMS = ["nfscat", "nfscp", "nfsls", *MOUNT, "nfstool", *(f"nfstool {command}" for command in COMMANDS)]
SYMBOLIC_MODES = {"-r", "-w", "-x", "-X", "-s", "-t"}  # only look like flags

KEYS = set(re.findall(r'^\t\{"([-\w]+)", \w+,', (SOURCE / "lib/config/option_table.c").read_text(), re.M))
# Accepted for the sake of old URLs, and not advertised.
LIBNFS_KEYS = {"timeo", "retrans", "autoreconnect", "tcp-syncnt", "readdir-buffer", "dircache",
               "readahead", "pagecache", "auto-traverse-mounts", "debug"}
OWN_KEYS = KEYS - LIBNFS_KEYS


@cache
def ask_the_tools() -> dict[str, tuple[set[str], str]]:
    """For each program, the flags that it gives to getopt_long, and its help."""
    answers = {}
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-D_GNU_SOURCE", "-shared", "-fPIC",
                        "-o", f"{directory}/spy.so", SOURCE / "tests/manual/getopt_spy.c", "-ldl"], check=True)
        env = os.environ | {"LD_PRELOAD": f"{directory}/spy.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        for program in PROGRAMS:
            tool, *command = program.split()
            done = subprocess.run([BUILD / tool, *command, "--help"], env=env, capture_output=True, text=True,
                                  check=True)
            flags = set(re.findall(r"^flags:(.*)", done.stderr, re.M)[-1].split())
            answers[program] = flags - (SYMBOLIC_MODES if command == ["chmod"] else set()), done.stdout
    return answers


def marked(macro: str, text: str) -> set[str]:
    """The words after an mdoc macro, as in `Fl a , b` or `Cm yes | no`."""
    lists = re.findall(rf"\b{macro} ([-\w]+(?: [,|] (?![A-Z][a-z]\b)[-\w]+)*)", text)
    return {word for words in lists for word in re.split(" [,|] ", words)}


def flags_in(text: str) -> set[str]:
    """The flags that a piece of a page gives an item to."""
    return {f"-{word}" for word in marked("Fl", "\n".join(re.findall(r"^\.It .*", text, re.M)))}


def page(name: str) -> str:
    return (SOURCE / "man" / name).read_text()


def manual_of(program: str) -> str:
    """A tool's page, or the part of nfstool's for one command."""
    tool, _, command = program.partition(" ")
    introduction, *sections = re.split(r"(?m)^\.Ss ", page(f"{tool}.1"))
    if tool != "nfstool":
        return page(f"{tool}.1")
    return next(text for text in sections if text.startswith(f"{command} ")) if command else introduction


class Flags(ToolCase):
    def test_the_tables_were_found(self):
        self.assertIn("diagnose", COMMANDS)
        self.assertLess(LIBNFS_KEYS | {"uid"}, KEYS)
        self.assertIn(f"OPTION_COUNT = {len(KEYS)} ", (SOURCE / "lib/config/option_table.h").read_text())
        self.assertLess({"-a", "--sync", "--exclude", "--help"}, ask_the_tools()["nfscp"][0])

    def test_help(self):
        for program, (flags, text) in ask_the_tools().items():
            listed = re.findall(r"^ {2,6}(-[-\w]+(?:, -[-\w]+)*)", text, re.M)
            self.assertEqual(set(", ".join(listed).split(", ")), flags, program)
            keys = text.rpartition("\nKeys ")[2].partition("\n\n")[0]
            self.assertEqual(set(re.findall(r"(\w+)=", keys)), OWN_KEYS, program)

    def test_man_pages(self):
        shared = flags_in(page("nfsclient.7"))
        for program, (flags, _) in ask_the_tools().items():
            own = flags_in(manual_of(program))
            self.assertEqual(flags - shared - own, set(), f"the page lacks these of {program}")
            self.assertEqual(own - flags, set(), f"{program} lacks these of the page")
        self.assertEqual(shared - ask_the_tools()["nfsls"][0], set())
        options = page("nfsclient.7").partition(".Ss Connection options")[2].partition("\n.Ss ")[0]
        self.assertEqual(LIBNFS_KEYS - marked("Cm", options), set())
        self.assertEqual(set(re.findall(r"^\.It Cm (\w+)", options, re.M)) - OWN_KEYS, set())
        self.assertEqual(OWN_KEYS - marked("Cm", "".join(re.findall(r"^\.It .*\n", options, re.M))), set())

    def check_completion(self, shell: Bash | Zsh | Fish) -> None:
        for program, (flags, _) in ask_the_tools().items():
            self.assertEqual(flags - shell.candidates(f"{program} -"), set(), program)
        for tool in "nfscat", "nfscp", "nfsls", "nfstool rm":
            self.assertEqual({f"{key}=" for key in OWN_KEYS} - shell.candidates(f"{tool} -o "), set(), tool)
        for tool in MOUNT:
            self.assertLess({"allow_other", "actimeo=", "uid="}, shell.candidates(f"{tool} -o "))
        self.assertEqual(set(COMMANDS) - shell.candidates("nfstool "), set())

    def test_bash(self):
        self.check_completion(Bash(self))

    def test_zsh(self):
        self.check_completion(Zsh(self))

    def test_fish(self):
        self.check_completion(Fish(self))
