import pytest
from embedding_tools import RELEASE, ROOT, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation, moved afterwards so that no test can rest on an absolute path."""
    directory = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", RELEASE, "--prefix", directory / "first")
    return (directory / "first").rename(directory / "prefix")


@pytest.fixture(scope="session")
def highway_source():
    """Debian's source of Highway, in place of the download that the library would make."""
    directory = ROOT / "build/highway_source"
    if not (directory / "hwy/targets.cc").exists():
        run(ROOT / "scripts/download-sources", directory, "highway")
        (archive,) = directory.glob("highway_*.orig.tar.*z")
        run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=directory)
    return directory
