"""`why` says what became of a result, and `show` passes that on when it has no run."""
import pytest
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import ADA, GpuModeSite
from support.pages import fetch, serve
from support.sol_site import WINDOW


def why(benchfeed, run, *more):
    answer = benchfeed("why", run, "--json", *more).json
    return answer["verdict"], answer["text"]


def test_a_stored_run_by_any_of_its_names_and_in_any_state(benchfeed, db, site):
    row = site.submit(1)
    benchfeed("backfill")
    first = db.run_of(row)["digest"]
    for name in row["id"], f"submission/{row['id']}", first, first[:20]:
        verdict, text = why(benchfeed, name)
        assert (verdict, text) == ("stored", f"submission/{row['id']} for 001_rms_norm is stored here, and ranked.")
    row["latency_ms"] *= 2
    benchfeed("backfill")
    assert "is superseded" in why(benchfeed, first)[1]
    row.update(is_disqualified=True, disqualification_reason="cached outputs.")
    benchfeed("backfill")
    verdict, text = why(benchfeed, row["id"])
    assert verdict == "stored" and text.endswith("not ranked, because it was disqualified: cached outputs.")


@pytest.mark.parametrize("form", ["#{}", "0{}", "SUBMISSION/{}", "Submission #{}", "submission/00{}", " {}\xa0"])
def test_a_number_as_people_write_it(benchfeed, site, form):
    ranked, skipped = site.submit(1, sol_score=0.99), site.submit(1, is_correct=False)
    benchfeed("backfill")
    assert [why(benchfeed, form.format(row["id"]))[0] for row in (ranked, skipped)] == ["stored", "skipped"]
    assert f"submission/{ranked['id']}" in benchfeed("show", form.format(ranked["id"])).stdout


@pytest.mark.parametrize("fields, verdict, words", [
    ({"status": "RUNNING"}, "skipped", "was still waiting or running"),
    ({"is_correct": False}, "skipped", "incorrect"),
    ({"status": "FAILED"}, "skipped", "failed on NVIDIA SOL-ExecBench. It has no result here"),
    ({"is_disqualified": True, "disqualification_reason": "hidden streams"}, "skipped", "disqualified: hidden streams"),
    ({"type": "collection"}, "skipped", "a submission to a whole collection"),
    ({"status": "PONDERING"}, "rejected", "unknown status 'PONDERING'")])
def test_a_row_without_a_run_until_it_gets_one(benchfeed, site, fields, verdict, words):
    row = site.submit(1)
    sound = dict(row)
    row.update(fields)
    benchfeed("backfill")
    for name in row["id"], f"submission/{row['id']}":
        found, text = why(benchfeed, name)
        assert found == verdict and words in text
    assert words in benchfeed("why", row["id"]).stdout
    assert words in benchfeed("show", row["id"], code=1).logs("command.failed")[0]["error"]
    row.update(sound)
    benchfeed("backfill")
    assert why(benchfeed, row["id"])[0] == "stored"


def test_a_row_that_a_filter_left_out(benchfeed, site):
    benchfeed("backfill", "--since", "2026-09-01 00:05")
    verdict, text = why(benchfeed, 1001)
    assert verdict == "skipped" and "outside the dates" in text
    assert "left out by --since" in benchfeed("why", 1001).stdout


def test_rows_that_scrolled_out(benchfeed, site):
    in_flight = site.submit(1, status="RUNNING")
    benchfeed("backfill")
    best = site.submit(1, user_id=7, latency_ms=0.05)
    unread = site.submit(1, user_id=7, latency_ms=0.5)
    site.fill(1, WINDOW)
    benchfeed("backfill")
    assert "its result is missing" in why(benchfeed, in_flight["id"])[1]
    verdict, text = why(benchfeed, f"submission/{best['id']}")
    assert verdict == "board_only" and "Entrant 7 at rank 1" in text
    verdict, text = why(benchfeed, unread["id"])
    assert verdict == "maybe_in_gap" and f"after {in_flight['id']} and before {unread['id'] + 1}" in text
    for other in f"trace/{unread['id']}", f"submission/{unread['id']}/H100":
        assert why(benchfeed, other)[0] == "never_seen"


