"""`check` tries the configuration, the database and each source, lightly, and stores nothing."""
import re
import time
from email.utils import formatdate

import pytest
from support.database import execute
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.sol_site import WINDOW, SolSite

MOST_REQUESTS = 12
NO_DATABASE = "postgresql:///benchfeed?host=/nonexistent"


def said(done, subject, ok=True):
    """The findings about a subject that are, or are not, in order, as one text."""
    assert done.json["ok"] == (done.code == 0) == all(finding["ok"] for finding in done.json["findings"])
    return "\n".join(each["text"] for each in done.json["findings"] if (each["subject"], each["ok"]) == (subject, ok))


@pytest.mark.empty_database
def test_each_kind_of_reply_is_read_once_and_nothing_is_stored(benchfeed, db, site):
    site.submit(2, status="RUNNING")
    found = said(benchfeed("check", "--json"), "sol-execbench")
    assert [path.split("?")[0] for path in site.requests if "before" not in path and "user_id" not in path] == [
        "/api/kernels", "/api/kernels/2", "/api/submissions", "/api/leaderboard/kernel/2/B200", "/api/leaderboards",
        "/api/leaderboard/collection/1/B200"]
    assert found.count("was understood") == 6 and "3 runs, 1 row skipped" in found and "unknown" not in found
    assert f"requests made: {len(site.requests)}" in found and "no validators" in found and "clock agrees" in found
    assert db.value("SELECT count(*) FROM pg_namespace WHERE nspname = 'benchfeed'") == 0
    assert benchfeed("check").stdout.endswith("Nothing is wrong.\n")


def test_settings_are_shown_with_their_origins_and_without_secrets(benchfeed, site, tmp_path):
    (tmp_path / "password").write_text("secret-1\n")
    config = tmp_path / "benchfeed.conf"
    config.write_text(f"password-file = {tmp_path}/password\nretries = 1\n[source sol-execbench]\nsweep = 2h\n")
    for database in ("postgresql://ada:secret-2@%2Fnonexistent/b?sslpassword=secret-3",
                     "host=/nonexistent password='secret-2'"):
        arguments = ["check", "--config", config, "--retries", "2", "--database", database,
                     "--base-url", site.url.replace("//", "//ada:secret-4@"), "--log-level", "debug"]
        for done in benchfeed(*arguments, code=3), benchfeed(*arguments, "--json", code=3):
            assert "secret-" not in done.stdout + done.stderr
    found = said(done, "configuration")
    for line in (f"sweep = 2h ({config}:4)", "retries = 2 (--retries)", "rate = 0 (BENCHFEED_RATE)",
                 "timeout = 30s (the default)", f"base-url = {site.url} (--base-url)", "host=/nonexistent"):
        assert line in found


def test_targets_are_named_but_neither_shown_nor_posted_to(benchfeed, site, tmp_path):
    config, url_file = tmp_path / "conf", tmp_path / "url"
    config.write_text(f"[notify one]\nurl = {site.url}/secret-1\n[notify two]\nurl-file = {url_file}\n")
    for content, code, words in (f"{site.url}/secret-2", 0, "[notify two]"), ("secret-2", 2, "must hold one http"):
        url_file.write_text(content)
        done = benchfeed("check", "--json", "--config", config, code=code)
        assert words in said(done, "configuration", not code)
        assert "secret-" not in done.stdout + done.stderr and not site.asked("secret-")


def test_offline_asks_nobody(benchfeed, site):
    done = benchfeed("check", "--offline", "--json", "--database", NO_DATABASE)
    assert {finding["subject"] for finding in done.json["findings"]} == {"configuration"} and not site.requests


@pytest.mark.parametrize("text, cause", [("intervall = 5s", ":1: unknown key 'intervall'"),
                                         ("ca-file = /nonexistent", "cannot read the ca-file")])
def test_a_wrong_configuration_comes_first(benchfeed, site, tmp_path, text, cause):
    (tmp_path / "conf").write_text(text)
    arguments = ["check", "--config", tmp_path / "conf", "--database", NO_DATABASE]
    assert cause in said(benchfeed(*arguments, "--json", code=2), "configuration", False)
    assert cause in benchfeed(*arguments, "--offline", code=2).stdout and not site.requests


def test_an_unlimited_rate_is_for_loopback_only(benchfeed):
    done = benchfeed("check", "--offline", "--json", "--base-url", "https://example.invalid", code=2)
    assert "rate 0" in said(done, "configuration", False)


