import email.utils
import gzip
import itertools
import re
import ssl
import subprocess
import time
from datetime import datetime

import pytest
from support import faults
from support.faults import external_ids, grow, inject, live_ids, mend, waiting_ids
from support.pages import fetch
from support.program import wait_until
from support.sol_site import SolSite

FEW = 50


def of_kernels(ids, endpoints=faults.ENDPOINTS):
    numbers = f"({'|'.join(map(str, ids))})"
    return re.compile("|".join(faults.ENDPOINTS[name].format(numbers) for name in endpoints)).search


def is_index(path):
    return path.endswith("/kernels")


def below_index(path):
    return not is_index(path)


def rows_except(site, kernel_ids):
    return external_ids(row for row in site.all_rows() if row["kernel_id"] not in kernel_ids)


def has_collection_boards(db):
    return {"l1", "l2"} <= set(db.column("SELECT board FROM standings"))


def test_every_request_fails_once_in_some_way(benchfeed, db, site):
    grow(site, 8)
    kinds = itertools.cycle(faults.PASSING.values())
    inject(site, lambda handler, body: next(kinds)(handler, body), times=1)
    done = benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows()) and has_collection_boards(db)
    assert len(site.requests) == 2 * len(set(site.requests))
    assert len(done.logs("fetch.retry")) > 2 * len(faults.PASSING) and not done.logs("fetch.failed")


def test_a_passing_fault_is_retried_beside_a_lasting_one(benchfeed, db, site):
    benchfeed("backfill")
    row, failed_once = site.submit(3), set()

    def intercept(path, handler):
        if path.endswith("/kernels/3") or "kernel_id=3" in path and path not in failed_once:
            failed_once.add(path)
            return handler.answer(503 if "kernel_id" in path else 404, b"")
    site.intercept = intercept
    assert benchfeed("backfill", code=1).cycle["failed"] == 1
    assert not db.run_of(row) and waiting_ids(db) == external_ids([row])
    mend(site)
    benchfeed("backfill")
    assert db.run_of(row)["comparison_key"] == db.run_of(site.rows[3][0])["comparison_key"] and not waiting_ids(db)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_every_request(benchfeed, db, site, as_date):
    grow(site, 10)
    times, pause = [], {}

    def intercept(path, handler):
        times.append(time.time())
        if path.endswith("/kernels/1") and not pause:
            pause.update(start=time.time(), end=int(time.time()) + 2 if as_date else time.time() + 1)
            value = email.utils.formatdate(pause["end"], usegmt=True) if as_date else 1
            return handler.answer(503 if as_date else 429, b"", {"Retry-After": value})
        # The others stay out until the refusal has arrived, so that no request crosses it.
        if below_index(path) and not (pause and time.time() > pause["end"]):
            wait_until(lambda: process.logs("fetch.retry"))
    site.intercept = intercept
    process = benchfeed.start("backfill")
    process.wait()
    assert live_ids(db) == external_ids(site.all_rows())
    assert len([moment for moment in times if moment < pause["end"]]) <= 6 < len(times)


@pytest.mark.parametrize("value", ["-5", "soon", "Thu, 01 Jan 1970 00:00:00 GMT"])
def test_a_senseless_retry_after_is_an_ordinary_retry(benchfeed, site, value):
    inject(site, faults.status(429, {"Retry-After": value}), is_index, times=1)
    done = benchfeed("backfill")
    assert (done.cycle["new"], len(done.logs("fetch.retry"))) == (9, 1)


def test_a_long_retry_after_stops_a_backfill_and_says_when_to_return(benchfeed, db, site):
    grow(site, 40)
    inject(site, faults.status(429, {"Retry-After": 7200}), of_kernels(range(20, 41), ["submissions"]))
    done = benchfeed("backfill", code=1)
    until = datetime.fromisoformat(re.search(r"until (\S+)Z", done.logs("fetch.failed")[0]["error"])[1] + "+00:00")
    assert 7100 < until.timestamp() - time.time() <= 7200
    assert live_ids(db) and len(site.asked("kernel_id=")) < 40


def test_the_daemon_waits_an_hour_at_most_and_stays_responsive(benchfeed, db, site):
    inject(site, faults.status(429, {"Retry-After": 10**9}))
    daemon = benchfeed.daemon("--listen", "127.0.0.1:0")
    assert 3500 < db.value("SELECT extract(epoch FROM next_attempt_at - now()) FROM source WHERE cycle > 0") <= 3600
    renewed = "SELECT max(lease_until) FROM source"
    for _ in range(3):
        before = db.value(renewed)
        wait_until(lambda: db.value(renewed) > before)
    assert "benchfeed_" in fetch(daemon.address() + "/metrics").body
    daemon.stop()
    assert len(site.requests) == 1


