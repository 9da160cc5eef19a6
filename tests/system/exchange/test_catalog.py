"""KernelIndex's catalog export, before and after a poll."""
import importlib.util
import json
import subprocess

import pytest
from support.catalog import catalog_lines, rows_of, run_row, write_catalog
from support.database import Database
from support.flashinfer_site import FlashinferSite
from support.program import Benchfeed
from support.snapshots import records, views
from support.sol_site import WINDOW


@pytest.fixture
def publish(server, site):
    """The catalog's lines for the site as it is now."""
    def lines(**options):
        with Database(server) as theirs:
            kernelindex = Benchfeed(theirs.url, site.url)
            kernelindex("backfill")
            return catalog_lines(kernelindex, **options)
    return lines


@pytest.fixture
def other(other_db, site):
    return Benchfeed(other_db.url, site.url)


def outcome(db):
    """All that must not depend on the order. Polls of two databases are never at the same time."""
    return {"runs": db.rows("SELECT digest, external_id, benchmark, benchmark_key, participant_id, participant, gpu, "
                            "stack, comparison_key, state, reason, latency_rank, under_bound, origin, "
                            "CASE WHEN first_seen_at < now() - interval '1 hour' THEN first_seen_at END AS first_seen "
                            "FROM runs ORDER BY digest"),
            "manifests": db.column("SELECT digest FROM manifests ORDER BY 1"),
            **{view: db.contents(view) for view in ("benchmarks", "workloads", "participants", "gaps", "rejects")}}


def both_orders(path, benchfeed, db, other, other_db):
    benchfeed("import", path, "--strict")
    benchfeed("backfill", "--strict")
    other("backfill", "--strict")
    other("import", path, "--strict")
    found = outcome(db)
    assert found["runs"] and found == outcome(other_db)
    for program, database in ((benchfeed, db), (other, other_db)):
        assert program("import", path).cycle["new"] == 0
        program("replay")
        assert outcome(database) == found and program("verify", "--json").json["problems"] == []
    return found


def scroll_out(site, kernel_id):
    site.fill(kernel_id, WINDOW, user_id=900, latency_ms=0.5)


def test_a_catalog_alone_gives_runs_under_their_published_digests(benchfeed, db, site, publish, tmp_path):
    lines = publish()
    with FlashinferSite() as dataset, Database(db.server) as theirs:
        kernelindex = Benchfeed(theirs.url, dataset.url)
        kernelindex("backfill", "--source", "flashinfer-bench")
        foreign = catalog_lines(kernelindex)
    path = write_catalog(tmp_path / "catalog.jsonl.zst", lines + foreign)

    benchfeed("migrate")
    expected = {"new": 9, "skipped": len(rows_of(foreign, "benchmark_runs")), "rejected": 0}
    assert expected["skipped"] and expected.items() <= benchfeed("import", path, "--dry-run").cycle.items()
    assert db.count("manifests") == 0
    assert expected.items() <= benchfeed("import", path).cycle.items()
    assert db.rows("SELECT digest, comparison_key FROM runs ORDER BY digest") == sorted(
        ({"digest": row["runDigest"], "comparison_key": row["comparisonKey"]}
         for row in rows_of(lines, "benchmark_runs")), key=lambda run: run["digest"])
    row = site.rows[1][0]
    assert {"origin": "catalog", "state": "live", "participant": row["username"], "participant_id": None, "gpu": "B200",
            "benchmark_key": "catalog/001_rms_norm"}.items() <= db.run_of(row).items()
    assert db.count("manifests") == 9 * 2 + 3 * (2 + 4) + 2 and db.count("gaps") == 0
    assert benchfeed("verify", "--json").json["problems"] == []
    assert "001_rms_norm" in benchfeed("show", row["id"]).stdout
    assert "001_rms_norm" in benchfeed("boards").stdout

    cursor = db.value("SELECT cursor FROM counter")
    assert {"new": 0, "unchanged": 9}.items() <= benchfeed("import", path).cycle.items()
    assert db.value("SELECT cursor FROM counter") == cursor


