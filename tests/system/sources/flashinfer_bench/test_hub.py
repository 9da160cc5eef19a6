"""Reading the Hugging Face Hub: its list of files, its limits and its token."""
import time

import pytest
from support.faults import mend, open_rejects
from support.flashinfer_site import INDEX, TREE, FlashinferSite
from support.loopback import encode

NORM = "norm_h128"
SOLUTION = FlashinferSite.solution_path(NORM, "model-a")
TRACES = FlashinferSite.traces_path(NORM, "model-a")
RUNS = 8
TOKEN = "hf_madeUpToken"


def commit_and_backfill(benchfeed, site, *arguments, **options):
    site.commit()
    site.requests.clear()
    return benchfeed("backfill", *arguments, **options)


def test_every_page_is_read_though_siblings_is_cut(benchfeed, db, site):
    site.most_siblings, site.page_size = 3, 2
    benchfeed("backfill", "--strict")
    assert db.count("runs") == RUNS and len(site.asked("cursor=")) > 5
    site.requests.clear()
    benchfeed("backfill")
    assert site.requests == [INDEX]


@pytest.mark.parametrize("status, body", [(500, b"{}"), (404, b"{}"), (200, b"{}"), (200, b'[{"path": "traces/a"}]')])
def test_a_page_that_fails_is_no_end_of_the_list(benchfeed, db, site, status, body):
    site.most_siblings, site.page_size = 3, 2
    site.intercept = lambda path, handler: "/traces?" in path and "cursor" in path and handler.answer(status, body)
    benchfeed("backfill", code=1)
    mend(site)
    benchfeed("backfill", "--strict")
    assert db.count("runs") == RUNS


def test_only_a_folder_that_is_not_there_may_be_missing(benchfeed, db, site):
    site.most_siblings = 3
    for status, code in ((403, 1), (404, 0)):
        site.intercept = lambda path, handler: "/traces?" in path and handler.answer(status, b"{}")
        benchfeed("backfill", code=code)
    site.most_siblings = 1000
    benchfeed("backfill", code=1)
    mend(site)
    assert benchfeed("backfill").cycle["new"] == RUNS


def test_a_next_page_is_asked_of_the_base_url_and_must_end(benchfeed, db, site):
    site.page_size = 2
    with FlashinferSite() as original:
        def as_a_mirror(path, handler):
            status, body, headers = site.page(path)
            links = {name: value.replace(site.url, original.url) for name, value in headers.items()}
            return TREE in path and handler.answer(status, body, links)

        site.intercept = as_a_mirror
        assert benchfeed("backfill").cycle["new"] == RUNS and original.requests == []
    site.intercept = lambda path, handler: TREE in path and handler.answer(
        200, site.reply(path)[1], {"Link": f'<{site.url}{path}>; rel="next"'})
    assert "does not end" in commit_and_backfill(benchfeed, site, code=1).stderr


def test_a_commit_to_the_readme_costs_four_requests_and_stores_nothing(benchfeed, db, site):
    site.files[TRACES].append(b"[1]")
    commit_and_backfill(benchfeed, site)
    before = [db.count(table) for table in ("reply", "adapter_note", "reply_cache", "events")], open_rejects(db)
    site.files["README.md"] = b"Reworded."
    assert commit_and_backfill(benchfeed, site).cycle["requests"] == len(site.requests) == 4
    assert ([db.count(table) for table in ("reply", "adapter_note", "reply_cache", "events")],
            open_rejects(db)) == before


def test_only_changed_files_are_fetched(benchfeed, db, site):
    solution = site.files.pop(SOLUTION)
    assert commit_and_backfill(benchfeed, site).cycle["rejected"] == 2
    site.files[SOLUTION] = solution
    assert commit_and_backfill(benchfeed, site).cycle["new"] == 2
    assert site.files_asked() == [SOLUTION]
    site.add_trace(NORM, "model-a")
    assert commit_and_backfill(benchfeed, site, "--strict").cycle["new"] == 1
    assert site.files_asked() == [TRACES]
    before = db.snapshot()
    benchfeed("replay")
    assert db.snapshot() == before


def test_a_file_that_is_no_longer_kept_is_fetched_again(benchfeed, db, site):
    benchfeed("backfill", "--keep-replies", "1ms")
    site.add_trace(NORM, "model-a")
    assert commit_and_backfill(benchfeed, site, "--strict").cycle["new"] == 1
    assert SOLUTION in site.files_asked() and not site.asked("norm_h256")


def test_a_database_that_was_filled_from_a_cut_list_heals(benchfeed, db, site):
    whole = site.commits[site.revision]
    site.commits[site.revision] = {path: content for path, content in whole.items() if "traces/" not in path}
    assert benchfeed("backfill").cycle["new"] == 0
    db.rows("UPDATE schedule SET hint = %s WHERE scope <> ''", f"{site.revision} (mapping 1)")
    site.commits[site.revision] = whole
    assert benchfeed("backfill", "--strict").cycle["new"] == RUNS


