"""Scopes that a reply other than the root's announces, through the adapter in tests/adapters."""
import pytest
from support import program
from support.program import wait_until
from support.sources import ToySource


@pytest.fixture
def site():
    with ToySource() as running:
        yield running


@pytest.fixture
def benchfeed(benchfeed, monkeypatch):
    monkeypatch.setattr(program, "BINARY", program.BINARY.with_name("benchfeed-nested"))
    benchfeed.env["BENCHFEED_SOURCE"] = "nested-board"
    return benchfeed


def test_the_sweep_reaches_scopes_that_are_announced_after_planning(benchfeed, db, site):
    daemon = benchfeed.daemon("--sweep", "300ms", "--budget", "100000")
    first = daemon.logs("cycle.done")[0]
    assert first["new"] == site.results
    for results in site.kernels.values():
        results[0]["ms"] = 0.0625  # the hint stays as it is
    wait_until(lambda: site.requests.count("/kernels") > 2, "the sweep of the list")
    wait_until(lambda: db.count("runs WHERE latency_ns = 62500") == len(site.kernels), "the kernels' sweep", 15)
    swept = [path for path in site.requests[first["requests"]:] if path != "/front"]
    daemon.wait_ticks(1)
    used = benchfeed.status()["budget"]["used"]
    assert used >= len(swept) > len(site.kernels)
