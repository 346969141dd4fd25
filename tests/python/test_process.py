"""The package in a process: threads, signals, forks, pickles, garbage collection and exit."""
import os
import pickle
import signal
import subprocess
import sys
import threading

import nfsclient
from harness import Case, restore_signals
from waiting import wait_until

SILENCE = "nfs drop=call"


class Process(Case):
    def python(self, script: str, *flags: str) -> subprocess.Popen[bytes]:
        """The script has a client `nfs`, which would wait for ever, and can ask for an outage()."""
        start = (f"import gc, os, signal, nfsclient\nnfs = nfsclient.Client({self.url()!r}, timeout=0)\nnfs.stat()\n"
                 "def outage(): print(flush=True); input()\n")
        process = subprocess.Popen([sys.executable, *flags, "-c", start + script], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=restore_signals)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        if "outage()" in script:
            assert process.stdin and process.stdout
            process.stdout.readline()
            self.server.fault(SILENCE)
            os.write(process.stdin.fileno(), b"\n")
        return process

    def ends(self, process: subprocess.Popen[bytes], status: int = 0) -> tuple[str, str]:
        out, err = process.communicate(timeout=30)
        self.assertEqual(process.returncode, status, err)
        self.server.clear()
        return out.decode(), err.decode()

    def test_other_threads_run_while_one_waits(self):
        nfs = nfsclient.Client(self.url())
        self.server.fault(SILENCE)
        thread = threading.Thread(target=nfs.stat)
        thread.start()
        wait_until(lambda: self.server.hits()[0])
        self.server.clear()
        self.server.now("restart")
        thread.join()

    def test_ctrl_c_ends_each_kind_of_wait(self):
        self.put("file", b"hello")
        filesystem = f"import fsspec; fs, top = fsspec.core.url_to_fs({self.url()!r}, timeout=0); fs.ls(top)\n"
        for script in ("outage(); nfs.stat()", "outage(); list(nfs.walk())",
                       "file = nfs.open('file'); outage(); file.read()",
                       "with nfs.open('new', 'wb') as file: outage(); file.write(bytes(200 << 20))",
                       "with nfs.open('new', 'w') as file: outage(); file.write('x')",
                       filesystem + "outage(); fs.pipe({f'{top}/{n}': b'x' for n in range(99)})"):
            process = self.python(script)
            wait_until(lambda: self.server.hits()[0])
            process.send_signal(signal.SIGINT)
            self.assertIn("KeyboardInterrupt", self.ends(process, -signal.SIGINT)[1], script)

    def test_a_handler_that_returns_leaves_the_call_alone_and_one_that_raises_spoils_no_later_call(self):
        self.server.fault("MKDIR delay=500")
        self.assertEqual(self.ends(self.python("""
signal.signal(signal.SIGALRM, lambda *_: 0); signal.setitimer(0, 0.05, 0.05)
nfs.mkdir('one')
signal.setitimer(0, 0); signal.signal(signal.SIGALRM, lambda *_: 1 / 0); signal.setitimer(0, 0.05)
try: nfs.mkdir('two')
except ZeroDivisionError: print('one' in nfs.listdir())""")), ("True\n", ""))

    def test_a_client_connects_again_after_a_fork_or_a_pickle(self):
        self.put("file", b"hello")
        self.assertEqual(self.ends(self.python("""
log = nfs.open('log', 'a'); log.write('once')
if os.fork() == 0: print(nfs.stat('file').st_size)
else: os.wait(); print(nfs.stat('file').st_size); log.close()""")), ("5\n5\n", ""))
        self.assertEqual((self.remote / "log").read_text(), "once")
        nfs = nfsclient.Client(self.url(), uid=4242)
        nfs.stat()
        self.assertEqual(pickle.loads(pickle.dumps(nfs)).stat("file").st_size, 5)
        self.assertEqual(self.server.calls("nfs")[-1].uid, 4242)

    def test_a_file_that_is_collected_is_flushed_with_a_warning(self):
        _, said = self.ends(self.python("""
nfs.open('text', 'w').write('x')
nfs.open('raw', 'wb', 0).write(b'x')
for mode in 'w', 'wb':
    file = nfs.open(mode, mode); file.write(b'x' if 'b' in mode else 'x'); file.cycle = file; del file; gc.collect()
""", "-Walways"))
        self.server.now("lose")
        self.assertEqual([file.read_text() for file in self.remote.iterdir()], ["x"] * 4)
        self.assertEqual(said.count("ResourceWarning: unclosed file"), 4, said)

    def test_a_file_that_is_open_at_exit_is_flushed(self):
        self.assertEqual(self.ends(self.python("file = nfs.open('file', 'w'); file.write('x')")), ("", ""))
        self.server.now("lose")
        self.assertEqual((self.remote / "file").read_text(), "x")

    def test_collection_and_exit_do_not_hang_in_an_outage(self):
        out, said = self.ends(self.python("""
one, two = nfs.open('one', 'w'), nfs.open('two', 'w')
outage(); one.write('x'); two.write('x'); del one; print('on')"""))
        self.assertEqual(out, "on\n")
        self.assertRegex(said, "may be lost.*'one'")
        self.assertRegex(said, "may be lost.*'two'")
