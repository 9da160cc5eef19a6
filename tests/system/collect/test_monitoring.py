import re
import threading
import time

from support.faults import mend
from support.operating import metrics, needs, run
from support.pages import fetch
from support.program import PATIENCE, ROOT, wait_until

RULES = ROOT / "deploy" / "prometheus"


def wait_for_health(url, status):
    return wait_until(lambda: (page := fetch(url + "/healthz", None)).status == status and page.body,
                      f"/healthz to be {status}")


def test_metrics_count_what_happened(benchfeed, site):
    site.submit(1, latency_ms=-1)
    site.intercept = lambda path, handler: "kernel_id=3" in path and handler.answer(404, b"")
    url = benchfeed.daemon("--listen", "0", interval="1h").address()
    values = wait_until(lambda: (now := metrics(url))["passes_total/ok"] and now)
    assert (values["rows_total/new"], values["rows_total/rejected"], values["open_rejects"]) == (6, 1, 1)
    assert values["requests_total/refused"] == values["failed_replies_total"] == len(site.asked("kernel_id=3"))
    assert values["requests_total/ok"] + values["requests_total/refused"] == len(site.requests)
    assert (values["healthy"], values["database_up"], values["standby"], values["coverage_gaps"]) == (1, 1, 0, 0)
    assert abs(values["last_success_timestamp_seconds"] - time.time()) < PATIENCE
    assert values["pass_duration_seconds"] > 0
    fetch(url + "/", 404)


def test_a_gap_shows(benchfeed, site):
    url = benchfeed.daemon("--listen", "0").address()
    site.fill(1, 60)
    wait_until(lambda: metrics(url).get("coverage_gaps") == 1)


@needs("promtool")
def test_promtool_accepts_the_metrics_and_the_rules(benchfeed, site, tmp_path):
    (tmp_path / "conf").write_text(f"[notify team]\nurl = {site.url}\n")
    daemon = benchfeed.daemon("--listen", "0", "--config", tmp_path / "conf")
    wait_until(lambda: "notify_backlog" in fetch(daemon.address() + "/metrics").body)
    exposition = fetch(daemon.address() + "/metrics").body
    assert run("promtool", "check", "metrics", input=exposition) == ""
    assert "SUCCESS" in run("promtool", "test", "rules", RULES / "alerts_test.yml")
    used = {word for word in (RULES / "alerts.yml").read_text().translate(str.maketrans("()[{", "    ")).split()
            if word.startswith("benchfeed_")}
    assert used and all(re.search(f"\n{name}[{{ ]", exposition) for name in used)


def test_health_follows_the_source(benchfeed, site):
    url = benchfeed.daemon("--listen", "0", "--retries", "0", interval="100ms").address()
    wait_for_health(url, 200)
    site.intercept = lambda path, handler: handler.answer(502, b"")
    wait_until(lambda: re.search("last error: .*HTTP 502", wait_for_health(url, 503)))
    values = metrics(url)
    assert (values["healthy"], values["database_up"]) == (0, 1) and values["passes_total/failed"] > 0
    mend(site)
    wait_until(lambda: "error" not in wait_for_health(url, 200), "the error to be forgotten")


def test_health_follows_the_database(benchfeed, db):
    daemon = benchfeed.daemon("--listen", "0", interval="100ms")
    url = daemon.address()
    with db.away():
        wait_until(lambda: "database" in wait_for_health(url, 503))
        assert metrics(url)["database_up"] == 0
    wait_for_health(url, 200)
    assert metrics(url)["database_up"] == 1 and daemon.logs("db.lost") and len(daemon.wait_for_log("db.restored")) == 1


def test_one_failing_kernel_is_not_a_failed_poll(benchfeed, site):
    daemon = benchfeed.daemon("--listen", "0", "--retries", "0", "--sweep", "100ms")
    site.intercept = lambda path, handler: ("kernel_id=2" in path or "/2" in path) and handler.answer(500, b"")
    daemon.wait_for_log("fetch.failed")
    daemon.wait_ticks(6)
    values = metrics(daemon.address())
    assert values["failed_replies_total"] > 0 and values["passes_total/failed"] == 0


def test_one_hanging_kernel_is_not_a_failed_poll(benchfeed, site):
    url = benchfeed.daemon("--listen", "0", "--timeout", "1h", interval="400ms").address()
    released = threading.Event()
    site.intercept = lambda path, handler: "kernel_id=2" in path and not released.wait()
    asked = len(site.asked("kernel_id=2"))
    site.submit(2)
    try:
        wait_until(lambda: len(site.asked("kernel_id=2")) > asked)
        time.sleep(4 * 0.4)  # the passing of more than three intervals is what is tested
        wait_for_health(url, 200)
    finally:
        released.set()
