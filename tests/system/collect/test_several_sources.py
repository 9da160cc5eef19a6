"""One daemon, two sources."""
import threading

import pytest
from support.flashinfer_site import FlashinferSite
from support.program import wait_until

SOL, FLASHINFER = "sol-execbench", "flashinfer-bench"


@pytest.fixture
def dataset():
    with FlashinferSite() as running:
        yield running


@pytest.fixture
def start(benchfeed, site, dataset, tmp_path):
    def start_daemon(*arguments, dataset_settings=""):
        config = tmp_path / "benchfeed.conf"
        config.write_text(f"interval = 50ms\nrate = 0\n[source {SOL}]\nbase-url = {site.url}\n"
                          f"[source {FLASHINFER}]\nbase-url = {dataset.url}\n{dataset_settings}\n")
        return benchfeed.start("daemon", "--config", config, *arguments,
                               env={"BENCHFEED_BASE_URL": None, "BENCHFEED_RATE": None})
    return start_daemon


def passes(daemon, source):
    return [line for line in daemon.logs("cycle.done") if line["source"] == source]


def wait_for_passes(daemon, source, count=1):
    wait_until(lambda: len(passes(daemon, source)) >= count, f"{count} passes of {source}")


def test_each_has_its_own_interval(start, db):
    daemon = start(dataset_settings="interval = 1h")
    wait_for_passes(daemon, FLASHINFER)
    wait_for_passes(daemon, SOL, len(passes(daemon, SOL)) + 5)
    assert len(passes(daemon, FLASHINFER)) == 1
    assert db.column("SELECT count(*) FROM runs GROUP BY source ORDER BY source") == [8, 9]


def test_each_has_its_own_rate(start, dataset):
    daemon = start(dataset_settings="rate = 0.02")
    wait_until(lambda: dataset.requests, "the first request")
    wait_for_passes(daemon, SOL, 5)
    assert len(dataset.requests) == 1


@pytest.mark.parametrize("fault", ["hangs", "fails"])
def test_one_in_trouble_delays_no_other(start, db, site, dataset, fault):
    recovered = threading.Event()

    def trouble(path, handler):
        if fault == "hangs":
            recovered.wait()
        return not recovered.is_set() and handler.answer(500, b"")
    dataset.intercept = trouble
    daemon = start(dataset_settings="timeout = 10m")
    wait_until(lambda: dataset.requests, "the first request")
    wait_for_passes(daemon, SOL)
    row = site.submit(1)
    wait_until(lambda: db.run_of(row), "the other source's new run")
    assert db.count(f"runs WHERE source = '{FLASHINFER}'") == 0
    recovered.set()
    wait_until(lambda: db.count(f"runs WHERE source = '{FLASHINFER}'") == 8, "the recovery")


def test_each_has_its_own_lease(start):
    holder = start("--source", FLASHINFER, dataset_settings="interval = 1h")
    wait_for_passes(holder, FLASHINFER)
    second = start()
    wait_for_passes(second, SOL, 3)
    assert passes(second, FLASHINFER) == []
    holder.stop()
    wait_for_passes(second, FLASHINFER)
