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
from waiting import wait_until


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
        started, killed = self.work / "started", self.work / "killed"

        def hold_up(partition):
            started.touch()
            while not killed.exists():
                time.sleep(0.01)
            return partition

        with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
                                      dashboard_address=None) as cluster, distributed.Client(cluster) as client:
            sales = dask.dataframe.read_parquet(f"{self.top}/sales")
            total = client.compute(sales.map_partitions(hold_up, meta=sales._meta).n.sum())
            wait_until(started.exists)
            with subprocess.Popen([os.environ["NFS_RESTART"], "3"]):
                time.sleep(0.5)
                killed.touch()
                time.sleep(2)
                self.assertFalse(total.done(), "all was read before the outage")
            self.assertEqual(total.result(120), self.table.n.sum())
