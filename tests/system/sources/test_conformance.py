"""Against real kernels and results, and the digests that KernelIndex published for them."""
import pytest
from support.database import Database
from support.program import Benchfeed
from support.reference import check_against_schemas, corpus_site, expected_rows, page_manifests


@pytest.fixture(scope="module")
def filled(server, conformance):
    site, db = corpus_site(conformance), Database(server)
    benchfeed = Benchfeed(db.url, site.start())
    benchfeed("backfill", "--strict")
    site.stop()
    yield benchfeed, db
    db.drop()


def test_digests_keys_and_pages_equal_the_published_ones(filled, conformance):
    _, db = filled
    expected = expected_rows(conformance / "sol-execbench")
    kinds = {row["digest"]: row["kind"] for row in db.rows("SELECT digest, kind FROM manifests")}
    keys = {row["digest"]: row["comparison_key"] for row in db.rows("SELECT digest, comparison_key FROM runs")}
    assert len(expected) > 4000 and db.count("rejects") == 0
    assert [row for row in expected if row["digest"] not in kinds] == []
    keyed = [row for row in expected if row["comparison_key"]]
    assert keyed and all(keys[row["digest"]].startswith(row["comparison_key"]) for row in keyed)

    pages = [page_manifests(page) for page in (conformance / "run-records").glob("*.txt")]
    assert len(pages) == 5
    for page in pages:
        spec = page["run"]["spec"]
        run = db.value("SELECT digest FROM runs WHERE external_id = %s",
                       f"submission/{spec['sourceNative']['externalId']}")
        stored = [db.value("SELECT manifest FROM manifests WHERE digest = %s", digest)
                  for digest in (run, spec["protocolDigest"], spec["environmentDigest"])]
        assert stored == [page["run"], page["protocol"], page["environment"]]


def test_every_exported_manifest_fits_its_schema_and_verifies(filled, conformance):
    benchfeed, db = filled
    manifests = [line["manifest"] for line in benchfeed("export").json_lines]
    assert len(manifests) == db.count("manifests") and len({manifest["kind"] for manifest in manifests}) == 8
    check_against_schemas(conformance, manifests)
    assert benchfeed("verify", "--json").json["problems"] == []