def test_both_orders_agree_and_what_was_polled_wins(benchfeed, db, other, other_db, site, publish, tmp_path):
    best = site.submit(1, user_id=500, latency_ms=0.03)
    beaten = site.submit(1, user_id=500, latency_ms=0.04)
    too_fast = site.submit(1, user_id=501, latency_ms=0.001)
    lines = publish()
    scroll_out(site, 1)
    rescored, disqualified, renamed = site.rows[2]
    rescored["sol_score"] = 0.123
    disqualified["is_disqualified"] = True
    site.rename(renamed["user_id"], "New name")
    run_row(lines, renamed).update(retractedAt="2026-10-02T00:00:00Z", retractionReason="a mistake")
    run_row(lines, beaten).update(retractedAt="2026-10-02T00:00:00Z", retractionReason="a duplicate")

    both_orders(write_catalog(tmp_path / "catalog", lines), benchfeed, db, other, other_db)
    assert db.column("SELECT benchmark_key FROM benchmarks ORDER BY 1") == ["kernel/1", "kernel/2", "kernel/3"]
    assert {"participant_id": "500", "origin": "catalog", "state": "live"}.items() <= db.run_of(best).items()
    assert db.run_of(beaten)["participant_id"] is None
    assert db.run_of(beaten)["reason"] == "retracted in the catalog: a duplicate"
    assert db.run_of(too_fast)["state"] == "held" and db.run_of(rescored)["score"] == 0.123
    assert (db.run_of(disqualified)["state"], db.run_of(disqualified)["participant_id"]) == (
        "retracted", str(disqualified["user_id"]))
    assert {"participant": "New name", "state": "live", "origin": "poll"}.items() <= db.run_of(renamed).items()
    assert db.column("SELECT benchmark FROM gaps") == ["001_rms_norm"]
    for database in (db, other_db):
        assert not database.events("rank.%") + database.events("benchmark.changed")
        assert database.value("SELECT count(found_in) FROM event") == 0


@pytest.mark.parametrize("change", ["workloads", "name"])
def test_a_kernel_that_has_changed_since(benchfeed, db, other, other_db, site, publish, tmp_path, change):
    lines = publish()
    if change == "workloads":
        site.kernels[1]["workloads"].pop()
    else:
        site.kernels[1]["name"] = "001_renamed"
        for row in site.rows[1]:
            row["kernel_name"] = "001_renamed"
    path = write_catalog(tmp_path / "catalog", lines)
    benchfeed("import", path)
    benchfeed("backfill")
    other("backfill")
    other("import", path)
    benchfeed("import", path)
    assert outcome(db)["runs"] == outcome(other_db)["runs"]
    published = {row["runDigest"] for row in rows_of(lines, "benchmark_runs")}
    names = [kernel["name"] for kernel in site.kernels.values()]
    for program, database in ((benchfeed, db), (other, other_db)):
        assert set(database.column("SELECT digest FROM runs")) == published
        assert database.column("SELECT benchmark FROM benchmarks ORDER BY 1") == names
        assert program("verify", "--json").json["problems"] == []


@pytest.mark.parametrize("polled", ["here", "in a merged archive"])
def test_a_renamed_kernel_is_known_by_its_board(benchfeed, db, other, other_db, site, publish, tmp_path, polled):
    best = site.submit(1, user_id=500, latency_ms=0.03)
    path = write_catalog(tmp_path / "catalog", publish())
    site.kernels[1]["name"] = "001_renamed"
    scroll_out(site, 1)
    benchfeed("import", path)
    other("backfill")
    if polled == "here":
        benchfeed("backfill")
    else:
        other("snapshot", tmp_path / "polled")
        benchfeed("import", tmp_path / "polled")
    other("import", path)
    for program, database in ((benchfeed, db), (other, other_db)):
        assert database.count("benchmarks") == 3 and program("verify", "--json").json["problems"] == []
        assert {"benchmark": "001_renamed", "participant_id": "500"}.items() <= database.run_of(best).items()


