"""The five published run pages, against the reference stand-in."""
import re
import subprocess
import sys

import pytest
from support.pages import fetch, serve
from support.reference import page_manifests

# A page runs each label and its value together.
LABELS = ("implementation|project|revision|workload|comparison key|source|external id|definition comparator|"
          "description|latency · mean|harness|timer|primaryStatistic|correctnessReference|comparabilityFamily|gpu")


@pytest.fixture
def standin(conformance):
    command = [sys.executable, "-B", conformance / "sol-execbench" / "standin.py", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process.stdout.readline().strip()
        process.kill()


def figures_of(page):
    text = page.read_text(encoding="utf-8").partition("Canonical manifest")[0]
    return re.findall(rf"^(?:{LABELS})(.+?)…?$", text, re.M) + re.findall(
        r"^SOL .+|^sha256:\w+|observed \S+", text, re.M)


def test_the_records_figures_match_in_text_html_and_json(benchfeed, conformance, standin):
    pages = sorted((conformance / "run-records").glob("submission-*.txt"))
    kernels = [page_manifests(page)["run"]["spec"]["sourceNative"]["benchmark"] for page in pages]
    benchfeed("backfill", "--base-url", standin, *(f"--benchmark={name}" for name in kernels))
    address = serve(benchfeed)
    assert len(pages) == 5
    for page in pages:
        number, figures = page.stem.removeprefix("submission-"), figures_of(page)
        record = benchfeed("show", number, "--json").json
        assert record["manifest"] == page_manifests(page) and len(figures) == 19
        for shown in (benchfeed("show", number).stdout, fetch(f"{address}/runs/{record['digest']}").text):
            before_the_manifest = shown.partition("Canonical manifest")[0]
            assert [figure for figure in figures if figure not in before_the_manifest] == []
            assert re.search(r"\d+ of \d+ stored", shown)
