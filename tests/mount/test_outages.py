"""nfsmount: calls wait for a server that is away, no process is stuck, and the mount can be ended."""
import os
import signal
import subprocess
import sys
import time
from unittest import mock

from harness import Case, restore_signals
from mounted import Mount
from waiting import wait_until

SILENCE = "nfs drop=call"


class Outages(Case):
    def setUp(self):
        super().setUp()
        self.put("file", b"hello")
        # A mount that gives up on its server exits without joining its threads.
        with mock.patch.dict(os.environ, TSAN_OPTIONS=os.environ.get("TSAN_OPTIONS", "") + ":report_thread_leaks=0"):
            self.mount = Mount(self, self.url())

    def python(self, script: str) -> subprocess.Popen[bytes]:
        """Runs up to its input(), and goes on into an outage."""
        start = f"import os, signal\npath = '{self.mount.path}/file'\ndef outage(): print(flush=True); input()\n"
        process = subprocess.Popen([sys.executable, "-c", start + script],
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   preexec_fn=restore_signals)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        assert process.stdin and process.stdout
        process.stdout.readline()
        self.server.fault(SILENCE)
        os.write(process.stdin.fileno(), b"\n")
        wait_until(lambda: self.server.hits()[-1])
        return process

    def come_back(self) -> None:
        self.server.clear()
        self.server.now("restart")

    def test_a_call_goes_on_when_the_server_is_back_and_a_routine_signal_does_not_end_it(self):
        process = self.python("signal.signal(signal.SIGCHLD, lambda *_: 0); outage(); print(os.stat(path).st_size)")
        process.send_signal(signal.SIGCHLD)
        time.sleep(1.5)
        self.come_back()
        self.assertEqual(process.communicate(timeout=30), (b"5\n", b""))

    def test_a_signal_interrupts_a_call(self):
        for number, script in ((signal.SIGKILL, "outage(); os.stat(path)"),
                               (signal.SIGINT, "file = open(path); outage(); file.read()"),
                               (signal.SIGALRM, "signal.signal(14, lambda *_: 1 / 0); outage(); open(path)")):
            process = self.python(script)
            process.send_signal(number)
            self.assertNotEqual(process.wait(30), 0)
            self.come_back()
        self.assertEqual((self.mount.path / "file").read_bytes(), b"hello")

    def test_a_process_that_ends_with_unsent_bytes_is_not_stuck_and_they_still_arrive(self):
        for byte, ending in (b"a", "os._exit(3)"), (b"b", "os.kill(os.getpid(), 9)"):
            process = self.python(f"fd = os.open(path, os.O_WRONLY); outage(); os.write(fd, {byte!r}); {ending}")
            self.assertIn(process.wait(30), (3, -9))
            self.come_back()
            wait_until(lambda: (self.remote / "file").read_bytes() == byte + b"ello")

    def test_it_can_be_unmounted(self):
        self.server.fault(SILENCE)
        subprocess.run(["umount" if os.geteuid() == 0 else "fusermount3", *["-u"] * (os.geteuid() != 0),
                        self.mount.path], check=True, timeout=30)
        self.mount.await_end()

    def test_a_signal_ends_it_and_the_calls_that_wait(self):
        process = self.python("outage(); os.stat(path)")
        self.mount.end()
        self.assertEqual(process.wait(30), 1)

    def test_a_signal_ends_it_with_a_word_on_what_is_lost(self):
        process = self.python("fd = os.open(path, os.O_WRONLY); outage(); os.write(fd, b'x'); os.fsync(fd)")
        self.mount.end(5)
        self.assertIn("may be lost", self.mount.said())
        self.assertEqual(process.wait(30), 1)

    def test_a_timeout_that_is_given_holds(self):
        impatient = Mount(self, self.url(), "--timeout", 1)
        self.server.fault(SILENCE)
        self.assertRaises(TimeoutError, (impatient.path / "file").stat)
        self.server.clear()
