"""The package that `npm pack` makes, installed outside the checkout."""

import functools
import http.server
import json
import re
import shutil
import threading

import numpy as np
import pytest
import verikern as vk
from embedding_tools import ROOT, assert_same_answers_as_release, build_preset, run

pytestmark = pytest.mark.route


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("javascript")
    (package,) = build_preset("wasm").glob("verikern-*.tgz")
    shutil.copytree(ROOT / "bindings/js/test", directory, dirs_exist_ok=True)
    (directory / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", package, cwd=directory)
    return directory


def test_under_node(project):
    files = list(project.glob("*.test.mjs"))
    assert files
    run("node", "--test", *files, VERIKERN_FIXTURES=ROOT / "fixtures")


def test_answers_are_those_of_x86_64():
    directory = build_preset("wasm", "print_digests")
    assert_same_answers_as_release("node", directory / "bin/print_digests.js")


def generate_tables():
    rng = np.random.default_rng(1)
    for rows, cols in [(37, 3), (64, 33), (301, 18), (150, 71), (1100, 6)]:
        x = rng.standard_normal((rows, cols))
        nearly_singular = np.column_stack([x[:, 1:], x[:, 1] + x[:, 2]])
        wide = np.ldexp(x, rng.integers(-60, 60, x.shape))
        for table in (x, np.round(2 * x) + 0.0, np.round(x, 1) + 0.0, nearly_singular, wide):
            square = table[:cols]
            labels = rng.integers(0, cols, (2, 5 * rows))
            yield {
                "x": table,
                "gram": table.T @ table,
                "symmetric": square + square.T,
                "labels": labels,
            }


def compute_answers(x, gram, symmetric, labels):
    """As bindings/js/test/answers.mjs gives them."""
    data, shadow = x.ravel(), vk.ShadowSum()
    shadow.push(data)
    trees = [
        vk.HDBSCAN(ties=ties).fit(x).condensed_tree_["lambda_val"] for ties in ("together", "prim")
    ]
    return {
        "pairs": [*vk.linear_sum_assignment(x)[1], *vk.linear_sum_assignment(symmetric)[1]],
        "best": [str(a.total) for a in vk.best_assignments(symmetric, 5)],
        "sums": [vk.exact_sum(data), vk.exact_dot(data, data[::-1])],
        "shadow": shadow.sum,
        "axes": [*vk.exact_sum(x, axis=1), *vk.exact_sum(x, axis=0)],
        "ranks": [vk.matrix_rank(x).rank, vk.exact_rank(x), vk.gram_rank(gram, n_rows=len(x)).rank],
        "inertia": [list(vk.inertia(a)) for a in (gram, symmetric)],
        "rand": vk.adjusted_rand_score(*labels),
        "trees": list(filter(np.isfinite, np.concatenate(trees))),
        "stability": list(vk.cluster_stability(x, seed=1, n_null=0, n_subsamples=4).agreements),
    }


def test_answers_that_fill_the_vectors_are_pythons(project):
    """The probes' inputs are too small to reach most of the vector code."""
    (project / "tables.json").write_text(
        json.dumps(list(generate_tables()), default=np.ndarray.tolist)
    )
    printed = run("node", "answers.mjs", "tables.json", cwd=project)
    found = json.loads(printed, parse_int=float)
    assert found == [compute_answers(**table) for table in generate_tables()]


def test_types(project):
    options = ["--strict", "--noEmit", "--target", "ES2020", "--moduleResolution", "node"]
    run("tsc", *options, "consumer.ts", cwd=project)


def test_examples_in_the_docs(project):
    text = "\n".join(path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    examples = re.findall(r"^```js\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert examples
    # A comment after console.log says what it prints, but for spaces and the types of arrays.
    # An ellipsis stands for digits.
    for example in examples:
        printed = run("node", "--input-type=module", "--eval", example, cwd=project)
        plain = re.sub(r"\w+Array\(\d+\)|\s", "", printed)
        for promised in re.findall(r"^console\.log.*; // (.*)", example, re.MULTILINE):
            parts = promised.replace(" ", "").split("...")
            assert re.search(r"\d*".join(map(re.escape, parts)), plain), (promised, plain)


def test_in_chromium(project, tmp_path):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=project)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            page = run(
                "chromium",
                "--headless",
                "--no-sandbox",  # It rejects to run as root otherwise.
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                f"--user-data-dir={tmp_path}",
                "--virtual-time-budget=60000",
                "--dump-dom",
                f"http://127.0.0.1:{server.server_port}/page.html",
            )
        finally:
            server.shutdown()
    assert "<output>cols 1,0; sum 5; infeasible</output>" in page
