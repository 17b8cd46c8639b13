"""The Rust crates: in the checkout with the release build, and packaged with their own."""

import shutil
import tarfile
import tomllib

import pytest
from embedding_tools import ROOT, run

pytestmark = pytest.mark.route

WORKSPACE = ROOT / "bindings/rust"
CARGO_SETTINGS = {
    "CARGO_NET_OFFLINE": "true",
    "CARGO_PROFILE_DEV_DEBUG": "0",
    "CARGO_TARGET_DIR": ROOT / "build/cargo",
}
SUM_PROGRAM = """
fn main() -> verikern::Result<()> {
    verikern::self_test()?;
    println!("{}", verikern::exact_sum(&[1e100, 5.0, -1e100])?);
    println!("{}", verikern::build_info().families);
    Ok(())
}
"""


def run_cargo(*arguments, cwd=WORKSPACE, **environment):
    return run("cargo", *arguments, cwd=cwd, **{**CARGO_SETTINGS, **environment})


def test_cargo_test_with_a_prebuilt_archive(prefix):
    (library_directory,) = prefix.glob("lib*")
    output = run_cargo("test", "--locked", VERIKERN_LIB_DIR=library_directory)
    assert "test decision_fixtures_replay ... ok" in output


@pytest.mark.slow
def test_fixtures_replay_with_a_prebuilt_shared_library(prefix):
    (directory,) = prefix.glob("lib*")
    settings = {"VERIKERN_LIB_DIR": directory, "LD_LIBRARY_PATH": directory, "VERIKERN_SHARED": 1}
    run_cargo("test", "--test=fixtures", **settings)


def test_the_crates_have_no_other_dependency():
    packages = tomllib.loads((WORKSPACE / "Cargo.lock").read_text())["package"]
    assert [package["name"] for package in packages] == ["verikern", "verikern-sys"]


@pytest.fixture
def consumer(tmp_path):
    """A project outside the checkout, whose registry is the output of `cargo package`."""
    run_cargo("package", "--workspace", "--allow-dirty", "--no-verify", CARGO_TARGET_DIR=tmp_path)
    patches = ""
    for path in tmp_path.glob("package/*.crate"):
        with tarfile.open(path) as archive:
            archive.extractall(tmp_path / "crates", filter="data")
        patches += f'{path.stem.rpartition("-")[0]}.path = "../crates/{path.stem}"\n'
    (tmp_path / "consumer/src").mkdir(parents=True)
    (tmp_path / "consumer/src/main.rs").write_text(SUM_PROGRAM)
    (tmp_path / "consumer/Cargo.toml").write_text(f"""
        [package]
        name = "consumer"
        edition = "2024"
        [dependencies]
        verikern = {{ version = "*", default-features = false }}
        [patch.crates-io]
        {patches}
    """)
    return tmp_path / "consumer"


def test_the_package_has_the_sources_and_links_outside_the_checkout(consumer, prefix):
    def list_files(directory):
        return {path.relative_to(directory) for path in directory.rglob("*") if path.is_file()}

    (sources,) = consumer.parent.glob("crates/verikern-sys-*/fast")
    assert list_files(sources) == list_files(ROOT / "fast")
    (directory,) = prefix.glob("lib*")
    settings = {"CARGO_TARGET_DIR": consumer / "target", "VERIKERN_LIB_DIR": directory}
    output = run_cargo("run", "--features=verikern/sums", cwd=consumer, **settings)
    assert output.startswith("5\nsums assignment")


@pytest.mark.slow
def test_the_package_builds_one_family_and_highway_from_source(consumer, highway_source):
    settings = {
        "CARGO_TARGET_DIR": consumer / "target",
        "VERIKERN_CMAKE_OPTIONS": f"-DFETCHCONTENT_SOURCE_DIR_VERIKERN_HIGHWAY={highway_source}",
    }
    assert run_cargo("run", "--features=verikern/sums", cwd=consumer, **settings) == "5\nsums\n"
    assert "libhwy" not in run("readelf", "--dynamic", consumer / "target/debug/consumer")


@pytest.mark.slow
def test_the_package_builds_every_family_from_source(consumer):
    (consumer / "tests").mkdir()
    shutil.copy(WORKSPACE / "verikern/tests/interface.rs", consumer / "tests")
    with (consumer / "Cargo.toml").open("a") as manifest:
        manifest.write('[features]\ndecision = ["verikern/decision"]\n')
    output = run_cargo(
        "test", "--features=decision", cwd=consumer, CARGO_TARGET_DIR=consumer / "target"
    )
    assert "test the_library_passes_its_self_test ... ok" in output


def test_a_directory_without_a_library_is_named(tmp_path):
    with pytest.raises(AssertionError, match="VERIKERN_LIB_DIR must be the library directory"):
        run_cargo("build", "--package=verikern-sys", VERIKERN_LIB_DIR=tmp_path)