def test_a_list_from_before_a_run_does_not_withdraw_it(benchfeed, db, site, publish, tmp_path):
    benchfeed("backfill")
    site.submit(1)
    benchfeed("backfill")
    late = site.submit(1)
    lines = publish(published_at=db.value("SELECT now()").isoformat())
    assert benchfeed("import", write_catalog(tmp_path / "catalog", lines)).cycle["new"] == 1
    benchfeed("replay")
    assert db.run_of(late)["state"] == "live"
    site.rows[1].remove(late)
    benchfeed("backfill")
    benchfeed("backfill")
    assert db.run_of(late)["reason"].startswith("withdrawn")


def test_of_two_published_versions_the_later_is_current(benchfeed, db, site, publish, tmp_path):
    row, earlier = site.rows[1][0], publish()
    row["sol_score"] = 0.123
    later = publish(published_at="2026-10-01T00:00:05Z")
    benchfeed("import", write_catalog(tmp_path / "later", later))
    benchfeed("import", write_catalog(tmp_path / "earlier", earlier))
    assert db.run_of(row)["score"] == 0.123 and db.count("runs") == 10


def test_a_follower_hears_of_the_key_and_the_id(benchfeed, site, publish, tmp_path):
    best = site.submit(1, user_id=500, latency_ms=0.03)
    benchfeed("import", write_catalog(tmp_path / "catalog", publish()))
    cursor = benchfeed("export", "runs", "--after", 0).logs("cursor.next")[0]["after"]
    scroll_out(site, 1)
    benchfeed("backfill")
    heard = {run["external_id"]: run for run in benchfeed("export", "runs", "--after", cursor).json_lines}
    assert all(heard[f"submission/{row['id']}"]["benchmark_key"] == "kernel/1" for row in site.rows[1])
    assert heard[f"submission/{best['id']}"]["participant_id"] == "500"


DAMAGE = {
    "run": (lambda lines, run: run["manifest"]["run"]["spec"]["timing"]["latencyNs"].update(mean=1), "BenchmarkRun", 1),
    "protocol": (lambda lines, run: run["manifest"]["protocol"]["spec"]["harness"].update(version="v9"), "Protocol", 1),
    "key": (lambda lines, run: run.update(comparisonKey="sha256:" + "0" * 64), "comparisonKey", 1),
    "id": (lambda lines, run: run["manifest"]["run"]["spec"]["sourceNative"].update(externalId="x"), "externalId", 1),
    "implementation": (lambda lines, run: rows_of(lines, "implementations")[0]["manifest"]["spec"]["callable"].update(
        language="cuda"), "ImplementationRevision", 1),
    "operation": (lambda lines, run: rows_of(lines, "operations")[0]["manifest"]["spec"].update(family="other"),
                  "OperationSpec", 3),
    "missing operation": (lambda lines, run: lines.pop(1), "has no OperationSpec", 3),
    "case": (lambda lines, run: rows_of(lines, "workloads")[0]["manifest"]["spec"]["axes"].update(seq_len=1),
             "WorkloadCase", 0),
}


@pytest.mark.parametrize("part", DAMAGE)
def test_a_wrong_digest_costs_only_what_depends_on_it(benchfeed, db, site, publish, tmp_path, part):
    damage, named, lost = DAMAGE[part]
    lines = publish()
    whole = write_catalog(tmp_path / "whole", lines)
    damage(lines, run_row(lines, site.rows[1][0]))
    rejected = benchfeed("import", write_catalog(tmp_path / "altered", lines), "--strict", code=1).logs("row.rejected")
    assert rejected and all(named in line["reason"] for line in rejected)
    assert db.count("runs") == 9 - lost and benchfeed("verify", "--json").json["problems"] == []
    benchfeed("import", whole, "--strict")
    assert db.count("runs") == 9 and db.count("rejects WHERE resolved_at IS NULL") == 0


