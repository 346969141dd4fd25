"""Real programs on a mount. "make check-workloads" runs them on each server, under each version."""
import os
import re
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import SOURCE
from mounted import Mount
from real import VERSION, RealCase

# stress-ng's stressors of file systems that work inside --temp-path. Those that lock need NFSv4.
STRESSORS = ("access chdir chmod chown copy-file dentry dir dirdeep dirmany fallocate fiemap filename fpunch fsize "
             "hdd iomix link mknod mmap open rename seek symlink sync-file touch utime xattr").split()
LOCKING_STRESSORS = "fcntl flock locka lockf lockofd".split()
LIFE = 3600


class Workloads(RealCase):
    def setUp(self):
        super().setUp()
        self.tool("nfstool", "mkdir", self.url(self.own))
        self.mount = Mount(self, self.url(self.own), life=LIFE)
        self.root = self.mount.path

    def shell(self, script: str) -> str:
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MFLAGS"))}
        done = subprocess.run(["bash", "-ec", script], cwd=self.root, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, (done.stdout + done.stderr)[-3000:])
        return done.stdout

    @contextmanager
    def restarts(self) -> Iterator[None]:
        """nfs-ganesha is killed twice, the second time in its grace period. The kernel's server is not."""
        done, count = threading.Event(), 0

        def restart() -> None:
            nonlocal count
            while count < 2 and not done.wait(3 if count else 0.3):
                subprocess.run([os.environ["NFS_RESTART"]], check=True)
                count += 1

        thread = threading.Thread(target=restart if self.kind == "ganesha" else None)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
        self.assertEqual(count > 0, self.kind == "ganesha")

    def test_rsync_across_restarts(self):
        rsync = "rsync -aH --omit-link-times"
        self.shell(f"cp -a /usr/include/linux {self.local}; cp -al {self.local}/linux {self.local}/linked")
        with self.restarts():
            self.shell(f"{rsync} {self.local}/ copy")
        fresh = Mount(self, self.url(self.own), life=LIFE).path
        self.assertEqual(self.shell(f"{rsync} -nic --delete {self.local}/ {fresh}/copy"), "")

    def test_git_and_a_build_of_this_project(self):
        self.shell(f"""
            git clone -q --no-local {SOURCE} clone && cd clone && git gc -q && git fsck --full
            test -z "$(git status --porcelain)"
            autoreconf -i && ./configure -q --disable-static --disable-dependency-tracking CFLAGS=-O0
            make -s -j4
            ./nfsls {self.url(self.own)} | grep -qx clone""")

    if os.environ["NFSC_TEST_SERVER"] == "ganesha":  # only its directory is on this machine

        def test_memory_after_find_in_a_huge_directory(self):
            self.shell(f"cd {os.environ['NFSC_TEST_DIRECTORY']}/{self.own} && seq 500000 | xargs touch")
            self.assertEqual(self.shell("find . -type f | wc -l"), "500000\n")
            peak, = re.findall(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{self.mount.process.pid}/status").read_text())
            self.assertLess(int(peak), 256 << 10)

    def test_fio(self):
        for engine in "psync", "mmap":
            self.shell(f"fio --name={engine} --ioengine={engine} --rw=randwrite --bsrange=4k-128k --size=32m "
                       "--numjobs=2 --verify=crc32c --verify_fatal=1 --end_fsync=1")

    def test_stress_ng(self):
        for name in STRESSORS + (LOCKING_STRESSORS if VERSION == 4 else []):
            with self.subTest(name):
                limits = {"hdd": "--hdd-bytes 32M", "iomix": "--iomix-bytes 32M", "fallocate": "--fallocate-bytes 32M",
                          "copy-file": "--copy-file-bytes 128M", "sync-file": "--sync-file-bytes 32M",
                          "mmap": "--mmap-file --mmap-bytes 16M", "seek": "--seek-size 32M"}.get(name, "")
                # Status 3 means that the file system lacks what the stressor needs.
                self.shell(f"stress-ng --temp-path . --{name} 2 {limits} --verify --timeout 1 || test $? = 3")
