"""One file by two ways is one file, and two files that look alike are two."""
import itertools
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager

from harness import MIB, archive, snapshot
from routes import ALL, ANY_STATUS, FROM_SERVER, MIRROR, THEN, TO_SERVER, End, RouteCase, each

SPELLINGS = [("case", "Makefile", "makefile"), ("unicode", "caf\u00e9", "cafe\u0301")]


class OneDisk(RouteCase):
    def ways(self) -> Iterator[AbstractContextManager[None]]:
        """Makes `source` and `dest` each pair of ways to the directory `remote`."""
        def served(rule: str) -> End:
            return End(self, self.remote, self.another_server(self.remote, "--fault", rule))

        self.serve("--export", "/export", "--export", "/again")
        usual = {"local": End(self, self.remote), "export": End(self, self.remote, self.server)}
        others = {"another export": End(self, self.remote, self.server, "/again"),
                  "another fsid and clock": served("fsid=9 step=2000000000 handle-size=32"),
                  "other fileids": served("fsid=9 fileid-salt=77"), "no fileids": served("fsid=0 fileid=0 bare")}
        ways = usual | others
        for pair in ("local", "export"), *itertools.product(usual, others):
            for source, dest in pair, pair[::-1]:
                self.source, self.dest = ways[source], ways[dest]
                yield self.subTest(f"from {source} to {dest}")

    def test_a_source_whose_cache_hides_the_experiment(self):
        """As rclone: no export list, fileids of its own, and no sight of what was just made on its disk."""
        self.put("t/source/file", b"x")
        self.put("t/other", b"y")
        before = snapshot(self.remote)
        self.server.fault("EXPORT reject=PROC_UNAVAIL", "fsid=9 fileid-salt=77", "LOOKUP name=.nfscp-* status=NOENT")
        said = self.fails(1, "nfscp", *MIRROR, self.url("t/source/."), self.remote / "t")
        self.assertIn("SOURCE", said)
        self.assertLessEqual(before.items(), snapshot(self.remote).items())

    def test_delete_refuses_an_overlap(self):
        for way in self.ways():
            with way:
                self.put("a/b/c/file", b"precious")
                self.put("a/other", b"other")
                before = snapshot(self.remote)
                for source, dest in ("a/b/c", "a"), ("a", "a/b"):
                    self.tool("nfscp", *MIRROR, "-T", self.source.at(source), self.dest.at(dest), status=(1, 2))
                    self.assertEqual(snapshot(self.remote), before)

    def test_a_directory_is_not_copied_into_itself(self):
        for number, way in enumerate(self.ways()):
            with way:
                self.put(f"{number}/b/file", b"x")
                self.tool("nfscp", "-r", self.source.at(f"{number}"), self.dest.at(f"{number}/b"), status=(1, 2),
                          seconds=20)
                self.assertEqual(snapshot(self.remote / f"{number}"), {"b": False, "b/file": b"x"})

    def test_inplace_does_not_cut_the_only_copy_short(self):
        self.put("file")
        os.link(self.remote / "file", self.remote / "twin")
        for way in self.ways():
            with way:
                for name in "file", "twin":
                    data = self.put("file", 2 * MIB + 1)
                    self.tool("nfscp", "--inplace", self.source.at("file"), self.dest.at(name), status=ANY_STATUS)
                    self.assertTrue(snapshot(self.remote) == {"file": data, "twin": data})

    def test_neighbours_are_no_overlap(self):
        for number, way in enumerate(self.ways()):
            with way:
                self.put(f"{number}/a/file", b"new")
                self.put(f"{number}/ab/file", b"older")
                self.put(f"{number}/ab/stale")
                self.tool("nfscp", "-rT", "--delete", "--inplace", self.source.at(f"{number}/a"),
                          self.dest.at(f"{number}/ab"))
                self.assertEqual(snapshot(self.remote / f"{number}"),
                                 {"a": False, "ab": False, "a/file": b"new", "ab/file": b"new"})


