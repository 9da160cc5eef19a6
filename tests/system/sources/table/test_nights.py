"""One solution on one shape, night after night: which result is ranked, and which is a regression."""
import itertools
import os
import random

import pytest
from support.receivers import Slack
from support.tables import HEADER, UNDATED, night


def test_all_results_are_kept_and_the_newest_is_ranked(lab, db, benchfeed):
    lab.add(night(1, 10), night(1, 15, "torch"))
    lab.add(night(1, 10), night(1, 15, "torch"), night(2, 21))
    assert lab.history() == [(1, 10, False), (1, 15, True), (2, 21, True)]
    assert db.column("SELECT solution FROM runs WHERE state = 'live' ORDER BY latency_rank") == ["torch", "mine"]
    (event,), new = db.events("run.regressed"), db.events("run.new")[-1]
    assert event["detail"].items() >= {**new["detail"], "solution": "mine", "shape": "n=4096", "gpu": "H100",
                                       "previous_latency_ns": 10000}.items()
    assert event["detail"]["previous_run"] == db.value("SELECT digest FROM runs WHERE state = 'outdated'")
    assert event["subject"] == new["subject"]
    benchfeed("verify")


@pytest.mark.parametrize("section, latency, is_raised", [
    ("", 11, False), ("", 11.001, True), ("", 5, False),
    ("regression = 50%", 15, False), ("regression = 2.5 %", 10.3, True)])
def test_a_regression_is_slower_by_more_than_the_threshold(lab, section, latency, is_raised):
    lab.configure(f"[source lab]\ntype = table\n{section}")
    lab.add(night(1, 10))
    lab.add(night(2, latency))
    assert lab.regressions() == [(10, latency)] * is_raised


def test_a_version_does_not_split_a_ranking_and_the_event_names_both(lab, db):
    lab.add(night(1, 10) + ",1.9", night(2, 20) + ",1.10", header=HEADER + ",version")
    assert db.value("SELECT count(DISTINCT comparison_key) FROM runs") == 1
    (event,) = db.events("run.regressed")
    assert (event["detail"]["previous_version"], event["detail"]["version"]) == ("1.9", "1.10")


def test_the_order_of_rows_means_nothing_even_in_a_table_of_many_batches(lab, db):
    latencies = [10, 10, 20, 20, 12, 12]
    rows = [night(day, latency, shape=f"n={n}") for n in range(500) for day, latency in enumerate(latencies, 1)]
    random.Random(1).shuffle(rows)
    assert lab.add(*rows).cycle["new"] == 3000
    assert lab.regressions() == [(10, 20)] * 500
    assert db.rows("SELECT DISTINCT latency_ns, latency_rank FROM runs WHERE state = 'live'") == [
        {"latency_ns": 12000, "latency_rank": 1}]
    assert db.value("SELECT count(*) FROM runs WHERE state = 'live'") == 500


def test_a_result_that_arrives_late_is_history(lab):
    lab.add(night(1, 10), night(3, 10))
    lab.add(night(2, 30))
    assert (lab.history(), lab.regressions()) == ([(1, 10, False), (2, 30, False), (3, 10, True)], [])


def test_a_later_table_corrects_a_figure(lab, db):
    lab.add(night(1, 10), night(2, 100), options=("--fetched-at", "2026-09-02 02:00"))
    assert lab.add(night(1, 10), night(2, 10.5)).cycle["superseded"] == 1
    assert lab.history() == [(1, 10, False), (2, 10.5, True)]


def test_retracting_the_newest_result_ranks_the_one_before(lab, db, benchfeed):
    lab.add(night(1, 10), night(2, 11), night(3, 1))
    run = db.value("SELECT digest FROM runs WHERE state = 'live'")
    benchfeed("retract", run, "--reason", "the kernel did nothing")
    assert lab.history() == [(1, 10, False), (2, 11, True), (3, 1, False)]
    lab.add(night(4, 11.5))
    benchfeed("reinstate", run)
    assert ([ranked for _, _, ranked in lab.history()], lab.regressions()) == ([False, False, False, True], [])
    benchfeed("verify")


# ---- Without times ----

def undated(latency):
    return f"softmax,mine,H100,n=4096,{latency}"


def test_a_result_without_a_time_is_dated_by_the_reading_that_changed_it(lab, benchfeed):
    for day, latency in enumerate([10, 10, 20, 20, 10], 1):
        done = lab.add(undated(latency), header=UNDATED, options=("--fetched-at", f"2026-09-0{day}"))
        assert done.cycle["new"] == day % 2
    assert benchfeed("replay", "--source", "lab").cycle["new"] == 0
    assert (lab.history(), lab.regressions()) == ([(1, 10, False), (3, 20, False), (5, 10, True)], [(10, 20)])
    benchfeed("verify")


@pytest.mark.parametrize("days", list(itertools.permutations([1, 2, 3])), ids=str)
def test_tables_without_times_give_one_history_in_any_order(lab, benchfeed, days):
    for day in days:
        lab.add(undated({1: 10, 2: 20, 3: 10}[day]), header=UNDATED, options=("--fetched-at", f"2026-09-0{day}"))
    assert lab.history() == [(1, 10, False), (2, 20, False), (3, 10, True)]
    benchfeed("verify")


