"""What nfsclient(7) promises of every tool: options, lists, times, messages and exit statuses."""
import os
import signal
import subprocess
import time

from harness import MIB, Case

COMMANDS = """chmod chown df diagnose diff du getfacl getfattr ln lock mkdir mv report rm rmdir setfacl setfattr stat
              sum touch""".split()
PROGRAMS = [["nfscat"], ["nfscp"], ["nfsls"], ["nfstool"], *(["nfstool", command] for command in COMMANDS)]


class Flags(Case):
    def test_help_and_version(self):
        for program in PROGRAMS:
            text = self.tool(*program, "--help", env={"NFSCLIENT_OPTIONS": "bad=1"}).stdout.decode()
            self.assertRegex(text, rf"(?s)^Usage: {' '.join(program)} .*\nExamples:\n  .*{program[0]} ")
            self.assertLessEqual(max(map(len, text.splitlines())), 80, program)
            self.assertRegex(self.lines(*program, "--version")[0], rf"^{program[0]} \(libnfsclient\) \d+\.\d+\.\d+$")

    def test_usage_errors(self):
        for program in PROGRAMS:
            said = self.fails(2, *program, "--no-such-flag")
            self.assertRegex(said, rf"^{program[0]}: .*--no-such-flag.*\nhint: see '{' '.join(program)} --help'\n$")
        for program in PROGRAMS:
            self.fails(2, *program)
        self.assertIn("frob", self.fails(2, "nfstool", "frob"))
        self.assertIn("rsise", self.fails(2, "nfsls", "-o", "rsise=1", self.url()))
        self.assertIn("soon", self.fails(2, "nfsls", "--timeout", "soon", self.url()))
        self.assertIn("NFSCLIENT_OPTIONS", self.fails(2, "nfsls", self.url(), env={"NFSCLIENT_OPTIONS": "uid=x"}))

    def test_bad_last_operand_means_nothing_is_done(self):
        self.put("file")
        for program in ["nfscat"], ["nfsls"], ["nfstool", "rm"], ["nfstool", "mkdir"], ["nfstool", "chmod", "0"]:
            self.assertIn("smb", self.fails(2, *program, self.url("file"), "smb://host/share"))
            self.fails(2, *program, "--files-from", "-", stdin=f"{self.url('file')}\nfile\n".encode())
        self.assertEqual(self.server.calls(), [])

    def test_url_beats_flag_beats_environment(self):
        env = {"NFSCLIENT_OPTIONS": f"{self.options},uid=1,gid=1,groups=1"}
        self.tool("nfstool", "-o", "uid=2", "stat", "-o", "gid=2", self.url(rpcbindport=None, uid=3), env=env)
        call = self.server.calls("nfs")[-1]
        self.assertEqual((call.uid, call.gid, call.groups), (3, 2, "1"))

    def test_operands_share_a_client_unless_their_options_differ(self):
        self.put("file")
        said = self.tool("nfscat", "--stats", *[self.url("file")] * 9, self.url("file", uid=7)).stderr.decode()
        self.assertRegex(said, r"^(nfscat: \S+: [1-9]\d* calls, 0 retries, .* bytes received, round trip .*\n){2}$")

    def test_verbosity(self):
        said = [self.tool("nfsls", flag, self.url()).stderr for flag in ("-1", "-v", "-vv")]
        self.assertEqual([bool(text) for text in said], [False, False, True])
        self.assertEqual([b"READDIR" in text for text in said], [False, False, True])


class Lists(Case):
    def test_as_editors_save_them(self):
        self.put("a b", b"1")
        self.put("c ", b"2")
        self.put_local("list", "\ufeff127.0.0.1:/export/a b\r\n\r\n \t\n  127.0.0.1:/export/c ".encode())
        self.assertEqual(self.tool("nfscat", "-o", self.options, "--files-from", "list").stdout, b"12")

    def test_nul_items_are_not_trimmed(self):
        self.put("a\r\n", b"1")
        items = b"127.0.0.1:/export/a\r\n\0" * 2
        self.assertEqual(self.tool("nfscat", "-o", self.options, "-0", "--files-from", "-", stdin=items).stdout, b"11")

    def test_items_are_literal(self):
        self.put("file")
        self.assertIn("hint: wildcards", self.fails(3, "nfscat", "--files-from", "-", stdin=self.url("f*").encode()))

    def test_empty_list_is_no_failure(self):
        self.assertEqual(self.lines("nfscat", "--files-from", "-"), [])

    def test_refusals(self):
        url = self.url("a").encode()
        for items, cause in ((url + b"\0", "-0"), (url.decode().encode("utf-16"), "UTF-16"),
                             ((url + b"\r") * 2, "CR alone"), (url + b"a" * 20_000, "16384")):
            self.assertIn(cause, self.fails(2, "nfscat", "--files-from", "-", stdin=items))
        self.assertIn("absent", self.fails(3, "nfscat", "--files-from", "absent"))
        self.assertIn("local file", self.fails(2, "nfscat", "--files-from", self.url("list")))
        self.fails(2, "nfscat", "--files-from", "-", "--files-from", "-")


