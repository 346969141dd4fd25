"""RPCSEC_GSS on nfs-ganesha. It runs inside tests/interop/with-kerberos, with a short NFS_CLOCK_SKEW."""
import os
import random
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from checks import MARKER, Checks
from harness import MIB, with_options
from relay import Meddler, Relay, flip
from waiting import BRIEF, wait_until
from xdr import word, xdr

FLAVOURS = "krb5", "krb5i", "krb5p"
ALICE, WINDOW, NFS_PORT = 4242, 32, 2049
NULL, READ, WRITE = 0, 6, 7
CREDPROBLEM, CTXPROBLEM = 13, 14
REPLY_VERIFIER = 12


def procedure(call: bytes) -> int:
    return word(call, 20)


def sequence(call: bytes) -> int:
    return word(call, 40)


def results_offset(reply: bytes) -> int:
    return REPLY_VERIFIER + 8 + word(reply, REPLY_VERIFIER + 4) + 4


def denial(reply: bytes, why: int) -> bytes:
    return reply[:8] + xdr(1, 1, why)


def on(number: int, change: Callable[[bytes], bytes | None], times: int = 1000) -> Meddler:
    """Changes the first replies to one procedure."""
    turns = iter(range(times))
    return lambda call, reply: change(reply) if procedure(call) == number and next(turns, -1) >= 0 else reply


class KerberosCase(Checks):
    """Each case has a directory `remote` on the server, with `data` in its "file"."""

    def setUp(self) -> None:
        super().setUp()
        self.remote = Path(os.environ["NFSC_TEST_DIRECTORY"], self.work.name)
        self.remote.mkdir()
        self.remote.chmod(0o777)
        self.data = random.Random(1).randbytes(MIB)
        (self.remote / "file").write_bytes(self.data)

    def url(self, export: str, path: str = "", host: str = "", **options: object) -> str:
        return with_options(f"nfs://{host or os.environ['NFS_HOST']}/{export}/{self.work.name}/{path}", options)

    def cache(self, name: str, principal: str = "", lifetime: str = "1h") -> dict[str, str]:
        """The environment for a credential cache of the case's own, with a ticket if there is a principal."""
        env = {"KRB5CCNAME": f"FILE:{self.work}/{name}"}
        if principal:
            subprocess.run(["kinit", "-l", lifetime, "-k", "-t", os.environ["NFS_KEYTAB"], principal],
                           env=os.environ | env, check=True)
        return env

    def configured(self, old: str, new: str) -> dict[str, str]:
        """The environment for a changed krb5.conf."""
        (self.work / "krb5.conf").write_text(Path(os.environ["KRB5_CONFIG"]).read_text().replace(old, new))
        return {"KRB5_CONFIG": str(self.work / "krb5.conf")}

    def relayed(self, flavour: str, meddler: Meddler | None, path: str = "file", **options: object) -> str:
        self.relay = Relay(NFS_PORT, meddler)
        self.addCleanup(self.relay.close)
        return self.url("any", path, "", sec=flavour, nfsport=self.relay.port, nconnect=1, version=3, **options)

    def sent(self, number: int) -> list[bytes]:
        return [call for call in self.relay.sent if procedure(call) == number]

    def assert_fetches(self, url: str) -> None:
        self.assertTrue(self.tool("nfscat", url).stdout == self.data, "the bytes differ")


