"""The library with the newest Highway and Boost, which `scripts/setup newest` installs."""

import json

import pytest
from embedding_tools import COMMAND, ROOT, build_like_release, run

pytestmark = [pytest.mark.route, pytest.mark.slow]

NEWEST = ROOT / "build/newest"


def get_installed_version(package):
    (path,) = NEWEST.glob(f"conda-meta/{package}-[0-9]*.json")
    return json.loads(path.read_text())["version"]


def test_claims_and_fixtures_hold():
    directory = build_like_release(
        ROOT,
        "with_newest",
        "--fresh",
        "-DVERIKERN_CLI=OFF",
        "-DVERIKERN_HOST_TARGETS_ONLY=OFF",
        f"-Dhwy_ROOT={NEWEST}",
        f"-DVERIKERN_BOOST_INCLUDE_DIR={NEWEST}/include",
    )
    library = ["--library", directory / "fast/libverikern.so"]
    run(COMMAND, "replay", *library, *ROOT.glob("fixtures/*/*.json"))
    report = json.loads(run(COMMAND, "certify", *library, "--effort=0.2", "--json"))
    highway, boost = map(get_installed_version, ["libhwy", "libboost-headers"])
    assert report["library"]["dependencies"] == f"Highway {highway}, Boost {boost}"