def test_a_broken_line_or_a_cut_file_is_named(benchfeed, db, publish, tmp_path):
    lines = [json.dumps(line) for line in publish()]
    (tmp_path / "broken").write_text("\r\n".join([lines[0], '{"table": "projects", "ro', *lines[1:]]), "utf-16")
    assert "line 2" in benchfeed("import", tmp_path / "broken", code=1).logs("import.failed")[0]["error"]
    assert db.count("runs") == 9
    path = write_catalog(tmp_path / "cut", publish())
    path.write_bytes(path.read_bytes()[:-2])
    assert "cut" in benchfeed("import", path, code=1).logs("import.failed")[0]["error"]
    assert "catalog export" in benchfeed("import", tmp_path / "broken", "--source", "gpu-mode", code=1).stderr


def test_snapshots_carry_a_catalog_and_merge_it_with_a_poll(benchfeed, db, other, other_db, site, publish, tmp_path):
    best = site.submit(1, user_id=500, latency_ms=0.03)
    too_fast = site.submit(1, user_id=501, latency_ms=0.001)
    path = write_catalog(tmp_path / "catalog", publish())
    scroll_out(site, 1)
    site.rows[2][0]["sol_score"] = 0.123
    site.rows[2][1]["is_disqualified"] = True
    benchfeed("import", path)
    benchfeed("snapshot", tmp_path / "published")
    other("backfill")
    other("snapshot", tmp_path / "polled")

    with Database(db.server) as third:
        program = Benchfeed(third.url, site.url)
        program("import", tmp_path / "published")
        program("snapshot", tmp_path / "again")
        assert records(tmp_path / "again") == records(tmp_path / "published")
    with Database(db.server) as direct:
        program = Benchfeed(direct.url, site.url)
        program("import", tmp_path / "polled")
        program("import", path)
        expected = views(direct)
    for program, database, name in ((benchfeed, db, "polled"), (other, other_db, "published")):
        program("import", tmp_path / name)
        assert program("import", tmp_path / "published").cycle["new"] == 0
        assert views(database) == expected and database.count("benchmarks") == 3
        assert database.run_of(best)["participant_id"] == "500" and database.run_of(too_fast)["state"] == "held"
        assert program("verify", "--json").json["problems"] == []
    assert outcome(db)["workloads"] == outcome(other_db)["workloads"] != []


def test_the_published_slice_against_the_reference_stand_in(db, other_db, conformance):
    folder = conformance / "sol-execbench"
    spec = importlib.util.spec_from_file_location("standin", folder / "standin.py")
    standin = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(standin)
    site = standin.Site(json.loads((folder / "corpus.json").read_text(encoding="utf-8")))
    url, path = site.start(), folder / "kernelindex-catalog.jsonl.zst"
    try:
        benchfeed = Benchfeed(db.url, url)
        assert {"new": 36, "skipped": 2}.items() <= benchfeed("import", path).cycle.items()
        published = {row["runDigest"]: row["comparisonKey"] for row in rows_of(records(path), "benchmark_runs")}
        assert all(published[run["digest"]] == run["comparison_key"] for run in db.rows("SELECT * FROM runs"))
        found = both_orders(path, benchfeed, db, Benchfeed(other_db.url, url), other_db)
    finally:
        site.server.shutdown()
    assert len(found["benchmarks"]) == len(site.kernels) and len(found["runs"]) == sum(map(len, site.rows.values()))
    assert all(run["participant_id"] and run["origin"] == "poll" for run in found["runs"])


def test_it_may_come_through_a_pipe(benchfeed, db, publish, tmp_path):
    with subprocess.Popen(["cat", write_catalog(tmp_path / "catalog", publish())], stdout=subprocess.PIPE) as cat:
        benchfeed("import", "-", "--strict", stdin=cat.stdout)
    assert db.column("SELECT origin FROM runs") == ["catalog"] * 9