@pytest.mark.parametrize("fault", faults.LASTING)
def test_kernels_that_fail_for_good_cost_only_themselves(benchfeed, db, site, fault):
    grow(site, 40)
    broken = [1, 17, 40]
    inject(site, faults.LASTING[fault], of_kernels(broken))
    for _ in range(2):
        done = benchfeed("backfill", "--retries", 1, code=1)
        assert live_ids(db) == rows_except(site, broken) and has_collection_boards(db)
        assert done.cycle["failed"] == 9 and site.asked("/collection/4/")
        assert f"{site.url}/kernels/17" in [line["url"] for line in done.logs("fetch.failed")]
        site.requests.clear()
    mend(site)
    benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


@pytest.mark.parametrize("broken", [range(1, 13), range(15, 27), range(49, 61)], ids=["first", "middle", "last"])
@pytest.mark.parametrize("code", [403, 404])
def test_a_run_of_broken_kernels_is_not_taken_for_an_outage(benchfeed, db, site, broken, code):
    grow(site, 60)
    inject(site, faults.status(code), of_kernels(broken))
    for _ in range(2):
        site.requests.clear()
        assert benchfeed("backfill", code=1).cycle["failed"] == 3 * len(broken)
        assert live_ids(db) == rows_except(site, broken) and site.asked("/collection/4/")


@pytest.mark.parametrize("endpoint", faults.ENDPOINTS)
@pytest.mark.parametrize("code", [403, 404])
def test_one_endpoint_that_fails_everywhere_leaves_the_others(benchfeed, db, site, endpoint, code):
    grow(site, 40)
    benchfeed("backfill")
    site.requests.clear()
    before, added = live_ids(db), [site.submit(kernel_id) for kernel_id in site.kernels]
    inject(site, faults.status(code), of_kernels(site.kernels, [endpoint]))
    assert benchfeed("backfill", code=1).cycle["failed"] == 40
    assert live_ids(db) == before | external_ids([] if endpoint in ("submissions", "definition") else added)
    assert waiting_ids(db) == external_ids(added if endpoint == "definition" else [])
    assert len(site.asked("/leaderboard/")) == 44
    mend(site)
    benchfeed("backfill")
    assert live_ids(db) == before | external_ids(added) and not waiting_ids(db)


def test_an_endpoint_that_keeps_failing_gets_fewer_retries(benchfeed, site):
    grow(site, 16)
    inject(site, faults.status(500), of_kernels(site.kernels, ["board"]))
    assert benchfeed("backfill", "--retries", 2, code=1).cycle["failed"] == 16
    assert len(site.asked("/leaderboard/kernel/")) < 3 * 16


@pytest.mark.parametrize("code, requests", [(401, 1), (403, 1), (404, 1), (500, 3)])
def test_a_failing_index_ends_the_pass(benchfeed, site, code, requests):
    inject(site, faults.status(code))
    assert f"HTTP {code}" in benchfeed("backfill", "--retries", 2, code=1).logs("fetch.failed")[0]["error"]
    assert len(site.requests) == requests


def test_a_closed_port_is_reported(benchfeed, site):
    site.stop()
    assert "connect" in benchfeed("backfill", "--retries", 1, code=1).logs("fetch.failed")[0]["error"]


@pytest.mark.parametrize("fault, good_requests", [
    (faults.status(401), 1), (faults.status(404), 1), (faults.status(500), 1), (faults.instead(b"{}"), 1),
    (faults.status(403), 100)], ids=["401", "404", "500", "drift", "403 midway"])
def test_gives_up_after_a_few_requests_when_everything_fails(benchfeed, site, fault, good_requests):
    grow(site, 200, rows=0)
    inject(site, fault, lambda path: len(site.requests) > good_requests)
    assert "gave up" in benchfeed("backfill", code=1).stderr
    assert len(site.requests) - good_requests < FEW


@pytest.mark.parametrize("where", [is_index, below_index])
def test_the_daemon_backs_off_and_recovers(benchfeed, db, site, where):
    grow(site, 40)
    inject(site, faults.status(403), where)
    daemon = benchfeed.daemon()
    passes = daemon.wait_for_log("cycle.done", 4)
    assert all(line["failed"] and line["requests"] < FEW for line in passes)
    starts = [datetime.fromisoformat(line["ts"].rstrip("Z")).timestamp() for line in passes]
    assert starts[3] - starts[2] >= 4 * 0.05
    mend(site)
    wait_until(lambda: live_ids(db) == external_ids(site.all_rows()) and has_collection_boards(db))
    assert daemon.logs("fetch.recovered")


