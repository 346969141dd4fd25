"""A copy is one whole version of its source, and times count at the precision that they really have."""
from harness import MIB, snapshot
from routes import ALL, FROM_SERVER, THEN, TO_SERVER, RouteCase, each

SIZE = 3 * MIB
SECOND = 10**9
# The new size, whether the old mtime is put back, and what else the server does.
REWRITES = [(SIZE + MIB, False, ""), (SIZE, True, ""), (SIZE + 1, True, ""), (SIZE - MIB // 2, False, ""),
            (SIZE, False, "READ bare"), (SIZE, False, f"step={SECOND // 4}")]


class Rewritten(RouteCase):
    def plant(self, size: int, old_time: bool, rule: str, offset: int = 2 * MIB) -> tuple[bytes, bytes]:
        """The two versions of a file that is overwritten in the middle of its transfer."""
        new, old = self.source.put("new", size), self.source.put("t", SIZE)
        script = f"cd {self.source.root}; dd if=new of=t bs=1M conv=notrunc status=none; truncate -r new t"
        if old_time:
            self.source.set_time("t")
            self.source.set_time("new")
            script += "; touch -r new t"
        trigger = f"READ from={offset}" if self.source.server else "WRITE"
        self.watcher.fault(f"{trigger} nth=1 run={script}", *filter(None, [rule]))
        return old, new

    def assert_one_version(self, versions: tuple[bytes, bytes], *flags: str) -> None:
        self.dest.put("t", b"before")
        done = self.tool("nfscp", *flags, *self.operands("t"), status=(0, 7))
        self.assertTrue(self.watcher.hits()[0])
        allowed = (b"before",) if done.returncode else versions
        self.assertTrue(snapshot(self.dest.root) in [{"t": data} for data in allowed], f"status {done.returncode}")

    @each(ALL, REWRITES)
    def test_nfscp(self, rewrite):
        self.assert_one_version(self.plant(*rewrite))

    @each(["down"], REWRITES, [("nfscat",), ("nfscp", "-")])
    def test_printing(self, rewrite, command):
        versions = self.plant(*rewrite)
        done = self.tool(command[0], self.source.at("t"), *command[1:], status=(0, 7))
        self.assertTrue(done.returncode or done.stdout in versions, "two versions were mixed")

    @each(FROM_SERVER)
    def test_within_one_tick_of_a_clock_of_whole_seconds(self):
        self.assert_one_version(self.plant(SIZE, False, "seconds"))

    @each(FROM_SERVER)
    def test_while_the_last_reply_is_on_the_wire(self):
        """As on Linux, the attributes in a READ's reply are older than its bytes."""
        old, new = self.source.put("t", SIZE), self.source.put("new", SIZE)
        self.source.set_time("t")
        self.source.fault("READ from=2M nth=1 stale-attributes run=dd if=new of=t bs=1M conv=notrunc status=none")
        self.assert_one_version((old, new))

    @each(FROM_SERVER)
    def test_verify_reads_the_source_again(self):
        data = self.source.put("t", SIZE)
        self.source.fault("READ nth=2 corrupt")
        done = self.tool("nfscp", "--verify", *self.operands("t"), status=(0, 6, 7))
        self.assertTrue(snapshot(self.dest.root) == ({} if done.returncode else {"t": data}))

    @each(FROM_SERVER, [(100, 0), (100, 9), (SIZE, MIB), (SIZE, MIB + 5), (100, 5000)])
    def test_a_size_that_the_server_has_cached(self, sizes):
        data = self.source.put("t", sizes[0])
        self.source.fault(f"size={sizes[1]}")
        done = self.tool("nfscp", *self.operands("t"), status=(0, 7))
        self.assertTrue(snapshot(self.dest.root) == ({} if done.returncode else {"t": data}))
        done = self.tool("nfscat", self.source.at("t"), status=(0, 7))
        self.assertTrue(done.returncode or done.stdout == data)


class Appended(RouteCase):
    def plant(self, size: int) -> bytes:
        calls = "READ" if self.source.server else "CREATE,WRITE"
        self.watcher.fault(f"{calls} run=echo line >>{self.source / 't'}")
        return self.source.put("t", size)

    def assert_covers(self, copy: bytes, opened: bytes) -> None:
        self.assertTrue(copy.startswith(opened) and (self.source / "t").read_bytes().startswith(copy))

    @each(ALL, [10, SIZE + 1], [(), ("-p", "--verify"), ("--resume",), ("--inplace",)])
    def test_a_live_log_is_copied(self, size, flags):
        opened = self.plant(size)
        self.copy(*flags, seconds=20)
        self.assert_covers((self.dest / "t").read_bytes(), opened)

    @each(["down"], [10, SIZE + 1])
    def test_and_printed(self, size):
        opened = self.plant(size)
        self.assert_covers(self.tool("nfscat", self.source.at("t"), seconds=20).stdout, opened)

    @each(ALL)
    def test_the_next_sync_brings_the_rest(self):
        self.plant(SIZE)
        self.copy("--sync", seconds=20)
        self.watcher.clear()
        self.copy("--sync", seconds=20)
        self.assertTrue(snapshot(self.dest.root) == snapshot(self.source.root))

    @each(FROM_SERVER)
    def test_one_changed_byte_beside_the_growth_is_seen(self):
        self.source.put("t", bytes(SIZE))
        self.source.fault("READ from=2M nth=1 run=printf x | dd of=t conv=notrunc status=none; echo more >>t")
        done = self.tool("nfscp", *self.operands("t"), status=(0, 7))
        allowed = [{}] if done.returncode else [{"t": bytes(SIZE)}, snapshot(self.source.root)]
        self.assertTrue(snapshot(self.dest.root) in allowed)


class Precision(RouteCase):
    @each(ALL, [(THEN, THEN + 1), (THEN // SECOND * SECOND, THEN)])
    def test_a_change_within_the_second_where_fsinfo_says_seconds(self, times):
        for end in self.source, self.dest:
            if end.server:
                end.fault(f"delta={SECOND}")
        self.source.put("t/file", b"one")
        self.source.set_time("t/file", times[0])
        self.copy("-a", "--sync")
        self.source.put("t/file", b"two")
        self.source.set_time("t/file", times[1])
        self.assertEqual(self.differences(), {"file"})
        self.assertEqual(self.actions("-a", "--sync"), {"file": "update"})

    @each(TO_SERVER, [100, 1000, 10**7, SECOND, 2 * SECOND])
    def test_a_coarse_disk_where_fsinfo_says_nanoseconds(self, step):
        for number in range(3):
            self.source.put(f"t/{number}")
            self.source.set_time(f"t/{number}", THEN + number * SECOND)
        self.dest.fault(f"step={step}")
        self.copy("-a", "--sync")
        self.assertEqual(self.actions("-a", "--sync"), {})
        self.assertEqual(self.differences(status=0), set())
        self.source.set_time("t/0", THEN + step)
        self.assertEqual(self.differences(), {"0"})
        self.assertEqual(self.actions("-a", "--sync"), {"0": "update"})

    @each(FROM_SERVER)
    def test_a_coarse_source(self):
        self.source.put("t/file")
        self.source.fault(f"step={2 * SECOND}")
        self.copy("-a", "--sync")
        self.assertEqual(self.actions("-a", "--sync"), {})
        self.assertEqual(self.differences(status=0), set())