class Times(Case):
    def test_dates(self):
        noon = 1_769_860_800 * 10**9
        for text, wanted in (("2026-01-31 14:00", noon), ("2026/1/31 14:00:00", noon), ("2026-01-31t12:00z", noon),
                             (" 2026-01-31T13:00:00+01:00 ", noon), ("2026-01-31 12:00 utc", noon),
                             ("2026-01-31 07:00:00.000000001 -0500", noon + 1), ("@1769860800.5", noon + 5 * 10**8),
                             ("2026-01-31", noon - 14 * 3600 * 10**9)):
            self.tool("nfstool", "touch", "-d", text, self.url("file"), env={"TZ": "XYZ-2"})
            self.assertEqual((self.remote / "file").stat().st_mtime_ns, wanted, text)

    def test_ages(self):
        for name, hours in ("hour", 1), ("day", 25), ("month", 720):
            self.put(name)
            os.utime(self.remote / name, (0, time.time() - hours * 3600))
        for age, names in (("90m", "hour"), ("1.5h", "hour"), ("7200s", "hour"), ("Yesterday", "hour"), ("now", ""),
                           ("2D", "day hour"), ("1 week ago", "day hour"), ("1y", "day hour month")):
            self.assertEqual(self.lines("nfsls", "--newer", age, self.url()), names.split(), age)
        self.assertEqual(self.lines("nfsls", "--older", "2h", "--newer", "7d", self.url()), ["day"])

    def test_unclear_times_are_refused(self):
        for text in "7", "3M", "01/02/2026", "2026-02-30", "2026-01-31 25:00", "2026-01-31 2:30pm", "-7d", "7dx", "":
            self.assertIn(f"--newer: '{text}'", self.fails(2, "nfsls", "--newer", text, self.url()))


class Failures(Case):
    def test_gravest_status_wins(self):
        self.put("secret")
        (self.remote / "secret").chmod(0o600)
        self.put("busy", 1)
        self.server.fault("READ name=busy status=JUKEBOX")
        operands = [self.url("busy", timeout=1), self.url("gone"), self.url(), self.url("secret", uid=4242)]
        for count, status in enumerate((5, 3, 1, 4), 1):
            self.fails(status, "nfscat", *operands[:count])

    def test_gives_up_on_a_silent_server_only(self):
        data = self.put("file", 5)
        other = self.another_server(self.remote)
        self.server.fault("LOOKUP drop=call")
        done = self.tool("nfscat", "--timeout", 1, *(self.url(str(i)) for i in range(500)),
                         self.url("file", server=other), status=5)
        self.assertEqual(done.stdout, data)
        self.assertLess(len({call.name for call in self.server.calls("LOOKUP")}), 100)
        self.assertLess(done.stderr.count(b"nfscat:"), 4)

    def test_one_busy_file_does_not_stop_the_others(self):
        self.put("busy", 1)
        self.put("file", b"x")
        done = self.tool("nfscat", "--timeout", 1, self.url("busy"), *[self.url("file")] * 99, status=5,
                         fault="READ name=busy status=JUKEBOX")
        self.assertEqual(done.stdout, b"x" * 99)

    def test_message_is_one_safe_line(self):
        said = self.fails(3, "nfscat", "-o", self.options, "127.0.0.1:/export/a\n\x1bb")
        self.assertRegex(said, r"(?i)^nfscat: 127.0.0.1:/export/a\\x0a\\x1bb: [ -~]+: [ -~]+\n$")

    def test_full_output(self):
        self.put("file", MIB)
        for program in ["nfscat"], ["nfsls"], ["nfstool", "stat"], ["nfstool", "du"], ["nfstool", "df"]:
            with open("/dev/full", "wb") as full:
                said = self.fails(8, *program, *[self.url("file")] * 200, stdout=full)
            self.assertRegex(said, r"^\w+: standard output: [^\n]*\n$")

    def test_closed_output(self):
        self.put("file", 10)
        self.assertIn("standard output", self.fails(1, "nfscat", self.url("file"), preexec_fn=lambda: os.close(1)))

    def test_closed_pipe_is_quiet_even_if_the_signal_was_ignored(self):
        self.put("file", 4 * MIB)
        cat = self.start("nfscat", self.url("file"), stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                         restore_signals=False)
        assert cat.stdout and cat.stderr
        cat.stdout.close()
        self.assertEqual((cat.stderr.read(), cat.wait()), (b"", -signal.SIGPIPE))