def test_the_same_table_adds_nothing_whatever_its_file_is_dated(lab):
    file = lab.write(undated(10), header=UNDATED)
    for modified, new in ((1_780_000_000, 1), (1_780_000_000, 0), (1_790_000_000, 0), (1_770_000_000, 0)):
        os.utime(file, (modified, modified))
        assert lab.read(file).cycle["new"] == new


def test_the_summary_says_when_the_time_of_a_file_dated_results(lab):
    assert lab.add(night(1, 10), options=["--json"]).json["dated_by_file_time"] == 0
    assert lab.add(undated(20), header=UNDATED, options=["--json"]).json["dated_by_file_time"] == 1


def test_files_of_one_instant_follow_each_other(lab):
    for latency in (10, 20, 30):
        os.utime(lab.write(undated(latency), header=UNDATED), (1_788_224_400, 1_788_224_400))
    assert [lab.read(lab.folder).cycle["new"] for _ in range(2)] == [3, 0]
    assert lab.history() == [(1, 10, False), (1, 20, False), (1, 30, True)]


# ---- News ----

def test_an_import_after_the_first_is_delivered(lab, benchfeed):
    with Slack() as chat:
        lab.configure(f"[notify team]\nurl = {chat.url}\nformat = slack\nsource = lab\nkinds = run.regressed\n")
        lab.add(night(1, 10), night(2, 20))
        benchfeed("notify")
        assert chat.messages == []
        lab.add(night(1, 10), night(2, 20), night(3, 40))
        benchfeed("replay", "--source", "lab")
        benchfeed("notify")
        (line,) = chat.lines
        assert all(part in line for part in ("mine", "softmax", "n=4096", "20.0", "40.0"))


def test_a_table_is_polled_like_any_source(lab, benchfeed, db, published):
    lab.configure(f"[source lab]\ntype = table\nbase-url = {published.url}?token=secret\n[source other]\ntype = table")
    published.publish(undated(10), header=UNDATED)
    assert "1 run" in benchfeed("check").stdout
    assert [benchfeed("backfill", "--strict").cycle["new"] for _ in range(2)] == [1, 0]
    daemon = benchfeed.daemon()
    published.body = published.body.replace(b",10", b",25").decode().encode("utf-16")
    daemon.wait_ticks(2)
    assert [us for _, us, _ in lab.history()] == [10, 25] and lab.regressions() == [(10, 25)]
    assert db.value("SELECT found_in FROM event WHERE kind = 'run.regressed'") > 0
    assert set(published.requests) == {"/results.csv?token=secret"}
    assert db.column("SELECT DISTINCT url FROM reply") == [published.url]
    assert benchfeed("replay", "--strict").logs("cycle.done")[0]["new"] == 0


def test_a_changed_section_applies_to_an_unchanged_table(lab, benchfeed, db, published):
    published.publish(night(1, 10), night(1, 20, "torch"))
    for key in ("", "baseline = torch"):
        lab.configure(f"[source lab]\ntype = table\nbase-url = {published.url}\n{key}")
        benchfeed("backfill")
    assert db.column("SELECT solution FROM runs WHERE is_baseline") == ["torch"]


def test_a_new_baseline_applies_to_the_same_file(lab, benchfeed):
    file = lab.write(night(1, 10), night(1, 20, "torch"), night(1, 30, "eager"), night(1, 10, shape="n=1"),
                     night(1, 20, "torch", "n=1"))
    for baselines, speedup in (("torch", 2), ("eager, torch", 6 ** 0.5), ("torch, eager", 2)):
        lab.configure(f"[source lab]\ntype = table\nbaseline = {baselines}")
        lab.read(file)
        solutions = benchfeed("runs", "softmax", "--json").json["solutions"]
        assert [each["speedup"] for each in solutions if each["solution"] == "mine"] == [pytest.approx(speedup, 1e-3)]


def test_a_source_that_is_only_imported_is_never_stale(lab, benchfeed):
    lab.configure("[source sol-execbench]\n[source lab]\ntype = table")
    benchfeed("backfill")
    lab.add(night(1, 10))
    del benchfeed.env["BENCHFEED_BASE_URL"]
    benchfeed("status", "--check")


def test_a_page_in_place_of_the_table_fails_the_pass_and_undoes_nothing(lab, benchfeed, published):
    lab.configure(f"[source lab]\ntype = table\nbase-url = {published.url}")
    published.publish(night(1, 10))
    benchfeed("backfill")
    published.body = b"<html>Please log in</html>"
    assert "not a table" in benchfeed("backfill", code=1).stderr
    assert lab.history() == [(1, 10, True)]


@pytest.mark.parametrize("header, key", [(HEADER.replace("benchmark", "op"), "benchmark = {op}"),
                                         (HEADER, "solution = {solution}-tuned")])
def test_a_replay_needs_the_section_that_a_table_was_imported_with(lab, benchfeed, db, header, key):
    lab.configure(f"[source lab]\ntype = table\n{key}")
    lab.add(night(1, 10), night(2, 20), header=header)
    before = db.contents("runs")
    assert benchfeed("replay", "--source", "lab", "--strict").cycle["unchanged"] == 2
    lab.configure("")
    assert "[source lab]" in benchfeed("replay", "--source", "lab", code=2).stderr
    assert db.contents("runs") == before and not lab.reasons()
