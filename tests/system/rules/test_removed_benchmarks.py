"""A kernel leaves the index."""
import pytest
from support.caching import Cache
from support.clock import move_times
from support.faults import grow, mend
from support.loopback import encode
from support.program import wait_until


def removed(db):
    return db.column("SELECT key FROM benchmark WHERE removed_at IS NOT NULL ORDER BY key")


def changes(db):
    return [(event["subject"], event["detail"]["changed"]) for event in db.events("benchmark.changed")]


def test_two_readings_remove_it_and_one_brings_it_back(benchfeed, db, site):
    benchfeed("backfill")
    runs, kernel = db.snapshot(), site.kernels.pop(2)
    benchfeed("backfill")
    assert not removed(db) and [item["benchmark"] for item in benchfeed.status()["unindexed"]] == [kernel["name"]]
    assert kernel["name"] in benchfeed("status").stdout
    benchfeed("backfill"), benchfeed("backfill"), benchfeed("replay")
    assert (removed(db), changes(db), db.snapshot()) == (["kernel/2"], [(kernel["name"], "removed")], runs)
    assert not benchfeed.status()["unindexed"]
    assert f"{kernel['name']} was removed" in benchfeed("events").stdout
    assert "no longer lists" in benchfeed("board", kernel["name"]).stdout
    assert benchfeed("board", kernel["name"], "--json").json["removed_at"]
    assert f"{kernel['name']} (removed)" in benchfeed("boards").stdout
    assert [board["board"] for board in benchfeed("boards", "--json").json["boards"]
            if board["removed_at"]] == [kernel["name"]]

    site.kernels[2] = kernel
    benchfeed("backfill")
    assert not removed(db) and changes(db)[1:] == [(kernel["name"], "returned")]
    assert "no longer lists" not in benchfeed("board", kernel["name"]).stdout


def test_misses_that_are_not_in_a_row_remove_nothing(benchfeed, db, site):
    benchfeed("backfill")
    for _ in range(2):
        kernel = site.kernels.pop(2)
        benchfeed("backfill")
        site.kernels[2] = kernel
        benchfeed("backfill")
    assert not removed(db) and not changes(db)


@pytest.mark.parametrize("was_read", [True, False])
def test_its_failures_close(benchfeed, db, site, was_read):
    if was_read:
        benchfeed("backfill")
    site.intercept = lambda path, handler: path.endswith("/kernels/2") and handler.answer(404, b"{}")
    benchfeed("backfill", code=1)
    assert benchfeed.status()["failing"] and "404" in benchfeed("status").stdout
    del site.kernels[2]
    benchfeed("backfill"), benchfeed("backfill")
    assert not benchfeed.status()["failing"] and not benchfeed.status()["last_error"]


def test_its_rejected_definition_closes_and_the_failure_of_another_stays(benchfeed, db, site):
    site.kernels[2]["workloads"] = []
    site.intercept = lambda path, handler: path.endswith("/kernels/3") and handler.answer(404, b"{}")
    benchfeed("backfill", code=1)
    assert benchfeed.status()["open_rejects"] == 1
    del site.kernels[2]
    benchfeed("backfill", code=1), benchfeed("backfill", code=1)
    after = benchfeed.status()
    assert (after["open_rejects"], len(after["failing"])) == (0, 1) and "/kernels/3" in after["last_error"]


def test_a_daemon_notices_both(benchfeed, db, site):
    benchfeed.daemon()
    with site.lock:
        kernel = site.kernels.pop(2)
    wait_until(lambda: removed(db), "the removal")
    with site.lock:
        site.kernels[2] = kernel
        site.rows[2][0]["is_disqualified"] = True
    wait_until(lambda: db.run_of(site.rows[2][0])["state"] == "retracted", "a reading of it")
    assert not removed(db)


@pytest.mark.parametrize("narrowed", [("--benchmark", "kernel/1"), ("--since", "2020-01-01"), ("--dry-run",)])
def test_a_filtered_pass_removes_nothing(benchfeed, db, site, narrowed):
    benchfeed("backfill")
    del site.kernels[2]
    benchfeed("backfill", *narrowed), benchfeed("backfill", *narrowed), benchfeed("backfill")
    assert not removed(db)
    benchfeed("backfill")
    assert removed(db) == ["kernel/2"]


def test_an_imported_index_removes_nothing(benchfeed, db, site, tmp_path):
    benchfeed("backfill")
    del site.kernels[2]
    (tmp_path / "kernels.json").write_bytes(encode({"data": site.index()}))
    for _ in range(2):
        benchfeed("import", tmp_path / "kernels.json", "--fetched-at", "0s")
    assert not removed(db) and not benchfeed.status()["unindexed"]


def test_an_entry_without_an_id_may_be_the_missing_kernel(benchfeed, db, site):
    benchfeed("backfill")
    site.kernels[2]["id"], site.rows[None] = None, []
    benchfeed("backfill", code=None), benchfeed("backfill", code=None)
    assert db.count("rejects") and not removed(db)


def test_an_old_copy_of_the_index_neither_removes_nor_brings_back(benchfeed, db, site):
    cache = Cache(site)
    benchfeed("backfill")
    cache.copy()
    site.add_kernel({**site.kernels.pop(2), "id": 4, "name": "004_new"}, rows=1)
    benchfeed("backfill"), benchfeed("backfill")
    cache.hold()
    benchfeed("backfill", code=None), benchfeed("backfill", code=None)
    assert removed(db) == ["kernel/2"] and len(changes(db)) == 1


@pytest.fixture
def twenty(benchfeed, site):
    grow(site, 20)
    benchfeed("backfill")


def cut_index(site):
    site.intercept = lambda path, handler: path.endswith("/kernels") and handler.answer(
        200, encode({"data": {"kernels": site.index()["kernels"][:1]}}))


def test_an_index_that_lacks_most_kernels_warns_each_time_and_removes_none(benchfeed, db, site, twenty):
    cut_index(site)
    for _ in range(3):
        site.requests.clear()
        done = benchfeed("backfill")
        assert [line["missing"] for line in done.logs("index.doubted")] == [19] and "lacks 19" in done.stdout
        assert len(site.asked("/kernels/")) == 1 + 3
    assert not removed(db) and len(benchfeed.status()["unindexed"]) == 19
    mend(site)
    assert not benchfeed("backfill").logs("index.doubted")
    assert not benchfeed.status()["unindexed"] and not changes(db)


@pytest.mark.parametrize("witness", ["404", "a day"])
def test_a_second_witness_removes_them(benchfeed, db, site, twenty, witness):
    cut_index(site)
    benchfeed("backfill")
    if witness == "404":
        site.kernels = {1: site.kernels[1]}
    else:
        move_times(db, "-1 day")
    benchfeed("backfill")
    assert len(removed(db)) == len(changes(db)) == 19
    assert not benchfeed("backfill").logs("index.doubted")
