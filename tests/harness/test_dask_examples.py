"""The Dask examples, on worker processes over loopback, against one process."""

import dataclasses
import json
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
import verikern
from distributed import Client, LocalCluster

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as connected:
        yield connected


def test_shards_on_dask_give_the_report_of_one_process(client, tmp_path):
    example = runpy.run_path(str(EXAMPLES / "dask_certify.py"))
    program, options = str(example["PROGRAM"]), ["--claim=core.context,core.views", "--seed=5"]
    assert example["certify"](client, program, options, 3, tmp_path) == 0
    spread = json.loads((tmp_path / "report.json").read_text())
    alone = json.loads(subprocess.check_output([program, "certify", "--json", *options]))
    assert spread | {"cpu_seconds": None} == alone | {"cpu_seconds": None}


def test_null_replicates_on_dask_give_the_result_of_one_process(client):
    example = runpy.run_path(str(EXAMPLES / "dask_stability.py"))
    x = verikern.Generator(1).standard_normal((60, 2))
    x[:30] += 4
    spread = example["spread_stability"](client, x, parts=3, n_null=10, seed=7)
    alone = verikern.cluster_stability(x, n_null=10, seed=7)
    assert len(set(alone.null_statistics)) > 1
    np.testing.assert_equal(dataclasses.asdict(spread), dataclasses.asdict(alone))