class Working(KerberosCase):
    def test_round_trip(self):
        for flavour in FLAVOURS:
            self.assert_round_trip(self.url(flavour, flavour, sec=flavour))

    def test_flavour_comes_from_the_export(self):
        for flavour in FLAVOURS:
            self.tool("nfstool", "mkdir", self.url(flavour, flavour))
            self.assertEqual((self.remote / flavour).stat().st_uid, ALICE)

    def test_principal_in_the_url_from_a_keytab(self):
        env = self.cache("empty") | {"KRB5_CLIENT_KTNAME": os.environ["NFS_KEYTAB"]}
        self.tool("nfstool", "mkdir", self.url("krb5", "made", f"root@{os.environ['NFS_HOST']}"), env=env)
        self.assertEqual((self.remote / "made").stat().st_uid, 0)

    def test_marker_is_hidden_only_by_krb5p(self):
        for flavour in "sys", *FLAVOURS:
            self.send_marker(self.relayed(flavour, None, flavour))
            self.assertEqual(self.relay.saw(MARKER), (flavour != "krb5p",) * 2, flavour)

    def test_calls_fill_the_window_and_stay_inside_it(self):
        """While one READ lacks its reply, later ones go on, but only so far."""
        self.assert_fetches(self.relayed("krb5", on(READ, lambda _: b"", 1), rsize="4K", timeout=3))
        reads = self.sent(READ)
        ranges = [call[-12:] for call in reads]
        again = next(index for index, asked in enumerate(ranges) if asked in ranges[:index])
        span = sequence(reads[again - 1]) - sequence(reads[ranges.index(ranges[again])])
        self.assertIn(span, range(WINDOW // 2, WINDOW * 3 // 4))

    def test_a_slow_change_does_not_keep_the_window_shut(self):
        (self.work / "up").write_bytes(self.data)
        url = self.relayed("krb5", on(WRITE, lambda _: b"", 1), "up", wsize="4K", timeout=4.5)
        self.assertIn("to WRITE", self.fails(5, "nfscp", self.work / "up", url))
        self.assertGreater(len(self.sent(WRITE)), WINDOW)


class Refusals(KerberosCase):
    def test_no_ticket(self):
        self.assert_refused(self.url("krb5"), "no Kerberos ticket", "run kinit", self.cache("empty"))

    def test_ticket_of_another_principal(self):
        self.assert_refused(self.url("krb5", "", f"root@{os.environ['NFS_HOST']}"), "no Kerberos ticket.*root", "kinit")

    def test_unknown_service_principal(self):
        self.assert_refused(self.url("krb5", "", "alias.nfs.test"), "server's principal.*nfs/alias.nfs.test",
                            "full name")

    def test_no_kdc(self):
        env = self.cache("fresh", "alice") | self.configured("kdc = 127.0.0.1", "kdc = 127.0.0.1:89")
        self.assert_refused(self.url("krb5"), "no Kerberos KDC", "krb5.conf", env)

    def test_server_refuses_the_ticket(self):
        self.assert_refused(self.relayed("krb5", on(NULL, lambda reply: denial(reply, 2))),
                            "does not accept the Kerberos ticket", "keytab")

    def test_flavour_that_the_export_lacks(self):
        self.assert_refused(self.url("krb5p", sec="krb5"), "too weak", "sec")

    def test_denial_names_the_principal(self):
        self.remote.chmod(0o700)
        self.assert_refused(self.url("krb5"), "Permission denied", "principal alice@NFS.TEST")


class Tampering(KerberosCase):
    def assert_caught(self, flavour: str, meddler: Meddler, part: str) -> None:
        done = self.tool("nfscat", self.relayed(flavour, meddler), status=4)
        self.assertIn(f"check of its {part}".encode(), done.stderr)
        self.assertEqual(done.stdout, b"")

    def test_altered_data(self):
        for flavour, part in ("krb5i", "checksum"), ("krb5p", "encryption"):
            self.assert_caught(flavour, on(READ, lambda reply: flip(reply, len(reply) // 2)), part)
            self.assert_caught(flavour, on(READ, lambda reply: reply[:-8]), part)
            self.assert_caught(flavour, on(READ, lambda reply: flip(reply, results_offset(reply))), part)

    def test_altered_verifier(self):
        for flavour in FLAVOURS:
            self.assert_caught(flavour, on(READ, lambda reply: flip(reply, results_offset(reply) - 5)), "verifier")

    def test_stripped_verifier(self):
        self.assert_caught("krb5", on(READ, lambda reply: reply[:REPLY_VERIFIER] + bytes(8)
                                      + reply[results_offset(reply) - 4:]), "verifier")

    def test_altered_window(self):
        def widen(reply: bytes) -> bytes:
            handle = results_offset(reply)
            return flip(reply, handle + 4 + word(reply, handle) + 8)
        self.assert_caught("krb5", on(NULL, widen), "verifier")

    def test_results_of_another_call(self):
        def splice(reply: bytes) -> bytes:
            earlier = self.relay.received[1]
            return reply[:results_offset(reply)] + earlier[results_offset(earlier):]
        for flavour in "krb5i", "krb5p":
            self.assert_caught(flavour, on(READ, splice), "sequence number")

    def test_whole_reply_of_another_call(self):
        self.assert_caught("krb5i", on(READ, lambda reply: reply[:4] + self.relay.received[1][4:]), "verifier")

    def test_set_up_cut_short(self):
        url = self.relayed("krb5", on(NULL, lambda reply: reply[:-8]))
        self.assertIn("malformed reply", self.fails(1, "nfscat", url))


class Recovery(KerberosCase):
    def start_upload(self, name: str, env: dict[str, str]) -> subprocess.Popen[bytes]:
        """Returns once a part of the file is on the server."""
        (self.remote / name).mkdir()
        (self.remote / name).chmod(0o777)
        upload = self.start("nfscp", "-vv", "-", self.url("krb5p", f"{name}/copy", wsize="64K"), env=env,
                            stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        assert upload.stdin
        upload.stdin.write(2 * self.data)
        upload.stdin.flush()
        wait_until(lambda: any(file.stat().st_size for file in (self.remote / name).iterdir()))
        return upload

    def finish_upload(self, name: str, upload: subprocess.Popen[bytes], status: int = 0) -> str:
        log = os.fsdecode(upload.communicate(self.data, timeout=60)[1])
        self.assertEqual(upload.returncode, status, log)
        if status == 0:
            self.assertGreater(log.count("set up a Kerberos context as alice@NFS.TEST"), 1, log)
            self.assertTrue((self.remote / name / "copy").read_bytes() == 3 * self.data, "the bytes differ")
        return log

    def test_resend_is_signed_anew(self):
        self.assert_fetches(self.relayed("krb5i", on(READ, lambda _: None, 1)))
        reads = self.sent(READ)
        self.assertLess(len({word(call, 0) for call in reads}), len(reads))
        self.assertEqual(len({sequence(call) for call in reads}), len(reads))

    def test_long_bodies_outlast_cuts(self):
        """Those are sealed and opened on other threads, which may then work for a try that is over."""
        (self.work / "up").write_bytes(8 * self.data)
        for flavour in "krb5i", "krb5p":
            self.tool("nfscp", self.work / "up", self.relayed(flavour, on(WRITE, lambda _: None, 2), flavour))
            self.assertTrue(self.tool("nfscat", self.relayed(flavour, on(READ, lambda _: None, 2), flavour)).stdout ==
                            8 * self.data, "the bytes differ")

    def test_connection_cut_during_set_up(self):
        self.assert_fetches(self.relayed("krb5", on(NULL, lambda _: None, 2)))

    def test_silence_during_set_up(self):
        self.assertIn("no answer from NFS",
                      self.fails(5, "nfscat", self.relayed("krb5", on(NULL, lambda _: b""), timeout=BRIEF)))

    def test_context_is_rebuilt(self):
        for why in CREDPROBLEM, CTXPROBLEM:
            self.assert_fetches(self.relayed("krb5", on(READ, lambda reply: denial(reply, why), 1)))
            self.assertEqual(len(self.sent(NULL)), 2)

    def test_rebuilding_is_bounded(self):
        (self.remote / "file").write_bytes(b"small")
        url = self.relayed("krb5", lambda call, reply: denial(reply, CREDPROBLEM) if procedure(call) else reply)
        self.assertIn("keeps rejecting the Kerberos context", self.fails(4, "nfscat", url))

    def test_server_restarts_in_mid_copy(self):
        (self.remote / "big").write_bytes(48 * self.data)
        upload = self.start_upload("up", {})
        download = self.start("nfscat", self.url("krb5i", "big"), stdout=subprocess.PIPE, bufsize=0)
        assert download.stdout
        first = download.stdout.read(1)
        with subprocess.Popen([os.environ["NFS_RESTART"], "0.5"]) as restart:
            time.sleep(0.2)
            self.finish_upload("up", upload)
            self.assertTrue(first + download.communicate(timeout=60)[0] == 48 * self.data, "the bytes differ")
        self.assertEqual((download.returncode, restart.returncode), (0, 0))

    def test_tickets_expire_in_mid_copy(self):
        """Four uploads share one wait."""
        life = 3
        keytab = self.cache("keytab") | self.configured("[realms]", f"ticket_lifetime = {life}s\n[realms]")
        uploads = {"keytab": self.start_upload("keytab", keytab | {"KRB5_CLIENT_KTNAME": os.environ["NFS_KEYTAB"]})}
        for name in "renewed", "lapsed", "replaced":
            uploads[name] = self.start_upload(name, self.cache(name, "alice", f"{life}s"))
        self.cache("renewed", "alice")
        self.cache("replaced", "root")
        time.sleep(life + int(os.environ["NFS_CLOCK_SKEW"]) + 1)

        self.finish_upload("keytab", uploads["keytab"])
        self.finish_upload("renewed", uploads["renewed"])
        self.assertIn("ticket has expired", self.finish_upload("lapsed", uploads["lapsed"], 4))
        self.assertRegex(self.finish_upload("replaced", uploads["replaced"], 4), "no Kerberos ticket.*alice")
        self.assert_refused(self.url("krb5"), "ticket has expired", "run kinit again", self.cache("lapsed"))
