"""Runs the commands of docs/recipes.md, and the example for GNU parallel."""
import json
import os
import re
import shutil
import subprocess

from copying import CopyCase, mode, project, write
from harness import BUILD, SOURCE, archive, differing, snapshot


class Recipes(CopyCase):
    def shell(self, script: str, status: int = 0) -> str:
        env = os.environ | {"PATH": f"{self.work}/bin:{BUILD}:{os.environ['PATH']}", "HOME": str(self.local),
                            "NFSCLIENT_OPTIONS": self.options}
        done = subprocess.run(["bash", "-c", script], cwd=self.local, env=env, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=100)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def recipe(self, heading: str) -> str:
        """The commands under a heading, with each server a directory of the test server."""
        section = (SOURCE / "docs/recipes.md").read_text().split(f"\n## {heading}")[1].split("\n## ")[0]
        script = "".join(re.findall(r"```bash\n(.*?)```", section, re.DOTALL))
        return re.sub(r"nfs://(filer|old|new)/", r"nfs://127.0.0.1/export/\1/", script)

    def stand_in(self, name: str, script: str) -> None:
        write(self.work / "bin", {name: f"#!/bin/sh\n{script}\n".encode()})
        (self.work / "bin" / name).chmod(0o755)

    def test_newest_artifact(self):
        write(self.remote / "filer/builds", {"app-1.tar": b"newest", "app-2.tar": b"older", "other": b""})
        os.utime(self.remote / "filer/builds/app-2.tar", (1e9, 1e9))
        self.shell(self.recipe("Fetch the newest"))
        self.assertEqual(snapshot(self.local), {"app.tar": b"newest"})

    def test_a_path_for_a_program(self):
        if not (BUILD / "nfsmount").exists():
            self.skipTest("built without FUSE")
        write(self.remote / "filer/projects/app", {"Makefile": b"built:\n\techo done >$@\n"})
        self.shell("unset MAKEFLAGS\n" + self.recipe("Give a program a path"))
        self.assertEqual((self.remote / "filer/projects/app/built").read_text(), "done\n")

    def test_dump(self):
        dumps = self.remote / "filer/dumps"
        dumps.mkdir(parents=True)
        for producer, status in ("echo whole", 0), ("echo half; exit 1", 1):
            self.stand_in("pg_dump", producer)
            self.shell(self.recipe("Publish a dump"), status)
            self.assertEqual(snapshot(dumps), {"shop.sql": b"whole\n"})
        self.assertEqual(mode(dumps / "shop.sql"), 0o600)

    def test_nightly_mirror(self):
        write(self.local / "projects", {"a/x": b"x", ".cache/y": b""})
        write(self.remote / "filer/backup/projects", {"stale": b""})
        self.assertEqual(self.shell(self.recipe("Mirror nightly")), "")
        self.assertEqual(snapshot(self.remote / "filer/backup/projects"), {"a": False, "a/x": b"x"})

    def test_dated_snapshots(self):
        write(self.local / "projects", {"same": b"s", "changes": b"1"})
        kept = self.remote / "filer/snapshots"
        self.stand_in("date", "echo 2030-02-01")
        self.shell(self.recipe("Keep dated"))
        write(kept, {f"2030-01-{day:02}/file": b"" for day in range(1, 31)})
        write(self.local / "projects", {"changes": b"22"})
        self.stand_in("date", "echo 2030-02-02")
        self.assertEqual(self.shell(self.recipe("Keep dated")), "")
        self.assertEqual(sorted(os.listdir(kept)), [*(f"2030-01-{day:02}" for day in range(3, 31)),
                                                    "2030-02-01", "2030-02-02"])
        self.assertEqual(snapshot(kept / "2030-02-01"), {"same": b"s", "changes": b"1"})
        self.assertEqual(snapshot(kept / "2030-02-02"), {"same": b"s", "changes": b"22"})
        self.assertTrue((kept / "2030-02-01/same").samefile(kept / "2030-02-02/same"))

    def test_drop_directory(self):
        self.stand_in("date", "echo now")
        for content in b"first", b"second":
            write(self.remote / "filer/drop", {"a.csv": content, "b.tmp": b""})
            self.assertEqual(self.shell(self.recipe("Empty a drop")), "")
            self.assertEqual(snapshot(self.remote / "filer/drop"), {"b.tmp": b""})
        self.assertEqual(snapshot(self.local / "incoming"), {"a.csv": b"second"})
        self.assertEqual(snapshot(self.local / "replaced/now"), {"a.csv": b"first"})

    def test_scratch_purge(self):
        scratch = self.remote / "filer/scratch"
        write(scratch, {"d/old": b"", "d/read": b"", "old.keep": b""})
        write(self.local, {"keep": b"*.keep\n"})
        (scratch / "empty").mkdir()
        for name in "d/old", "old.keep", "empty":
            os.utime(scratch / name, (1e9, 1e9))
        self.assertIn("d/old", self.shell(self.recipe("Purge a scratch")))
        self.assertEqual(set(snapshot(scratch)), {"d", "d/read", "old.keep"})
        self.assertIn("d/old", (self.local / "purged.json").read_text())

    def test_what_fills_a_share(self):
        write(self.remote / "filer/home", {"d/big.iso": b"x" * 9000})
        self.assertIn("big.iso", self.shell(self.recipe("See what fills")))
        self.assertEqual(json.loads((self.local / "home.ncdu").read_text())[3][1][1]["name"], "big.iso")

    def test_migration(self):
        project(self.remote / "old/home")
        (self.remote / "new").mkdir()
        self.shell(self.recipe("Migrate"))
        self.assertEqual(differing(archive(self.remote / "new/home"), archive(self.remote / "old/home")), [])

    def test_container(self):
        self.put("filer/builds/v2/app", b"x")
        self.shell(self.recipe("Work from a container"))
        self.assertEqual(snapshot(self.local), {"v2": False, "v2/app": b"x"})
        self.assertEqual({call.uid for call in self.server.calls("READ")}, {1000})

    def test_tunnel(self):
        self.put("app-1.tar", b"x")
        self.serve("--export", "/builds")
        self.stand_in("ssh", "")
        ports = self.server.ports
        script = self.recipe("Work through").replace("localhost:12049", f"localhost:{ports['nfsport']}")
        self.shell(script.replace("mountport=12048", f"mountport={ports['mountport']}"))
        self.assertEqual(snapshot(self.local), {"app-1.tar": b"x"})
        self.assertEqual(self.server.calls("rpcbind"), [])

    def test_parallel_with_a_shard_killed_and_run_again(self):
        if not shutil.which("parallel"):
            self.skipTest("GNU parallel is not installed")
        source = project(self.remote / "the source")
        self.stand_in("nfscp", f"""
            case "$*" in *2/3*) mkdir killed 2>/dev/null && exec timeout -s KILL 0.5 {BUILD}/nfscp --limit-rate=1 "$@"
            esac
            echo "$4" >>finished; exec {BUILD}/nfscp "$@" """)
        self.shell(f"{SOURCE}/examples/shard/with-parallel '{self.url('the source')}' '{self.url('copy')}' 3")
        self.assertTrue((self.local / "killed").exists())
        self.assertLessEqual({"1/3", "2/3", "3/3"}, set((self.local / "finished").read_text().split()))
        copied = {name: kept for name, kept in archive(self.remote / "copy").items() if ".nfscp-" not in name}
        self.assertEqual(differing(copied, archive(source)), [])
