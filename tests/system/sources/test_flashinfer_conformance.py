"""The real sample of the dataset against the digests that KernelIndex computed for it."""
import pytest
from support.flashinfer_site import FIRST_REVISION, FlashinferSite
from support.reference import expected_rows


@pytest.fixture
def site(conformance):
    with FlashinferSite(folder=conformance / "flashinfer-bench" / "dataset") as running:
        yield running


@pytest.mark.parametrize("way", ["backfill", "import"])
def test_stores_exactly_the_expected_digests(benchfeed, db, conformance, way):
    folder = conformance / "flashinfer-bench"
    arguments = [folder / "dataset", "--revision", FIRST_REVISION] if way == "import" else []
    done = benchfeed(way, *arguments, "--source", "flashinfer-bench", "--strict")
    expected = {(row["kind"], row["digest"]) for row in expected_rows(folder)}
    stored = db.rows("SELECT kind, digest FROM manifests WHERE kind = ANY (%s)", [kind for kind, _ in expected])
    assert stored and {(row["kind"], row["digest"]) for row in stored} == expected
    assert done.cycle["new"] == db.count("runs") == 42
    assert db.column("SELECT DISTINCT status FROM runs WHERE latency_rank IS NOT NULL") == ["passed"]
