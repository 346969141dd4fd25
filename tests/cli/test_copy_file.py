"""nfscp with single files: where they go, what they replace, and how they are checked."""
import hashlib
import os
import resource
import signal
import subprocess

from copying import DIRECTIONS, THEN, CopyCase, mode, partials, write
from harness import MIB, differing, snapshot
from waiting import wait_until


class Operands(CopyCase):
    def test_each_way_and_size_in_silence(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            for size in 0, 1, 3 * MIB + 1:
                write(source, {"file": os.urandom(size)})
                self.assertEqual(self.copy(f"{a}/file", b), "")
                self.assertTrue(dest.read_bytes() == (source / "file").read_bytes(), (direction, size))

    def test_several_sources_and_globs_go_into_a_directory(self):
        write(self.remote, {"a.log": b"a", "b.log": b"b", "c": b"c", "d": b"d"})
        self.copy(self.url("*.log"), self.url("none"), self.url("c"), ".", status=3)
        self.assertEqual(snapshot(self.local), {"a.log": b"a", "b.log": b"b", "c": b"c"})
        self.copy(self.url("*.log"), "missing", status=3)
        self.copy(self.url("*.log"), "c", status=1)
        self.copy(self.url("*.none"), ".", status=3)

    def test_second_source_of_one_name_does_not_replace_the_first(self):
        write(self.local, {"a/x": b"first", "b/x": b"second"})
        self.assertIn("same name", self.copy("a/x", "b/x", self.url(), status=1))
        self.assertEqual(snapshot(self.remote), {"x": b"first"})

    def test_pipes(self):
        data = os.urandom(3 * MIB)
        self.copy("-", self.url("dump"), stdin=data)
        self.assertEqual(mode(self.remote / "dump"), 0o644)
        self.assertTrue(self.tool("nfscp", self.url("dump"), "-").stdout == data)
        self.copy("/dev/stdin", self.url("dump"), stdin=b"by name")
        self.assertEqual(snapshot(self.remote), {"dump": b"by name"})

    def test_fifo_is_written_in_place(self):
        self.put("file", b"through")
        os.mkfifo(self.local / "fifo")
        tool = self.start("nfscp", self.url("file"), "fifo")
        self.assertEqual((self.local / "fifo").read_bytes(), b"through")
        self.assertEqual(tool.wait(), 0)
        self.assertTrue((self.local / "fifo").is_fifo())

    def test_descriptor_is_written_in_place(self):
        self.put("file", b"new")
        for name, unlinked in ("/dev/fd/{}", False), ("/proc/self/fd/{}", True):
            with open(self.local / "held", "w+b", 0) as held:
                held.write(b"a longer old one")
                if unlinked:
                    (self.local / "held").unlink()
                self.copy("--sync", "--content", self.url("file"), name.format(held.fileno()), pass_fds=[held.fileno()])
                self.assertEqual(os.pread(held.fileno(), 99, 0), b"new")
        self.assertEqual(snapshot(self.local), {})

    def test_descriptor_of_the_source_is_refused(self):
        self.put_local("file", b"x")
        with open(self.local / "file", "rb") as held:
            said = self.copy("file", f"/dev/fd/{held.fileno()}", pass_fds=[held.fileno()], status=1)
        self.assertIn("same file", said)
        self.assertEqual(snapshot(self.local), {"file": b"x"})

    def test_location_as_scp_has_it_is_refused(self):
        self.put_local("file")
        for source in "file", self.url("file"):
            self.assertRegex(self.copy(source, "filer:backup", status=2), "filer:backup: .*local path.*HOST:/PATH")
        self.assertEqual(list(snapshot(self.local)), ["file"])
        self.assertEqual(self.copy("file", "./filer:backup") + self.copy("filer:backup", self.url()), "")

    def test_symlink_as_dest_is_followed(self):
        self.put_local("file", b"new")
        self.put("d/real", b"old")
        (self.remote / "link").symlink_to("d/real")
        (self.remote / "dangling").symlink_to("d/made")
        self.copy("file", self.url("link"))
        self.copy("file", self.url("dangling"))
        self.assertEqual(snapshot(self.remote / "d"), {"real": b"new", "made": b"new"})
        self.assertTrue((self.remote / "link").is_symlink())

    def test_refusals_change_nothing(self):
        self.put("d/file", b"x")
        self.put_local("file", b"y")
        os.mkfifo(self.remote / "fifo")
        before = snapshot(self.remote)
        for status, words, *args in (
                (1, "same file", self.url("d/file"), self.url("d/./file")),
                (1, "same file", "--inplace", self.url("d/file", export="/readonly"), self.url("d/file")),
                (1, "-r", self.url("d"), "copy"),
                (1, "directory", "-T", "file", self.url("d")),
                (1, "directory", "-r", self.url("d"), "file"),
                (1, "special file", "file", self.url("fifo")),
                (1, "special file", self.url("fifo"), "copy"),
                (3, "no/such", "file", self.url("no/such")),
                (3, "hint: the directory", "file", "no/such"),
                (4, "hint: --inplace", "file", self.url("d/file", uid=4242)),
                (3, "missing/", "file", self.url("missing/")),
                (3, "/export", "file", self.url("file", export="/exprot")),
                (4, "readonly", "file", self.url(export="/readonly")),
                (4, "only", "-o", "readonly", "file", self.url()),
                (4, "denied", "file", self.url("d", uid=4242))):
            with self.subTest(args):
                self.assertIn(words, self.copy(*args, status=status))
        self.assertEqual(snapshot(self.remote), before)

    def test_usage_errors(self):
        write(self.local, {"file": b"", "d/x": b""})
        for flags, words in (
                ("file", "DEST"), ("file ftp://host/x", "ftp"), ("-T file file @", "-T"), ("- @", "name"),
                ("--mode 9 file @", "octal"), ("--mode 17777 file @", "octal"), ("--sparse=yes file @", "always"),
                ("-j 0 file @", "-j"), ("--limit-rate fast file @", "--limit-rate"), ("--json file -", "--json"),
                ("--shard 0/2 file @", "--shard"), ("--shard 3/2 file @", "--shard"), ("--shard 2 file @", "K/N"),
                ("--expect abc file @", "sha256:"), ("--expect nope:ab file @", "nope"),
                ("--expect md5:ab file @", "whole"), (f"-r --expect md5:{'0' * 32} d @", "one file"),
                ("-n --sync file @", "--dry-run"), ("-nrT --delete d @", "--dry-run"), ("--content file @", "--sync"),
                ("-r --sync d @", "/."), ("-r --delete d @", "/."), ("-r --shard 1/2 d @", "/."),
                ("-r --delete d/. file @", "one SOURCE"), ("--delete file @", "directory"),
                ("-rT --delete --type f d @", "--type"), ("-rT --delete --newer 1d d @", "--newer"),
                ("-rT --delete --older 1d d @", "--older"), ("-rT --delete --shard 1/2 d @", "--shard"),
                ("-rT --delete --files-from file d @", "--files-from"), ("--max-delete 1 file @", "--delete"),
                ("--allow-empty file @", "--delete"), ("--resume --inplace file @", "--inplace"),
                ("--resume - @", "--resume"), ("--verify file -", "--verify"), ("-0 file @", "--files-from")):
            with self.subTest(flags):
                self.assertIn(words, self.copy(*[word.replace("@", self.url()) for word in flags.split()], status=2))
        self.assertEqual(snapshot(self.remote), {})


class Replacing(CopyCase):
    def test_modes(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            write(source, {"file": b"x"})
            (source / "file").chmod(0o4577)
            os.utime(source / "file", ns=(THEN, THEN))
            self.copy(f"{a}/file", b)
            self.assertEqual(mode(dest), 0o555)
            self.assertNotEqual(dest.stat().st_mtime_ns, THEN)
            dest.chmod(0o662)
            self.copy(f"{a}/file", b)
            self.assertEqual(mode(dest), 0o662)
            self.copy("--mode", "0464", f"{a}/file", b)
            self.copy("-f", f"{a}/file", b)
            self.assertEqual(mode(dest), 0o464)
            self.copy("-p", "--fsync", f"{a}/file", b)
            self.assertEqual((mode(dest), dest.stat().st_mtime_ns), (0o4577, THEN))

    def test_only_inplace_keeps_hard_links(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            write(source, {"file": b"new"})
            write(dest, {"file": b"a longer old one"})
            os.link(dest / "file", dest / "twin")
            self.copy("--inplace", f"{a}/file", b)
            self.assertEqual(snapshot(dest), {"file": b"new", "twin": b"new"})
            write(source, {"file": b"newer"})
            self.copy(f"{a}/file", b)
            self.assertEqual(snapshot(dest), {"file": b"newer", "twin": b"new"})

    def test_no_clobber_even_in_a_race(self):
        self.put_local("file", b"ours")
        race = "WRITE nth=1 run=echo theirs >file"
        for fault, wanted in (((), b"ours"), (race, b"theirs\n"), ("LINK status=NOTSUPP", b"ours"),
                              ([race, "LINK status=NOTSUPP"], b"theirs\n")):
            self.copy("-n", "file", self.url(), fault=fault)
            self.assertEqual(snapshot(self.remote), {"file": wanted}, fault)
            (self.remote / "file").unlink()
        self.put("file", b"old")
        self.assertEqual(self.actions("-n", "file", self.url()), {})
        self.assertEqual(snapshot(self.remote), {"file": b"old"})

    def test_owner_not_kept_fails_only_for_uid_0(self):
        self.put_local("file", b"x")
        if os.geteuid() == 0:
            os.chown(self.local / "file", 4001, 4002)
        (self.local / "file").chmod(0o6755)
        self.serve("--export", "/export,squash")
        if os.geteuid() == 65534:
            self.skipTest("root is squashed to this very user")
        self.assertIn("no_root_squash", self.copy("-p", "-o", "uid=0,gid=0", "file", self.url("a"), status=4))
        self.copy("-p", "-o", "uid=4242,gid=4242,groups=4242", "file", self.url("b"))
        self.assertEqual([mode(self.remote / name) for name in "ab"], [0o755, 0o755])

    def test_sparse(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            write(source, {"dense": bytes(MIB)})
            with open(source / "holes", "wb") as file:
                file.seek(2 * MIB + 5)
                file.write(b"middle")
                file.truncate(4 * MIB)
            for name, when, sparse in (("holes", "auto", True), ("holes", "never", False),
                                       ("dense", "auto", False), ("dense", "always", True)):
                self.copy(f"--sparse={when}", f"{a}/{name}", b)
                self.assertTrue(dest.read_bytes() == (source / name).read_bytes())
                self.assertEqual(dest.stat().st_blocks * 512 < MIB / 2, sparse, (direction, name, when))


class Checks(CopyCase):
    def test_expect(self):
        digest = hashlib.sha256(self.put("file", MIB)).hexdigest()
        self.assertIn(digest, self.copy("--expect", f"sha256:{'0' * 64}", self.url("file"), ".", status=6))
        self.assertEqual(snapshot(self.local), {})
        self.copy("--sync", "--expect", f"SHA256:{digest.upper()}", self.url("file"), ".")
        self.assertEqual(differing(snapshot(self.local), snapshot(self.remote)), [])
        self.copy("--sync", "--expect", f"sha256:{'0' * 64}", self.url("file"), ".", status=6)

    def test_expect_holds_for_a_file_that_no_clobber_keeps(self):
        expect = "--expect=md5:" + hashlib.md5(self.put_local("file", b"right")).hexdigest()
        for old, status in (b"right", 0), (b"wrong", 6):
            self.put("file", old)
            for dest in self.url(), self.url("file"):
                self.copy("-n", expect, "file", dest, status=status)
        self.copy("-n", expect, "file", self.url("raced"), fault="WRITE nth=1 run=echo theirs >raced", status=6)
        self.assertEqual(snapshot(self.remote), {"file": b"wrong", "raced": b"theirs\n"})

    def test_wrong_source_overwrites_nothing_in_place(self):
        data = self.put("file", MIB)
        self.put_local("file", b"old")
        self.copy("--inplace", f"--expect=md5:{'0' * 32}", self.url("file"), ".", status=6)
        self.assertEqual(snapshot(self.local), {"file": b"old"})
        self.copy("--inplace", f"--expect=md5:{hashlib.md5(data).hexdigest()}", self.url("file"), ".")
        self.assertEqual(differing(snapshot(self.local), {"file": data}), [])

    def test_verify(self):
        data = self.put_local("file", MIB)
        self.copy("--verify", "file", self.url(), fault="WRITE nth=1 corrupt", status=6)
        self.assertEqual(snapshot(self.remote), {})
        self.copy("--verify", "file", self.url())
        self.assertEqual(differing(snapshot(self.remote), {"file": data}), [])

    def test_verify_of_a_sparse_file(self):
        data = self.put_local("file", 5000)
        os.truncate(self.local / "file", 9 * MIB)
        self.copy("--verify", "file", self.url(), fault="WRITE nth=1 corrupt", status=6)
        self.copy("--verify", "file", self.url())
        self.assertEqual(differing(snapshot(self.remote), {"file": data.ljust(9 * MIB, b"\0")}), [])

    def test_source_that_changes_is_not_copied(self):
        self.put("file", 3 * MIB)
        self.copy(self.url("file"), ".", fault="READ from=1 times=1 run=echo more 1<>file", status=7)
        self.assertEqual(snapshot(self.local), {})
        self.put_local("ours", 3 * MIB)
        tool = self.start("nfscp", "--limit-rate=3M", "ours", self.url(), stderr=subprocess.DEVNULL)
        wait_until(lambda: partials(self.remote))
        os.truncate(self.local / "ours", MIB)
        self.assertEqual(tool.wait(), 7)
        self.assertEqual(os.listdir(self.remote), ["file"])


class Failures(CopyCase):
    def test_failed_upload_keeps_the_old_file(self):
        self.put_local("file", 3 * MIB)
        self.put("file", b"old")
        for fault, status in (("CREATE status=DQUOT", 8), ("WRITE from=1 status=NOSPC", 8), ("COMMIT status=IO", 1),
                              ("SETATTR status=IO", 1), ("RENAME status=ACCES", 4)):
            self.copy("-p", "file", self.url(), fault=fault, status=status)
            self.assertEqual(snapshot(self.remote), {"file": b"old"}, fault)

    def test_failed_download_keeps_the_old_file(self):
        def limit_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (MIB, MIB))

        self.put("file", 3 * MIB)
        self.put_local("file", b"old")
        self.copy(self.url("file"), ".", fault="READ from=1 status=IO", status=1)
        self.copy(self.url("file"), ".", preexec_fn=limit_size, status=(1, 8))
        self.assertEqual(snapshot(self.local), {"file": b"old"})
        with open("/dev/full", "wb") as full:
            self.copy(self.url("file"), "-", stdout=full, status=8)

    def test_stale_writer_starts_again_once(self):
        data = self.put_local("file", 3 * MIB)
        self.copy("file", self.url(), fault="WRITE nth=1 run=rm .nfscp-*")
        self.assertEqual(differing(snapshot(self.remote), {"file": data}), [])
        self.server.forget_calls()
        self.copy("file", self.url("other"), fault="WRITE status=STALE", status=(1, 3, 7))
        self.assertEqual(len(self.server.calls("CREATE")), 2)
        self.assertEqual(os.listdir(self.remote), ["file"])

    def test_silent_server_is_given_up_once(self):
        write(self.local, {f"d/{i}": b"x" for i in range(200)})
        said = self.copy("--timeout=1", "-r", "-j4", "d", self.url(), fault="WRITE drop=call", status=5, seconds=20)
        self.assertEqual(len([line for line in said.splitlines() if not line.startswith("hint")]), 1, said)
        self.assertIn("all else on this server was skipped", said)
        self.assertEqual(snapshot(self.remote), {"d": False})

    def test_signals_leave_no_partial_file(self):
        for direction, number in zip(DIRECTIONS, (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)):
            source, dest, a, b = self.ends(direction)
            write(source, {str(i): bytes(MIB) for i in range(4)})
            tool = self.start("nfscp", "-o", self.options, "-r", "--limit-rate=100K", a, b)
            wait_until(lambda: len(partials(dest)) == 4)
            tool.send_signal(number)
            self.assertEqual(tool.wait(), -number)
            self.assertEqual(snapshot(dest), {})

    def test_signal_while_waiting_for_input_or_for_the_server(self):
        self.put("file", 3 * MIB)
        self.server.fault("READ from=1 drop=call")
        for source, dest, directory in ("-", self.url("dump"), self.remote), (self.url("file"), ".", self.local):
            before = os.listdir(directory)
            tool = self.start("nfscp", source, dest, stdin=subprocess.PIPE)
            wait_until(lambda: partials(directory))
            tool.terminate()
            self.assertEqual(tool.wait(20), -signal.SIGTERM)
            self.assertEqual(os.listdir(directory), before)

    def test_closed_pipe_ends_it_quietly(self):
        self.put("file", MIB)
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.copy(self.url("file"), "-", stdout=writer, status=-signal.SIGPIPE), "")
        self.assertEqual(self.copy("--json", self.url("file"), ".", stdout=writer, status=-signal.SIGPIPE), "")
