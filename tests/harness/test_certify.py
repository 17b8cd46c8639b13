"""`verikern certify` and `verikern replay`, as a user runs them."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
PROGRAM = BUILD / "bin/verikern"
SHARED = BUILD / "fast/libverikern.so"
BROKEN = BUILD / "tests/libverikern_broken.so"
QUICK = ["--claim", "core.context,core.views"]
SUMS = ["--claim", "decision.exact_sum", "--effort", "0.1"]


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, fault=""):
    environment = os.environ | {"VERIKERN_FAULT": fault}
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, env=environment)


def remove_times(text):
    report = json.loads(text)
    del report["cpu_seconds"]
    return report


def read_junit_suite(directory):
    return ElementTree.parse(Path(directory, "junit.xml")).find("testsuite")


def test_a_run_prints_a_row_for_each_claim_and_leaves_no_file():
    done = run("certify", *QUICK)
    assert done.returncode == 0
    assert re.findall(r"^(core\.\w+) +passed", done.stdout, re.M) == ["core.context", "core.views"]
    assert not list(Path().iterdir())


def test_the_three_reports_record_the_run():
    assert run("certify", *SUMS, "--seed", str(2**64 - 1), "--report", "a/b").returncode == 0
    report = json.loads(Path("a/b/report.json").read_text())
    assert (report["format"], report["version"]) == ("verikern-report", 1)
    assert report["plan"]["seed"] == str(2**64 - 1)
    assert "-ffp-contract=off" in report["library"]["flags"]
    assert "Highway" in report["library"]["dependencies"]
    assert "MPFR" in report["checker"]["dependencies"]
    assert report["claims"][0]["magnitudes"]["subnormals"] > 0
    assert "extract_exact" in report["claims"][0]["theorems"]
    suite = read_junit_suite("a/b")
    assert (suite.get("tests"), suite.get("failures")) == (str(len(report["claims"])), "0")
    page = Path("a/b/report.html").read_text()
    for fact in report["checker"]["revision"], report["machines"][0]["simd_targets"]:
        assert fact in page
        assert fact in [entry.get("value") for entry in suite.iter("property")]
    assert "<svg" in page
    assert not re.search(r"<script|<link|src=|href=", page)


def test_threads_and_shards_give_one_report():
    whole = remove_times(run("certify", *QUICK, "--json", "--threads=1").stdout)
    assert remove_times(run("certify", *QUICK, "--json", "--threads=7").stdout) == whole
    for shard in "123":
        assert run("certify", *QUICK, "--shard", f"{shard}/3", "--report", shard).returncode == 0
    assert (
        remove_times(run("certify", "--json", "--merge", "3", "1/report.json", "2").stdout) == whole
    )

    run("certify", *QUICK, "--shard=3/3", "--seed=2", "--report=other")
    for directories, cause in [
        (["1", "2"], "shard 3/3 is missing"),
        (["1", "2", "3", "2"], "shard 2/3 is repeated"),
        (["1", "2", "other"], "differ in the seed"),
        (["1", "2", "3/junit.xml"], "3/junit.xml: not JSON"),
    ]:
        done = run("certify", "--merge", *directories)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_time_sets_the_length_of_a_run():
    start = time.monotonic()
    report = json.loads(run("certify", "--claim=core.context", "--time=0.5", "--json").stdout)
    assert time.monotonic() - start >= 0.5
    assert report["verdict"] == "passed"


def test_a_terminal_shows_progress():
    reader, terminal = pty.openpty()
    subprocess.run([PROGRAM, "certify", *QUICK], stderr=terminal, stdout=subprocess.DEVNULL)
    assert b"% after 0 s" in os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_a_report_marked_incomplete(stop):
    command = [PROGRAM, "certify", *QUICK, "--time=60", "--threads=1", "--report=out"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not Path("out/report.html").exists():
            time.sleep(0.02)
        process.send_signal(stop)
    assert process.returncode == -stop
    report = json.loads(Path("out/report.json").read_text())
    assert (report["complete"], report["verdict"]) == (False, "incomplete")
    assert read_junit_suite("out").get("errors") == "2"
    assert "INCOMPLETE" in Path("out/report.html").read_text()


def test_a_sound_shared_library_passes_the_same_cases():
    own = json.loads(run("certify", *SUMS, "--json").stdout)
    loaded = json.loads(run("certify", *SUMS, "--json", "--library", SHARED).stdout)
    assert (loaded["verdict"], loaded["claims"]) == ("passed", own["claims"])
    assert loaded["library"]["file"] == "libverikern.so"
    assert loaded["library"]["compiler"] == own["library"]["compiler"]


def test_a_library_that_rounds_wrongly_fails_on_a_small_input_that_replays():
    done = run(
        "certify", *SUMS, "--library", BROKEN, "--fail-fast", "--shrink=99", fault="rounding"
    )
    assert done.returncode == 1
    assert "verikern replay verikern-failures.json" in done.stderr
    saved = json.loads(Path("verikern-failures.json").read_text())["cases"][0]
    assert len(saved["fields"]["x"]["reals"]) <= 6
    assert run("replay", "verikern-failures.json").returncode == 0
    replayed = run(
        "replay", "verikern-failures.json", "--library", BROKEN, "--json", fault="rounding"
    )
    assert replayed.returncode == 1
    assert json.loads(replayed.stdout)["failures"][0]["kind"] == "refuted"


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_crash_or_a_hang_costs_one_case(fault):
    options = ["--library", BROKEN, "--timeout=1", "--report=out"]
    assert run("certify", *QUICK, *options, fault=fault).returncode == 1
    report = json.loads(Path("out/report.json").read_text())
    context, views = report["claims"]
    assert (report["complete"], context["verdict"], views["cases"]) == (True, "passed", 14)
    assert [failure["kind"] for failure in views["failures"]] == [fault]
    assert "view = 7" in read_junit_suite("out").find("testcase/failure").text
    assert Path("out/failures.json").exists()
    assert run("certify", *QUICK, *options).returncode == 0
    assert not Path("out/failures.json").exists()


def test_replay_takes_a_fuzzers_file():
    Path("crash-1").write_bytes(b"core.views\n\x07")
    assert run("replay", "crash-1").returncode == 0
    done = run("replay", "crash-1", "--library", BROKEN, "--save=kept.json", fault="crash")
    assert (done.returncode, "view = 7" in done.stdout) == (1, True)
    assert run("replay", "kept.json", "--library", BROKEN, fault="crash").returncode == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("certify --kernel nothing", "no kernel is named 'nothing'"),
        ("certify --claim core.nothing", "no claim starts with"),
        ("certify core", "unexpected argument"),
        ("certify --effort lots", "--effort"),
        ("certify --effort 0", "--effort"),
        ("certify --time 1 --effort 2", "give one"),
        ("certify --timeout -1", "--timeout"),
        ("certify --shard 0/2", "--shard"),
        ("certify --shard 3/2", "--shard"),
        ("certify --shard 2", "--shard"),
        ("certify --merge", "--merge needs"),
        ("certify --merge a --seed 3", "runs no case"),
        ("certify --library junk", "cannot load"),
        (f"certify --library {SHARED} --prefix my_", "has no function my_verikern_version"),
        ("certify --report junk/out", "cannot write"),
        ("replay absent", "cannot read absent"),
        ("replay junk", "neither a case file"),
    ],
)
def test_bad_usage_names_its_cause(arguments, cause):
    Path("junk").write_text("junk")
    done = run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_no_checker_bypasses_the_library_option():
    headers = "".join(path.read_text() for path in ROOT.glob("fast/include/verikern/c/*.h"))
    functions = set(re.findall(r"\b(verikern_\w+)\(", headers))
    for path in [*ROOT.glob("oracle/**/*.[ch]pp"), *ROOT.glob("fast/include/verikern/*.hpp")]:
        code = re.sub(r"//.*|\".*\"", "", path.read_text())
        direct = functions & set(re.findall(r"\bverikern_\w+(?=[(,)])", code))
        assert direct <= {"verikern_build_info"}, f"{path} must use VERIKERN_CALL"


@pytest.mark.parametrize("selection", [QUICK, ["--shard", "1000000/1000000"]])
def test_the_program_of_a_first_run_reports_what_the_whole_command_does(selection):
    """scripts/run builds verikern_certify. The last shard lists every claim, with few cases."""
    arguments = ["certify", "--json", *selection]
    report = subprocess.check_output([BUILD / "bin/verikern_certify", *arguments])
    assert remove_times(report) == remove_times(run(*arguments).stdout)
