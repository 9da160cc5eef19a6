"""The `events` command: sentences, filters, the cursor and following."""
import subprocess
from datetime import datetime, timezone

from support.database_proxy import DatabaseProxy
from support.pages import ADA, CHEN
from support.program import BINARY, wait_until


def sentences(benchfeed, *options):
    return [event["text"] for event in benchfeed("events", "--json", *options).json]


def ids(events):
    return [event["id"] for event in events]


def test_an_overtake_says_who_passed_whom_where_and_by_how_much(benchfeed, site, rows):
    since = datetime.now(timezone.utc).isoformat()
    site.submit(1, **CHEN, latency_ms=0.04, sol_score=0.9)
    benchfeed("backfill")
    overtake = ("张量小队 rose from rank 3 to 1 on 001_rms_norm (B200, v1.1) with a score of 0.9000, "
                "0.1000 ahead of Bo; passed Bo and Ada.")
    lead = "张量小队 took the lead on 001_rms_norm (B200, v1.1) with a score of 0.9000, 0.1000 ahead of Bo."
    on_kernel = ("--since", since, "--benchmark", "00[12]*")
    assert sentences(benchfeed, *on_kernel, "--user", "Ada") == [overtake]
    assert sentences(benchfeed, *on_kernel, "--user", "Bo") == [overtake, lead]
    assert sentences(benchfeed, *on_kernel, "--kind", "leader.changed") == [lead]
    assert len(sentences(benchfeed, *on_kernel, "--user", "id:3")) == 3
    assert sentences(benchfeed, "--since", since, "--benchmark", "gated") == []
    assert len(sentences(benchfeed, "--until", since)) == len(rows)
    assert overtake in benchfeed("events").stdout
    assert "leader.changed" in benchfeed("events", "--kind", "leader", code=2).stderr


def test_each_change_reads_as_a_sentence(benchfeed, site, rows):
    number = rows["bo"]["id"]
    rows["bo"].update(is_disqualified=True, disqualification_reason="caching")
    site.rename(1, "Ada L.")
    site.kernels[3]["workloads"].pop()
    benchfeed("backfill")
    benchfeed("reinstate", number)
    site.fill(2, 51, **ADA)
    benchfeed("backfill")
    told = "\n".join(sentences(benchfeed))
    for part in (f"Earlier run submission/{number} by Bo on 001_rms_norm: 60.0 µs, score 0.8000.",
                 f"submission/{number} by Bo on 001_rms_norm was retracted: disqualified: caching.",
                 f"submission/{number} by Bo on 001_rms_norm was reinstated by the operator.",
                 "Bo left 001_rms_norm (B200, v1.1) from rank 1.", "Ada is now called Ada L.",
                 "The workloads of 003_paged_attention changed", "Results on 002_gated_mlp may be missing between ids"):
        assert part in told


def test_a_limit_says_that_there_is_more_and_a_cursor_drops_nothing(benchfeed, db, rows):
    db.rows("INSERT INTO event (id, at, source_id, kind, subject, detail) SELECT cursor + n, at, source_id, kind, "
            "subject, detail FROM counter, (SELECT * FROM event LIMIT 1) e, generate_series(1, 4500) n; "
            "UPDATE counter SET cursor = cursor + 4500")
    everything = ids(db.events())
    newest = benchfeed("events", "--json")
    assert ids(newest.json) == everything[-1000:] and newest.logs("events.more")
    assert ids(benchfeed("events", "--json", "--limit", "0").json) == everything

    start = benchfeed("events", "--json", "--after", "0", "--limit", "2", "--log-level", "error")
    rest = benchfeed("events", "--json", "--after", start.logs("cursor.next")[0]["after"])
    assert ids(start.json + rest.json) == everything
    nothing = benchfeed("events", "--json", "--after", rest.logs("cursor.next")[0]["after"])
    assert (nothing.json, nothing.logs("cursor.next")[0]["after"]) == ([], everything[-1])


def test_a_follower_skips_and_repeats_nothing_across_a_lost_connection(benchfeed, db, site, rows):
    def submit_and_poll():
        site.submit(2, **ADA)
        benchfeed("backfill")

    def catch_up():
        expected = ids(db.events())
        wait_until(lambda: len(follower.json_lines) >= len(expected), "the follower")
        assert ids(follower.json_lines) == expected

    with DatabaseProxy(db) as proxy:
        follower = benchfeed.start("events", "--follow", "--json", "--after", "0", "--database", proxy.url)
        submit_and_poll()
        catch_up()
        proxy.lets_through = lambda data, from_database: False
        follower.wait_for_log("db.lost")
        submit_and_poll()
        proxy.lets_through = lambda data, from_database: True
        catch_up()
        follower.wait_for_log("db.restored")
        proxy.silent = True
        assert follower.stop().logs("cursor.next")[0]["after"] == ids(db.events())[-1]


def test_a_full_disk_is_an_error_and_gives_no_cursor(benchfeed, rows):
    with open("/dev/full", "w") as full:
        done = subprocess.run([BINARY, "events", "--after", "0"], stdout=full, stderr=subprocess.PIPE, text=True,
                              env=benchfeed.env, timeout=60)
    assert done.returncode == 1 and "cannot write the output" in done.stderr and "cursor.next" not in done.stderr