def test_what_a_board_says_of_rows_that_scrolled_out(benchfeed, site):
    rescored, barred = site.submit(1, user_id=7), site.submit(1, user_id=8, is_disqualified=True)
    private = site.submit(1, user_id=9)
    site.rows[1].remove(private)
    for _ in range(2):
        benchfeed("backfill")
        site.fill(1, WINDOW // 2 + 1)
    benchfeed("backfill")
    assert "board" not in why(benchfeed, rescored["id"])[1] + why(benchfeed, barred["id"])[1]
    assert "nothing is known to be missing" in benchfeed("status", "--strict").stdout
    rescored["sol_score"], barred["is_disqualified"] = 0.999, False
    site.rows[1].append(private)
    benchfeed("backfill")
    assert "because the leaderboard now shows 271.6 µs (score 0.999)" in why(benchfeed, rescored["id"])[1]
    assert "The leaderboard has ranked it since" in why(benchfeed, barred["id"])[1]
    (missing,) = benchfeed("status", "--strict", "--json", code=1).json["sources"][0]["board_only"]
    assert missing["submission_ids"] == [barred["id"], private["id"]]


def test_what_was_never_seen(benchfeed, site):
    benchfeed("backfill")
    verdict, text = why(benchfeed, 99999)
    assert verdict == "never_seen" and "read from NVIDIA SOL-ExecBench is number 1009" in text
    for name in 5, 100, "9" * 30, "submission/", "%", "", "'; --", "sha256:" + "0" * 64:
        assert why(benchfeed, name)[0] == "never_seen"
    assert why(benchfeed, 1001, "--source", "flashinfer-bench")[0] == "never_seen"


def test_ids_without_a_number(benchfeed, db):
    with FlashinferSite() as hub:
        hub.add_trace("norm_h128", "nobody")
        hub.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", hub.url)
    assert why(benchfeed, db.column("SELECT external_id FROM runs")[0])[0] == "stored"
    assert why(benchfeed, db.value("SELECT item FROM rejects"))[0] == "rejected"
    assert why(benchfeed, "trace/baseline_triton/0123456789abcdef")[0] == "never_seen"


def test_a_number_that_several_gpus_have(benchfeed):
    with GpuModeSite() as site:
        site.add_board(3, "whose_users_are_unknown")
        site.intercept = lambda path, handler: "/3/users" in path and handler.answer(200, b'{"data": {"users": []}}')
        entry = site.submit(3, ADA, T4=0.5)
        benchfeed("backfill", "--source", "gpu-mode", "--base-url", site.url)
    both = ["H100", "MI300"]
    for name, gpus in (101, both), ("submission/101", both), ("submission/101/H100", ["H100"]):
        answer = benchfeed("why", name, "--json").json
        assert answer["verdict"] == "stored"
        assert [each["external_id"] for each in answer["results"]] == [f"submission/101/{gpu}" for gpu in gpus]
    verdicts = [why(benchfeed, name)[0] for name in (entry, f"submission/{entry}/T4", f"submission/{entry}/H100", 10)]
    assert verdicts == ["board_only", "board_only", "never_seen", "never_seen"]


def test_the_pages_give_the_same_answer_as_text(benchfeed, site):
    row = site.submit(1, is_disqualified=True, disqualification_reason="<b>bold</b>\x1b[2J")
    benchfeed("backfill")
    assert "\x1b" not in benchfeed("why", row["id"]).stdout
    address = serve(benchfeed)
    for page in fetch(f"{address}/runs/{row['id']}", 404), fetch(f"{address}/why/{row['id']}"):
        assert "disqualified: <b>bold" in page.text
    assert fetch(f"{address}/api/why/{row['id']}").json == benchfeed("why", row["id"], "--json").json


def test_an_operators_reason_is_not_put_in_the_sources_mouth(benchfeed, rows):
    benchfeed("retract", rows["ada"]["id"], "--reason", "incorrect: wrong on odd sizes")
    assert "It was retracted by the operator, and is not ranked: incorrect: wrong on odd sizes." in benchfeed(
        "why", rows["ada"]["id"]).stdout


def test_the_start_of_several_digests_is_ambiguous(benchfeed, db, site):
    site.fill(1, 10)
    benchfeed("backfill")
    start = db.value("SELECT left(digest, 8) FROM runs GROUP BY 1 ORDER BY count(*) DESC LIMIT 1")
    assert "ambiguous" in benchfeed("why", start, code=2).stderr