@pytest.mark.parametrize("gone", [TRACES, NORM])
def test_a_deleted_files_rejects_close_and_its_runs_stay(benchfeed, db, site, gone):
    site.add_trace(NORM, "model-a")["solution"] = "unknown"
    site.files[TRACES].append(b"[1]")
    site.files[site.traces_path("norm_h256", "model-a")].append(b"[2]")
    commit_and_backfill(benchfeed, site)
    files, rejects = site.files, open_rejects(db)
    assert len(rejects) == 3
    site.files = {path: content for path, content in files.items() if gone not in path}
    for filtered in (["--dry-run"], ["--benchmark", "norm_h256"]):
        commit_and_backfill(benchfeed, site, *filtered)
        assert open_rejects(db) == rejects
    for command in ("backfill", "replay"):
        benchfeed(command)
        assert ["norm_h256" in item for item in open_rejects(db)] == [True]
    assert db.column("SELECT state FROM runs") == ["live"] * RUNS
    site.files = files
    commit_and_backfill(benchfeed, site)
    assert open_rejects(db) == rejects


def test_a_rate_limit_is_waited_out(benchfeed, db, site):
    site.quotas, site.first_wait = {"api": 500, "resolvers": 7}, 2
    done = benchfeed("backfill", "--retries", "1", "--strict")
    assert db.count("runs") == RUNS and site.refused
    assert all(retry["wait_ms"] >= 1000 for retry in done.logs("fetch.retry")) and done.logs("fetch.retry")


def test_a_long_rate_limit_ends_the_pass(benchfeed, site):
    site.quotas, site.window = {"api": 0}, 3600
    assert "asks for a pause of 1h" in benchfeed("backfill", "--retries", "4", code=1).stderr
    assert site.requests == [INDEX]


@pytest.mark.parametrize("given", ["file", "credential", "variable"])
def test_the_token_goes_to_the_base_urls_host_alone(benchfeed, db, site, tmp_path, given):
    (tmp_path / "token-flashinfer-bench").write_bytes(b"\xef\xbb\xbf " + TOKEN.encode() + b" \r\n")
    env = {"variable": {"HF_TOKEN": TOKEN}, "credential": {"HF_TOKEN": "no", "CREDENTIALS_DIRECTORY": str(tmp_path)},
           "file": {"HF_TOKEN": "no", "BENCHFEED_TOKEN_FILE": f"{tmp_path}/token-flashinfer-bench"}}[given]
    with FlashinferSite() as site.store:
        site.token, site.quotas, site.large_size = TOKEN, {"api": 0, "resolvers": 0}, 1000
        done = benchfeed("backfill", "--strict", "--log-level", "debug", env=env)
        benchfeed.daemon(env=env).stop()
    assert set(site.authorizations) == {f"Bearer {TOKEN}"} and set(site.store.authorizations) == {None}
    assert db.count("runs") == RUNS

    site.intercept = lambda path, handler: handler.answer(401, f"Bad token {TOKEN}".encode())
    refused = benchfeed("backfill", env=env, code=1)
    assert "Bad token" in refused.stderr
    assert TOKEN not in done.stderr + refused.stderr + benchfeed("status").stdout


def test_hf_token_is_for_the_hub_alone(benchfeed, site):
    benchfeed("backfill", "--source", "sol-execbench", env={"HF_TOKEN": TOKEN}, code=1)
    assert site.authorizations == [None]


@pytest.mark.parametrize("content", [None, "", f"{TOKEN}\nX-Other: 1"])
def test_a_token_file_that_cannot_be_used_is_named(benchfeed, site, tmp_path, content):
    if content is not None:
        (tmp_path / "token").write_text(content)
    error = benchfeed("backfill", "--token-file", tmp_path / "token", code=2).stderr
    assert str(tmp_path / "token") in error and TOKEN not in error and site.requests == []


@pytest.mark.parametrize("kib_a_second, stalls, code", [(256, False, 0), (16, False, 1), (10000, True, 1)])
def test_a_download_goes_on_while_it_is_steady(benchfeed, db, site, kib_a_second, stalls, code):
    traces = site.files.pop(TRACES)
    commit_and_backfill(benchfeed, site)
    traces[0]["evaluation"]["log"] = "x" * 700_000
    site.files[TRACES], body, step = traces, encode(traces), kib_a_second * 1024 // 20

    def trickle(path, handler):
        if not path.endswith(TRACES):
            return False
        handler.answer(200, b"", {"Content-Length": len(body) + stalls})
        for start in range(0, len(body), step):
            handler.wfile.write(body[start:start + step])
            time.sleep(0.05)
        return True

    site.intercept = trickle
    # A busy machine may stall any one request, while a wrong limit would end every try.
    done = commit_and_backfill(benchfeed, site, "--timeout", "1s", "--retries", 0 if code else 4, code=code)
    assert db.count("runs") == RUNS - 2 * code
    assert ["timed out after" in line["error"] for line in done.logs("fetch.failed")][:1] == [True] * code
