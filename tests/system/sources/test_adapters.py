"""What must hold for every adapter. A new one joins through SOURCES in tests/support/sources.py."""
import re
import subprocess

import pytest
from support import program
from support.faults import mend
from support.program import ROOT, wait_until
from support.reference import check_against_schemas
from support.sources import SOURCES, adapter_folders


@pytest.fixture(params=SOURCES)
def site(request):
    with SOURCES[request.param]() as running:
        yield running


@pytest.fixture
def benchfeed(benchfeed, site, monkeypatch):
    binary = program.BINARY.with_name(site.binary)
    assert binary.exists(), f"{binary} is built with -DBENCHFEED_TESTS=ON"
    monkeypatch.setattr(program, "BINARY", binary)
    benchfeed.env["BENCHFEED_SOURCE"] = site.name
    return benchfeed


def stored(db):
    return db.snapshot(), db.column("SELECT digest FROM manifests ORDER BY 1"), db.count("standings")


def test_reading_again_and_replay_add_nothing(benchfeed, db, site):
    assert benchfeed("backfill", "--dry-run").cycle["new"] == site.results
    assert benchfeed("backfill", "--strict").cycle["new"] == db.count("runs") == site.results
    assert db.column("SELECT DISTINCT source FROM runs") == [site.name]
    before = stored(db), db.count("events")
    for command in ("backfill", "replay"):
        assert benchfeed(command).cycle["new"] == 0
        assert (stored(db), db.count("events")) == before
    benchfeed("verify")


def test_every_manifest_follows_its_json_schema(benchfeed, db, conformance):
    benchfeed("backfill")
    manifests = db.column("SELECT manifest FROM manifests")
    assert len({manifest["kind"] for manifest in manifests}) >= 6
    check_against_schemas(conformance, manifests)


def test_a_daemon_stores_a_new_result_once(benchfeed, db, site):
    daemon = benchfeed.daemon()
    site.add_result(latency_ms=0.0625)
    wait_until(lambda: db.column("SELECT 1 FROM runs WHERE latency_ns = 62500"), "the new run")
    daemon.wait_ticks(2)
    assert db.count("runs") == len(db.events("run.new")) == site.results + 1


def test_a_bad_result_costs_no_other(benchfeed, db, site):
    site.add_result(latency_ms="fast")
    site.add_result(latency_ms=0.0625)
    done = benchfeed("backfill")
    assert (done.cycle["new"], done.cycle["failed"]) == (site.results + 1, 0)
    reasons = db.column("SELECT reason FROM rejects WHERE resolved_at IS NULL")
    assert any(getattr(site, "latency_field", "ms") in reason for reason in reasons)


@pytest.mark.parametrize("status, body", [(500, b"{}"), (200, b"<html>Sign in</html>"), (200, b'{"error": "busy"}')])
def test_a_failed_reply_is_reported_and_healed(benchfeed, db, site, status, body):
    site.intercept = lambda path, handler: site.results_request in path and handler.answer(status, body)
    assert benchfeed("backfill", "--retries", "0", code=1).cycle["failed"] == 1
    assert db.count("runs") < site.results
    assert db.count("runs") > 0 or set(site.requests) == {site.results_request}
    mend(site)
    benchfeed("backfill", "--strict")
    assert db.count("runs") == site.results


@pytest.mark.parametrize("site", [name for name, source in SOURCES.items() if source.save], indirect=True)
def test_import_gives_what_a_poll_does(benchfeed, db, site, other_db, tmp_path):
    benchfeed("backfill")
    arguments = site.save(tmp_path)
    requests = len(site.requests)
    benchfeed("import", tmp_path, *arguments, "--strict", "--database", other_db.url, env={"BENCHFEED_SOURCE": None})
    assert stored(other_db) == stored(db) and db.count("runs") == site.results
    assert len(site.requests) == requests


def test_check_reaches_a_result_and_saves_what_import_reads(benchfeed, db, site, other_db, tmp_path):
    said = benchfeed("check", "--save", tmp_path / "new" / "replies").stdout
    assert re.search(r"understood.* \d+ runs?", said) and len(site.requests) <= 12
    assert "may not be published" in said and "unknown fields" not in said
    if site.save:
        benchfeed(*re.search(r"benchfeed (import .*)", said)[1].split(), "--strict", "--database", other_db.url)
        benchfeed("backfill")
        assert set() < set(other_db.column("SELECT digest FROM runs")) <= set(db.column("SELECT digest FROM runs"))


def test_why_knows_every_stored_id(benchfeed, db, site):
    benchfeed("backfill")
    answers = [benchfeed("why", name, "--json").json for name in db.column("SELECT external_id FROM runs")]
    assert [(each["verdict"], len(each["results"])) for each in answers] == [("stored", 1)] * site.results


def test_every_adapter_is_covered():
    assert set(adapter_folders()) == set(SOURCES)


@pytest.mark.parametrize("folder", SOURCES)
def test_an_adapter_has_no_clock_file_socket_or_log(folder):
    (library,) = program.BINARY.parent.rglob(f"libbf_{folder}.a")
    called = subprocess.run(["nm", "--undefined-only", "--format=just-symbols", library], check=True, text=True,
                            capture_output=True).stdout.split()
    forbidden = (r"(__)?(f?open(64)?|read|write|socket|time|clock_gettime|getenv|f?printf)(_chk)?"
                 r"|bf_(time_now|time_monotonic|log.*|read_text_.*)")
    assert {"bf_emit_run", "bf_emit_timing"} & set(called)
    assert [symbol for symbol in called if re.fullmatch(forbidden, symbol)] == []


def test_the_guide_quotes_the_example_as_it_is():
    example = "".join(path.read_text() for path in (ROOT / "docs/internals/example").rglob("*") if path.is_file())
    quotes = re.findall(r"```(?:c|cmake)\n(.*?)```", (ROOT / "docs/internals/adapters.md").read_text(), re.DOTALL)
    assert quotes
    assert [quote for quote in quotes if quote not in example] == []