def test_sources_are_tried_without_a_database(benchfeed, site):
    done = benchfeed("check", "--json", "--database", NO_DATABASE, code=3)
    assert "cannot connect" in said(done, "database", False) and "3 runs" in said(done, "sol-execbench")
    site.intercept = lambda path, handler: handler.answer(500, b"")
    assert "HTTP 500" in said(benchfeed("check", "--json", "--database", NO_DATABASE, code=3), "sol-execbench", False)


@pytest.mark.empty_database
def test_the_roles_rights(benchfeed, db, server):
    role = f"{db.name}_checked"
    execute(server.url("postgres"), f"CREATE ROLE {role} LOGIN")

    def check(code):
        done = benchfeed("check", "--json", "--database", server.url(db.name, role), code=code)
        return said(done, "database", not code)
    assert "may not create it" in check(3)
    benchfeed("migrate")
    assert "permission denied" in check(3)
    db.rows(f"GRANT USAGE ON SCHEMA benchfeed TO {role}; GRANT SELECT ON ALL TABLES IN SCHEMA benchfeed TO {role}")
    assert "may not write" in check(3)
    db.rows(f"GRANT ALL ON ALL TABLES IN SCHEMA benchfeed TO {role}")
    assert "could not migrate" in check(0)
    db.rows(f"ALTER ROLE {role} SET default_transaction_read_only = on")
    assert "read-only" in check(3)


def test_a_schema_of_another_release(benchfeed, db):
    benchfeed("migrate")
    assert "up to date" in said(benchfeed("check", "--json"), "database")
    latest = db.value("DELETE FROM migration WHERE version = (SELECT max(version) FROM migration) RETURNING version")
    assert "the next writer will migrate it" in said(benchfeed("check", "--json"), "database")
    assert db.count("migration") == latest - 1
    db.rows("INSERT INTO migration VALUES (999, 'future')")
    assert "newer release" in said(benchfeed("check", "--json", code=3), "database", False)


@pytest.mark.parametrize("rows", [5, WINDOW + 10])
@pytest.mark.parametrize("mode, words", [("honoured", "works"), ("ignored", "does not work: the site ignored"),
                                         ("rejected", "does not work: HTTP 422")])
def test_the_window_and_the_filters(benchfeed, rows, mode, words):
    with SolSite(kernels=1, rows=rows, date_filter=mode, user_filter=mode) as site:
        found = said(benchfeed("check", "--json", "--base-url", site.url), "sol-execbench")
    assert f"the date filter {words}" in found and f"the user filter {words}" in found
    assert (f"the window is {WINDOW} rows" if rows > WINDOW else f"at least {rows} rows") in found
    assert ("date filter works, and reaches" in found) == (rows > WINDOW and mode == "honoured")


@pytest.mark.parametrize("heeded", [True, False])
def test_validators_the_clock_and_a_cache(benchfeed, site, heeded):
    def intercept(path, handler):
        handler.date_time_string = lambda _: formatdate(time.time() + 3630, usegmt=True)
        if heeded and handler.headers["If-None-Match"] == '"1"':
            return handler.answer(304, b"")
        return handler.answer(*site.reply(path), {"ETag": '"1"', "Age": 119})
    site.intercept = intercept
    found = said(benchfeed("check", "--json"), "sol-execbench")
    assert "validators (ETag), " + ("and a repeat is" if heeded else "but a repeat was not") in found
    assert "ahead of this host's" in found and "clock is 1h" in found and "was 2m00s old" in found


def test_redirects_count_among_the_requests(benchfeed, site):
    def intercept(path, handler):
        if path.startswith("/moved/moved"):
            return handler.answer(*site.reply(path.removeprefix("/moved/moved")))
        return handler.answer(302, b"", {"Location": "/moved" + path})
    site.intercept = intercept
    found = said(benchfeed("check", "--json"), "sol-execbench")
    assert len(site.requests) == MOST_REQUESTS and "no request was left" in found


def test_a_loop_of_redirects_is_named_and_counted(benchfeed, site):
    site.intercept = lambda path, handler: handler.answer(302, b"", {"Location": path})
    done = benchfeed("check", code=1)
    assert "more redirects than" in done.stdout and f"requests made: {len(site.requests)}\n" in done.stdout


def test_a_request_for_a_pause_ends_the_check(benchfeed, site):
    site.intercept = lambda path, handler: "kernels/" in path and handler.answer(429, b"", {"Retry-After": 600})
    assert "pause of 10m" in said(benchfeed("check", "--json", code=1), "sol-execbench", False)
    assert len(site.requests) == 2