class Lookalikes(RouteCase):
    @each(["across"], [MIRROR + ("--content",), ("-r", "--inplace")])
    def test_two_servers_with_equal_handles_and_attributes(self, flags):
        for end, content in (self.source, b"new"), (self.dest, b"old"):
            end.put("t/file", content)
            end.set_time("t/file")
            end.set_time("t")
            end.fault("fsid=0 fileid=5 step=1000000000000")
        self.copy(*flags)
        self.assertEqual(snapshot(self.dest.root), {"t": False, "t/file": b"new"})

    @each(FROM_SERVER, ["fileid=5", "fileid=0"])
    def test_equal_fileids_do_not_join_two_files(self, rule):
        for name in "ab":
            self.source.put(f"t/{name}", name.encode())
            self.source.set_time(f"t/{name}")
            os.link(self.source / f"t/{name}", self.source / f"t/{name}2")
        self.source.fault(rule, "step=2000000000")
        self.copy("-a")
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(FROM_SERVER, ["LOOKUP,LIST", "GETATTR", "READ"])
    def test_a_fileid_of_0_in_some_replies_is_no_change(self, calls):
        data = self.source.put("t/file", MIB + 1)
        self.source.fault(f"{calls} fileid=0")
        self.copy("-a", "--verify")
        self.assertEqual((self.dest / "t/file").read_bytes(), data)
        self.assertEqual(self.tool("nfscat", self.source.at("t/file")).stdout, data)


class HardLinks(RouteCase):
    def plant(self) -> None:
        self.source.put("t/a/file", 100_000)
        for name in "b", "c/d/e":
            (self.source / "t" / name).mkdir(parents=True)
            os.link(self.source / "t/a/file", self.source / "t" / name / "file")

    def split_handles(self) -> None:
        for end in self.source, self.dest:
            if end.server:
                end.fault("handle-per-directory")

    @each(ALL)
    def test_a_handle_for_each_directory(self):
        self.plant()
        self.split_handles()
        self.copy(*MIRROR)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))
        self.assertEqual(self.actions(*MIRROR), {})
        self.assertEqual(self.differences(status=0), set())

    @each(ALL)
    def test_diff_sees_and_sync_joins_split_links(self):
        self.plant()
        self.copy("-r", "-p")
        self.split_handles()
        self.assertTrue(self.differences())
        self.copy(*MIRROR)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))

    @each(ALL)
    def test_handles_renewed_in_mid_copy(self):
        self.plant()
        self.watcher.fault("LIST name=d nth=1 expire" if self.source.server else "LINK nth=1 expire")
        self.copy("-a")
        self.assert_rules_were_reached(self.watcher)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))

    @each(TO_SERVER, ["status=NOTSUPP", "status=INVAL", "reject=PROC_UNAVAIL", "status=MLINK", "status=XDEV"])
    def test_every_name_arrives_where_the_server_cannot_link(self, refusal):
        self.plant()
        self.dest.fault(f"LINK {refusal}")
        self.copy("-a", status=1)
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(["down"])
    def test_du_counts_them_once_and_mv_refuses_to_move_one_onto_another(self):
        self.plant()
        total = self.lines("nfstool", "du", "-d0", self.source.at("t"))
        self.split_handles()
        self.assertEqual(self.lines("nfstool", "du", "-d0", self.source.at("t")), total)
        said = self.fails(1, "nfstool", "mv", self.source.at("t/a/file"), self.source.at("t/b/file"))
        self.assertIn("same file", said)


