"""The installed package with fsspec's own suite, pandas and Dask. The script "ecosystem" runs this."""
import os
import subprocess
import sys
import time
from pathlib import Path

import dask.dataframe
import distributed
import nfsclient
import pandas
from harness import SOURCE
from python_manual import examples
from real import RealCase


class Ecosystem(RealCase):
    def setUp(self):
        super().setUp()
        self.tool("nfstool", "mkdir", "-p", self.url(f"{self.own}/data"))
        self.top = self.url(self.own).replace("nfs:", "nfsclient:")
        self.table = pandas.DataFrame({"n": range(400_000), "region": [f"r{n % 40}" for n in range(400_000)]})

    def test_it_is_the_installed_package_with_its_own_library(self):
        self.assertNotIn(SOURCE, Path(nfsclient.__file__).parents)
        self.assertNotIn("libnfsclient.so", Path("/proc/self/maps").read_text())

    def test_fsspecs_own_suite(self):
        said = subprocess.run([sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short",
                               SOURCE / "tests/python/abstract_suite.py"], stdout=subprocess.PIPE, text=True,
                              env=os.environ | {"NFSC_SUITE_URL": self.url(self.own)}, cwd=self.local).stdout
        print(said)
        self.assertRegex(said.splitlines()[-1], r"^\d{3,} passed(, \d+ warnings?)? in ", said[-9000:])

    def test_pandas_round_trips(self):
        for name in "table.csv", "table.csv.gz":
            self.table.to_csv(f"{self.top}/{name}", index=False)
            self.assertTrue(pandas.read_csv(f"{self.top}/{name}").equals(self.table))
        self.table.to_parquet(f"{self.top}/table.parquet")
        self.assertTrue(pandas.read_parquet(f"{self.top}/table.parquet").equals(self.table))

    def test_the_manuals_example(self):
        self.table.to_parquet(f"{self.top}/data/sales", partition_cols=["region"])
        for script in examples(self.url(self.own), needing="import pandas"):
            self.tool(sys.executable, "-c", script)
        self.assertEqual(len(pandas.read_csv(f"{self.top}/data/sales.csv")), len(self.table))

    def test_two_dask_workers_read_while_the_server_restarts(self):
        self.table.to_parquet(f"{self.top}/sales", partition_cols=["region"])
        # The partitions are found beforehand, so that only the workers use the server.
        sums = [partition.n.sum() for partition in dask.dataframe.read_parquet(f"{self.top}/sales").to_delayed()]

        def seconds_to_read() -> float:
            start = time.monotonic()
            self.assertEqual(sum(dask.compute(*sums)), self.table.n.sum())
            return time.monotonic() - start

        with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
                                      dashboard_address=None) as cluster, distributed.Client(cluster):
            seconds_to_read()
            longest = 0.0
            with subprocess.Popen([os.environ["NFS_RESTART"], "3"]) as restart:
                while restart.poll() is None:
                    longest = max(longest, seconds_to_read())
            self.assertGreater(longest, 2, "no read met the outage")
