"""nfsmount: several users on one mount, and a mount by a user without root."""
import os
import shlex
import shutil
import socket
import subprocess

from harness import BUILD, Case
from mounted import Mount

ANN, BOB, STAFF = 4242, 4243, 4300


class Users(Case):
    def setUp(self):
        if os.geteuid() != 0:
            self.skipTest("becoming other users needs root")
        super().setUp()

    def may(self, uid: int, script: str, groups: tuple[int, ...] = ()) -> bool:
        done = subprocess.run(["sh", "-c", script], user=uid, group=uid, extra_groups=groups, cwd="/",
                              capture_output=True)
        self.assertTrue(done.returncode == 0 or b"denied" in done.stderr or not done.stderr, done.stderr)
        return done.returncode == 0

    def test_without_allow_other_nobody_else_gets_in(self):
        self.put("file")
        self.assertFalse(self.may(ANN, f"cat {Mount(self, self.url()).path}/file"))

    def test_each_call_is_the_callers(self):
        self.put("shared", b"x")
        os.chown(self.remote / "shared", 0, STAFF)
        (self.remote / "shared").chmod(0o640)
        root = Mount(self, self.url(), "-o", "allow_other").path
        self.assertTrue(self.may(ANN, f"echo x >{root}/anns"))
        self.assertEqual((self.remote / "anns").stat().st_uid, ANN)
        self.assertFalse(self.may(BOB, f"echo x >{root}/anns"))
        self.assertTrue(self.may(ANN, f"cat {root}/shared && test -r {root}/shared", (STAFF,)))
        self.assertFalse(self.may(ANN, f"cat {root}/shared || test -r {root}/shared"))

    def test_no_cache_shows_what_only_another_may_see(self):
        self.put("private/secret", b"x")
        (self.remote / "private/link").symlink_to("secret")
        os.chown(self.remote / "private", ANN, ANN)
        (self.remote / "private").chmod(0o700)
        private = Mount(self, self.url(), "-o", "allow_other,actimeo=600").path / "private"
        for script in (f"ls -l {private}", f"stat {private}/secret", f"cat {private}/secret", f"env -C {private} true",
                       f"readlink -v {private}/link"):
            self.assertTrue(self.may(ANN, script), script)
            self.assertFalse(self.may(BOB, script), script)

    def test_sockets_and_fifos_keep_others_out(self):
        root = Mount(self, self.url(), "-o", "allow_other").path
        os.mkfifo(root / "fifo", 0o600)
        os.chown(root / "fifo", ANN, ANN)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(root / "socket"))
            os.chown(root / "socket", ANN, ANN)
            for script in f"cat /dev/null 3<>{root}/fifo", f"stat {root}/socket":
                self.assertTrue(self.may(ANN, script), script)
                self.assertFalse(self.may(BOB, script), script)
        (root / "fifo").chmod(0o644)
        strict = Mount(self, self.url(), "-o", "allow_other,default_permissions").path
        self.assertFalse(self.may(BOB, f"cat /dev/null 3<>{strict}/fifo"))

    def test_a_listing_fills_the_users_own_cache(self):
        for number in range(300):
            self.put(f"many/{number}")
        self.assertTrue(self.may(ANN, f"ls -l {Mount(self, self.url(), '-o', 'allow_other,actimeo=600').path}/many"))
        self.assertLess(len(self.server.calls("nfs")), 30)

    def test_set_id_bits_are_off(self):
        shutil.copy("/usr/bin/id", self.remote / "id")
        (self.remote / "id").chmod(0o4755)
        for options, uid in ("allow_other,suid,dev", ANN), ("allow_other,allow_setid", 0):
            self.assertTrue(self.may(ANN, f"test $({Mount(self, self.url(), '-o', options).path}/id -u) = {uid}"))

    def test_a_user_without_root_mounts(self):
        """The device is opened to the user only inside a mount namespace of the test's own."""
        self.put("file", b"hello")
        for file in [*BUILD.glob(".libs/libnfsclient.so.*"), *BUILD.glob("nfsmount"), *BUILD.glob(".libs/nfsmount")]:
            shutil.copy(file, self.work)
        os.chown(self.local, 65534, 65534)
        user = f"setpriv --reuid=65534 --regid=65534 --clear-groups env LD_LIBRARY_PATH={self.work}"
        mounting = f"{user} {self.work}/nfsmount {shlex.quote(self.url())} {self.local}"
        device = self.directory("dev") / "fuse"
        done = subprocess.run(["unshare", "--mount", "sh", "-ec", f"""
            mount -t tmpfs none {device.parent}
            mknod -m 600 {device} c 10 229
            mount --bind {device} /dev/fuse
            {mounting} || echo $?
            chown 65534 {device}
            {mounting}
            trap '{user} fusermount3 -u {self.local}' EXIT
            {user} cp {self.local}/file {self.local}/copy"""], capture_output=True, text=True, cwd="/", timeout=60)
        self.assertEqual((done.returncode, done.stdout), (0, "4\n"), done.stderr)
        self.assertIn("needs to read and write /dev/fuse", done.stderr)
        self.assertEqual((self.remote / "copy").stat().st_uid, 65534)
        self.assertEqual((self.remote / "copy").read_bytes(), b"hello")
