"""Files that earlier releases stored still open. Each release's README says what they hold."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import verikern as vk

RELEASE = Path(__file__).parents[1] / "released/0.1.0"


@pytest.fixture
def objects():
    return pickle.loads((RELEASE / "objects.pickle").read_bytes())


@pytest.mark.parametrize("form", ["plain", "gated", "cardinality", "best"])
def test_certificate_is_valid(command, form):
    command("check", RELEASE / "costs.csv", RELEASE / f"{form}.certificate.json", status=0)


def test_report_can_be_merged(command, tmp_path, monkeypatch):
    shutil.copytree(RELEASE / "report", tmp_path / "report")
    monkeypatch.chdir(tmp_path)
    output = command("certify", "--merge", "report").stdout
    assert "PASSED: 0 of 2 claims failed in 10000 generated and 0 exhaustive cases" in output


def test_cases_can_be_replayed(command):
    assert "PASSED: 0 of 17 cases failed" in command("replay", RELEASE / "sums.cases.json").stdout


def test_pickled_objects_keep_their_values(objects):
    assert objects["generator"].standard_normal(1)[0] == -0.9916465549964624
    assert objects["exact_sum"].sum == 1
    assert objects["shadow_sum"].count == 3
    assert objects["assignment"].total == 3
    assert objects["rank"].rank == 1
    assert objects["hdbscan"].labels_.tolist() == [0, 0, 0, -1, 1, 1, 1]
    assert objects["lcd"][0].shape == (6, 2)
    assert objects["stability"].p_value == 0.1


def test_pickled_objects_remain_usable(objects):
    assert objects["rank"] == 1
    assert objects["hdbscan"].get_params()["triangle"] is None
    assert objects["hdbscan"].fit_predict(np.arange(8.0)[:, None]).shape == (8,)
    assert vk.combine_stability([objects["stability"]]).p_value == 0.1
    objects["exact_sum"].push(2)
    assert objects["exact_sum"].sum == 3
