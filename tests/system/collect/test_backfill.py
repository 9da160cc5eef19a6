import gzip
import os
import pty
import re
import subprocess
import time

import pytest
from support.program import BINARY


def test_stores_every_row_and_a_second_pass_adds_nothing(benchfeed, db, site):
    first = benchfeed("backfill")
    assert (first.cycle["new"], first.cycle["requests"]) == (9, len(site.requests))
    assert set(db.column("SELECT external_id FROM runs")) == {f"submission/{row['id']}" for row in site.all_rows()}
    before = db.snapshot(), db.count("manifests"), db.count("events"), db.count("standings")
    second = benchfeed("backfill")
    assert (second.cycle["new"], second.cycle["unchanged"]) == (0, 9)
    assert (db.snapshot(), db.count("manifests"), db.count("events"), db.count("standings")) == before


def test_since_then_everything_equals_everything_alone(benchfeed, db, other_db, site):
    row = site.rows[2][1]
    exactly = row["finished_at"][:23]
    benchfeed("backfill", "--since", exactly)
    assert min(db.column("SELECT external_id FROM runs")) == f"submission/{row['id']}"
    assert db.count("runs") == 5
    benchfeed("backfill")
    benchfeed("backfill", "--database", other_db.url)
    assert db.snapshot() == other_db.snapshot()
    assert db.count("gaps") == 0


def test_until_is_exclusive(benchfeed, db, site):
    benchfeed("backfill", "--until", site.rows[1][2]["finished_at"][:23] + "Z")
    assert db.count("runs") == 2
    assert db.count("standings") == 0


def test_the_summary_says_when_since_lies_before_what_is_listed(benchfeed, site):
    rows = site.fill(1, 60)
    assert "further back" in benchfeed("backfill", "--since", "2020-01-01").stdout
    assert "further back" not in benchfeed("backfill", "--since", rows[30]["finished_at"]).stdout


@pytest.mark.parametrize("names, kernels", [(["002_gated_mlp"], [2]), (["paged"], [3]), (["kernel/1", "gated"], [1, 2]),
                                            (["00[13]*"], [1, 3])])
def test_benchmark_reads_only_what_it_names(benchfeed, db, site, names, kernels):
    benchfeed("backfill", *(f"--benchmark={name}" for name in names))
    assert set(db.column("SELECT benchmark FROM runs")) == {site.kernels[kernel]["name"] for kernel in kernels}
    assert len(site.requests) == 1 + 4 * len(kernels)  # with the board of the past stack


def test_a_benchmark_that_is_unknown_or_ambiguous_is_named(benchfeed, db):
    assert "no benchmark" in benchfeed("backfill", "--benchmark", "nonesuch", code=1).stderr
    assert "002_gated_mlp" in benchfeed("backfill", "--benchmark", "00", code=2).stderr
    assert db.count("runs") == 0


@pytest.mark.empty_database
def test_dry_run_writes_nothing(benchfeed, db, site):
    assert benchfeed("backfill", "--dry-run", "--json").json["new"] == 9
    assert db.value("SELECT count(*) FROM pg_namespace WHERE nspname = 'benchfeed'") == 0
    benchfeed("backfill")
    site.submit(1)
    site.rows[2][0]["is_disqualified"] = True
    before = db.snapshot(), db.rows("SELECT * FROM source")
    report = benchfeed("backfill", "--dry-run", "--json").json
    assert (report["new"], report["retracted"], report["unchanged"]) == (1, 1, 8)
    assert (db.snapshot(), db.rows("SELECT * FROM source")) == before


def test_a_bad_row_is_rejected_alone(benchfeed, db, site):
    bad = site.rows[1][0]
    bad["latency_ms"] = "fast"
    (line,) = benchfeed("backfill").logs("row.rejected")
    assert (line["external_id"], line["benchmark"]) == (f"submission/{bad['id']}", "001_rms_norm")
    assert db.count("runs") == 8
    assert "latency_ms" in benchfeed("rejects").stdout
    assert benchfeed("backfill", "--strict", code=1).cycle["rejected"] == 1
    bad["latency_ms"] = 0.2
    benchfeed("backfill", "--strict")
    assert benchfeed("rejects", "--json").json == []
    assert benchfeed("rejects", "--all", "--json").json[0]["resolved_at"]


def test_rows_that_do_not_qualify_are_counted_by_reason(benchfeed, db, site):
    for fields in ({"status": "QUEUED"}, {"status": "FAILED"}, {"is_correct": False}, {"is_disqualified": True},
                   {"type": "collection"}):
        site.submit(1, **fields)
    for _ in range(2):
        (source,) = benchfeed("backfill", "--json").json["sources"]
        assert source["skipped_as"] == {"in_flight": 1, "failed": 1, "incorrect": 1, "disqualified": 1, "collection": 1}
    assert (db.count("runs"), db.count("rejects")) == (9, 0)


def test_a_kernel_that_cannot_be_fetched_costs_only_itself(benchfeed, db, site):
    site.intercept = lambda path, handler: path.endswith("/kernels/2") and handler.answer(404, b"{}")
    (line,) = benchfeed("backfill", code=1).logs("fetch.failed")
    assert line["url"] == f"{site.url}/kernels/2"
    assert db.count("runs") == 6
    assert "kernel/2" in benchfeed("status").stdout


def test_an_unreachable_database_says_what_to_check(benchfeed, site, tmp_path):
    failed = benchfeed("backfill", "--database", f"host={tmp_path}", code=3)
    assert "Check that PostgreSQL is running" in failed.stderr
    assert site.requests == []


@pytest.mark.empty_database
def test_a_database_from_a_newer_release_is_refused_untouched(benchfeed, db):
    assert "now at version" in benchfeed("migrate").stdout
    assert benchfeed("migrate", "--json").json["applied"] == 0
    db.rows("INSERT INTO migration (version, name) VALUES (999, 'later')")
    for command in ("migrate", "backfill", "daemon", "status"):
        assert "newer release" in benchfeed(command, code=3).stderr
    assert db.count("source") == 0


def test_requests_are_named_compressed_paced_and_share_connections(benchfeed, site):
    seen = []

    def compress(path, handler):
        seen.append((time.monotonic(), handler.client_address, handler.headers))
        return handler.answer(200, gzip.compress(site.reply(path)[1]), {"Content-Encoding": "gzip"})

    site.intercept = compress
    started = time.monotonic()
    assert benchfeed("backfill", "--rate", "20").cycle["new"] == 9
    version = benchfeed("--version").stdout.split()[1]
    assert {(headers["User-Agent"], headers["Accept-Encoding"]) for *_, headers in seen} == {
        (f"benchfeed/{version}", "gzip")}
    assert seen[-1][0] - started >= (len(seen) - 1) / 20
    assert len({address for _, address, _ in seen}) < len(seen)


def test_a_terminal_gets_a_progress_line_that_is_erased(benchfeed):
    reader, terminal = pty.openpty()
    subprocess.run([BINARY, "backfill", "--rate", "20", "--log-format", "text"], stderr=terminal, check=True,
                   stdout=subprocess.DEVNULL, env={**benchfeed.env, "TERM": "xterm"})
    shown = os.read(reader, 65536).decode()
    os.close(terminal)
    os.close(reader)
    assert re.search(r"\d+/\d+ read, \d+ new runs, \S+ left", shown)
    assert re.search(r"\r\x1b\[Kts=\S+ level=info event=cycle.done .*\r\n$", shown)
