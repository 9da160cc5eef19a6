"""The real sample of the dataset against the digests that KernelIndex computed for it."""
import csv

import pytest
from support.flashinfer_site import FIRST_REVISION, FlashinferSite


@pytest.fixture
def site(conformance):
    running = FlashinferSite(folder=conformance / "flashinfer-bench" / "dataset")
    running.start()
    yield running
    running.stop()


@pytest.mark.parametrize("way", ["backfill", "import"])
def test_stores_exactly_the_expected_digests(benchfeed, db, conformance, way):
    folder = conformance / "flashinfer-bench"
    arguments = [folder / "dataset", "--revision", FIRST_REVISION] if way == "import" else []
    done = benchfeed(way, *arguments, "--source", "flashinfer-bench", "--strict")
    with open(folder / "expected.tsv") as table:
        expected = {(row["kind"], row["digest"]) for row in csv.DictReader(table, delimiter="\t")}
    stored = db.rows("SELECT kind, digest FROM manifests WHERE kind = ANY (%s)", [kind for kind, _ in expected])
    assert {(row["kind"], row["digest"]) for row in stored} == expected
    assert done.cycle["new"] == db.count("runs") == 42
    assert db.column("SELECT DISTINCT status FROM runs WHERE latency_rank IS NOT NULL") == ["passed"]