def test_broken_kernels_do_not_make_the_daemon_back_off(benchfeed, db, site):
    grow(site, 60)
    inject(site, faults.status(403), of_kernels(range(20, 32)))
    daemon = benchfeed.daemon("--listen", "0")
    wait_until(lambda: len(site.asked("/kernels/25")) >= 3)
    row = site.submit(1)
    wait_until(lambda: db.run_of(row))
    metrics = fetch(daemon.address() + "/metrics").body
    daemon.stop()
    assert metrics.count('benchfeed_passes_total{source="sol-execbench",outcome="failed"} 0\n') == 1
    assert daemon.logs("cycle.done")[0]["failed"] >= 12 and live_ids(db) == rows_except(site, range(20, 32))


@pytest.mark.parametrize("fault", [faults.silence, faults.trickle])
def test_a_slow_reply_ends_at_the_timeout(benchfeed, db, site, fault):
    inject(site, fault, of_kernels([2], ["submissions"]))
    (failure,) = benchfeed("backfill", "--timeout", "1s", "--retries", 0, code=1).logs("fetch.failed")
    assert "timed out" in failure["error"] and live_ids(db) == rows_except(site, [2])


def test_gzip_is_asked_for_and_understood(benchfeed, site):
    def compressed(handler, body):
        assert "gzip" in handler.headers["Accept-Encoding"]
        handler.answer(200, gzip.compress(body), {"Content-Encoding": "gzip"})
    inject(site, compressed)
    assert benchfeed("backfill").cycle["new"] == 9


@pytest.mark.parametrize("hops, code", [(5, 0), (6, 1)])
def test_at_most_five_redirects(benchfeed, site, hops, code):
    def intercept(path, handler):
        hop = int(path.partition("?hop=")[2] or 0)
        if is_index(path.partition("?")[0]) and hop < hops:
            return handler.answer([301, 302, 303, 307, 308, 302][hop], b"moved", {"Location": f"?hop={hop + 1}"})
    site.intercept = intercept
    done = benchfeed("backfill", code=code)
    assert len(site.asked("?hop=")) == 5
    assert "redirects" in done.logs("fetch.failed")[0]["error"] if code else done.cycle["new"] == 9


def test_a_redirect_leads_only_to_http(benchfeed, db, site, tmp_path):
    (tmp_path / "index").write_bytes(site.reply("/api/kernels")[1])
    for target in [(tmp_path / "index").as_uri(), site.url.replace("http", "ftp"), site.url.replace("http", "gopher")]:
        inject(site, faults.status(302, {"Location": target}))
        assert "redirect" in benchfeed("backfill", code=1).logs("fetch.failed")[0]["error"]
    assert len(site.requests) == 3


@pytest.fixture
def secure_site(tmp_path):
    """Its certificate, in `ca_file`, is its own authority."""
    running, key = SolSite(), tmp_path / "key.pem"
    running.ca_file = tmp_path / "certificate.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key,
                    "-out", running.ca_file], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(running.ca_file, key)
    running.url = running.start().replace("http:", "https:")
    accept = running.server.get_request

    def accept_securely():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address
    running.server.get_request = accept_securely
    yield running
    running.stop()


def redirect(origin, target):
    origin.intercept = lambda path, handler: handler.answer(302, b"", {"Location": target.url + path[len("/api"):]})


def test_https_needs_a_trusted_certificate(benchfeed, secure_site):
    refused = benchfeed("backfill", "--base-url", secure_site.url, code=1)
    assert "certificate" in refused.logs("fetch.failed")[0]["error"] and not secure_site.requests
    assert benchfeed("backfill", "--base-url", secure_site.url, "--ca-file", secure_site.ca_file).cycle["new"] == 9


def test_a_redirect_may_go_up_to_https_but_not_down(benchfeed, site, secure_site):
    redirect(site, secure_site)
    assert benchfeed("backfill", "--ca-file", secure_site.ca_file).cycle["new"] == 9
    site.requests.clear()
    redirect(secure_site, site)
    refused = benchfeed("backfill", "--ca-file", secure_site.ca_file, code=1)
    assert "from HTTPS down" in refused.logs("fetch.failed")[0]["error"] and len(site.requests) == 1