class FoldedNames(RouteCase):
    @each(TO_SERVER, SPELLINGS, [("-r",), MIRROR, ("-r", "--inplace"), ("-r", "-j1")])
    def test_two_files_for_one_name_fail(self, spelling, flags):
        fold, one, other = spelling
        wanted = {self.source.put(f"t/{name}", 100) for name in (one, other)}
        self.source.put("t/bystander")
        self.dest.fault(f"fold={fold}")
        kept = set()
        for _ in range(2):
            said = self.copy(*flags, status=1)
            self.assertTrue(one in said and other in said, said)
            copies = snapshot(self.dest / "t")
            self.assertEqual(copies.pop("bystander"), b"x")
            for name, content in copies.items():
                self.assertEqual(content, (self.source / "t" / name).read_bytes(), "it has the other's content")
            kept |= set(copies.values())
        self.assertLess(kept, wanted)

    @each(TO_SERVER, ["directory", "file", "symlink"])
    def test_a_directory_and_another_entry_for_one_name_fail(self, kind):
        self.source.put("t/Docs/file", b"one")
        if kind == "symlink":
            (self.source / "t/docs").symlink_to("elsewhere")
        else:
            self.source.put("t/docs/file" if kind == "directory" else "t/docs", b"other")
        self.dest.fault("fold=case")
        said = self.copy(*MIRROR, status=1)
        self.assertTrue("Docs" in said and "docs" in said, said)

    @each(TO_SERVER)
    def test_a_newcomer_does_not_replace_the_mirrored_file(self):
        self.source.put("t/name", b"mirrored")
        self.dest.fault("fold=case")
        self.copy(*MIRROR)
        for name in "NAME", "Name", "namE":
            self.source.put(f"t/{name}", b"newcomer!")
        self.copy(*MIRROR, status=1)
        self.assertEqual(snapshot(self.dest / "t"), {"name": b"mirrored"})

    @each(TO_SERVER)
    def test_two_operands_for_one_name_fail(self):
        self.source.put("a/Notes", b"one")
        self.source.put("b/notes", b"other")
        self.dest.fault("fold=case")
        self.tool("nfscp", self.source.at("a/Notes"), self.source.at("b/notes"), self.dest.at(), status=1)

    @each(TO_SERVER)
    def test_names_that_the_server_cuts_to_one_fail(self):
        for ending in "ab":
            self.source.put(f"t/{'n' * 60}{ending}", ending.encode())
        self.dest.fault("name-max=60")
        self.copy("-r", status=1)

    @each(TO_SERVER, SPELLINGS)
    def test_another_spelling_is_the_same_entry(self, spelling):
        fold, one, other = spelling
        self.source.put(f"t/{one}", b"file")
        self.source.put(f"t/{one}.d/inner", b"inner")
        self.dest.fault(f"fold={fold}")
        self.copy(*MIRROR)
        for ending in "", ".d":
            (self.source / f"t/{one}{ending}").rename(self.source / f"t/{other}{ending}")
        for name in "stale", f"{one}.d/stale":
            self.dest.put(f"t/{name}", b"stale")
        summary = self.records(*MIRROR)[-1]
        self.assertEqual((summary["bytes"], summary["deleted"]), (0, 2))
        self.assertCountEqual(snapshot(self.dest / "t").values(), [b"file", b"inner", False])

    @each(ALL, SPELLINGS)
    def test_where_nothing_is_folded_they_are_two_entries(self, spelling):
        _, one, other = spelling
        for name in one, other:
            self.source.put(f"t/{name}")
            self.source.set_time(f"t/{name}", THEN)
        self.copy(*MIRROR)
        self.assertCountEqual(os.listdir(self.dest / "t"), [one, other])
        (self.source / "t" / one).unlink()
        self.copy(*MIRROR)
        self.assertEqual(os.listdir(self.dest / "t"), [other])


class Boundaries(RouteCase):
    def plant(self) -> None:
        self.source.put("t/file")
        for name in "gone/child/data", "gone/stale":
            self.dest.put(f"t/{name}")

    @each(TO_SERVER, [(), ("LIST bare",), ("READDIRPLUS status=NOTSUPP",)])
    def test_delete_spares_a_child_file_system_in_no_export_list(self, rules):
        self.plant()
        self.dest.fault("name=child fsid=7", *rules)
        self.copy(*MIRROR)
        self.assertEqual(set(snapshot(self.dest / "t")), {"file", "gone", "gone/child", "gone/child/data"})

    @each(TO_SERVER)
    def test_nor_does_a_file_take_its_place(self):
        self.plant()
        self.source.put("t/gone/child")
        self.dest.fault("name=child fsid=7")
        self.copy(*MIRROR, status=1)
        self.assertTrue((self.dest / "t/gone/child/data").exists())

    @each(TO_SERVER, ["other-hosts", "other-hosts=linux"])
    def test_an_export_for_other_hosts_is_no_boundary(self, option):
        self.plant()
        self.export(self.dest, f"/export/t/gone/child,dir=t/gone/child,{option}")
        self.copy(*MIRROR)
        self.assertEqual(os.listdir(self.dest / "t"), ["file"])

    @each(FROM_SERVER, ["dir=t/d,other-hosts", "dir=t/d,other-hosts=linux", "dir=t/d/file"])
    def test_such_exports_and_those_of_one_file_are_copied(self, options):
        self.source.put("t/d/file")
        self.export(self.source, f"/export/{options.split(',')[0].removeprefix('dir=')},{options}")
        self.copy("-r")
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(FROM_SERVER)
    def test_an_export_of_one_file_is_an_operand(self):
        self.source.put("image", b"data")
        self.export(self.source, "/image,dir=image")
        self.source.export = "/image"
        self.tool("nfscp", self.source.at(), self.dest.at())
        self.assertEqual(snapshot(self.dest.root), {"image": b"data"})

    @each(TO_SERVER)
    def test_a_server_that_removes_any_type_is_mirrored(self):
        self.plant()
        self.dest.put("t/gone/spared.keep")
        self.dest.fault("any-type")
        self.copy(*MIRROR, "--exclude=*.keep")
        self.assertEqual(set(snapshot(self.dest / "t")), {"file", "gone", "gone/spared.keep"})