def test_rows_that_are_not_understood(benchfeed, site):
    site.submit(1, status="PONDERING")
    assert "1 rejected, such as submission/1010: unknown status" in said(benchfeed("check", "--json"), "sol-execbench")
    for row in site.rows[1]:
        row["latency"] = row.pop("latency_ms")
    assert "latency_ms is missing" in said(benchfeed("check", "--json", code=1), "sol-execbench", False)


@pytest.mark.parametrize("status", [200, 403, 503])
@pytest.mark.parametrize("command", ["check", "backfill"])
def test_a_reply_that_is_not_json_is_described(benchfeed, site, command, status):
    page = b"<!DOCTYPE html>\n<html>\x1b[2J\xff" + b"<meta name=x>" * 30 + b"<title>Please\n log in</title>xxx"
    site.intercept = lambda path, handler: handler.answer(status, page, {"Content-Type": "text/html"})
    done = benchfeed(command, "--retries", "0", code=1)
    text = done.stdout if command == "check" else done.logs("fetch.failed")[0]["error"]
    for part in f"HTTP {status}", "text/html", "<!DOCTYPE html> <html>", "Please log in":
        assert part in text
    assert "\x1b" not in text and "xxx" not in text


def test_a_folder_that_cannot_be_made_is_refused_before_any_request(benchfeed, site, tmp_path):
    (tmp_path / "file").touch()
    assert "cannot make the folder" in benchfeed("check", "--save", tmp_path / "file", code=2).stderr
    assert "--offline" in benchfeed("check", "--save", tmp_path, "--offline", code=2).stderr and not site.requests


def test_an_empty_benchmark_is_not_the_last_that_is_tried(benchfeed, site):
    site.rows[1].clear()
    site.edit_replies("/api/kernels", lambda data: [each.pop("submission_count") for each in data.get("kernels", [])])
    assert "3 runs" in said(benchfeed("check", "--json"), "sol-execbench") and len(site.requests) <= MOST_REQUESTS


def test_unknown_fields_are_named_once_and_fail_nothing(benchfeed, site):
    for row in site.all_rows():
        row["energy_joules"] = 1
    found = said(benchfeed("check", "--json"), "sol-execbench")
    assert found.count("unknown fields: data.submissions.energy_joules\n") == 1
    with FlashinferSite(definitions=1) as hub:
        hub.add_trace("norm_h128", "baseline", seed=1)
        hub.commit()
        done = benchfeed("check", "--json", "--source", "flashinfer-bench", "--base-url", hub.url)
    assert "unknown fields: evaluation.seed\n" in said(done, "flashinfer-bench")


@pytest.mark.parametrize("status, body", [(401, b"secret-1 has expired"),
                                          (200, b'{"code": 7, "message": "secret-1 has expired"}')])
def test_a_token_is_sent_and_never_shown(benchfeed, tmp_path, status, body):
    (tmp_path / "token").write_text("secret-1\n")
    with GpuModeSite() as site:
        site.intercept = lambda path, handler: (handler.headers["Authorization"] == "Bearer secret-1"
                                                and handler.answer(status, body))
        done = benchfeed("check", "--json", "--source", "gpu-mode", "--base-url", site.url,
                         "--token-file", tmp_path / "token", code=1)
    assert "*** has expired" in said(done, "gpu-mode", False) and "secret-" not in done.stdout + done.stderr
    done = benchfeed("check", "--offline", "--source", "flashinfer-bench", env={"HF_TOKEN": "secret-2"})
    assert "a token is sent, from HF_TOKEN" in done.stdout and "secret-" not in done.stdout + done.stderr


def test_the_start_of_a_file_past_the_limit_of_a_reply_is_enough(benchfeed):
    with FlashinferSite(definitions=1) as hub:
        for _ in range(300):
            hub.add_trace("norm_h128", "baseline", log="x" * 10000)
        hub.commit()
        done = benchfeed("check", "--source", "flashinfer-bench", "--base-url", hub.url, "--max-reply-size", "1MiB")
    assert 50 < int(re.search(r"(\d+) runs", done.stdout)[1]) < 300


def test_a_reply_that_is_mapped_twice_is_fetched_once(benchfeed):
    with GpuModeSite() as site:
        assert "4 board entries" in benchfeed("check", "--source", "gpu-mode", "--base-url", site.url).stdout
    assert len(site.requests) == len(set(site.requests)) == 4
