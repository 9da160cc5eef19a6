"""The example adapter and those of tests/adapters: plain timings, a source that is made from its section of the
configuration, and scopes that a reply other than the root's announces."""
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
    return benchfeed


def test_each_benchmark_of_a_reply_is_stored_and_read_again(benchfeed, db, site):
    benchfeed("backfill", "--source", "toy-board", "--strict")
    assert db.column("SELECT benchmark FROM runs ORDER BY 1") == ["large", "large", "small", "small"]
    first = db.column("SELECT definition_at FROM checked")
    benchfeed("backfill", "--source", "toy-board", "--strict")
    assert len(first) == 2 and min(db.column("SELECT definition_at FROM checked")) > max(first)


def test_only_one_benchmark_and_shape_is_ranked_together(benchfeed, db, site):
    site.kernels["large"][0]["kernel"] = "a_b"
    site.kernels["large"][1]["kernel"] = "a-b"
    site.add_result(0.125)
    site.kernels["small"][-1]["n"] = 16
    benchfeed("backfill", "--source", "toy-board", "--strict")
    assert db.column("SELECT count(*) FROM runs GROUP BY comparison_key ORDER BY 1") == [1, 1, 1, 2]


@pytest.mark.parametrize("member", ["id", "kernel", "user", "n", "ms", "at"])
def test_a_timing_that_lacks_a_member_is_rejected_alone(benchfeed, db, site, member):
    del site.kernels["small"][0][member]
    benchfeed("backfill", "--source", "toy-board")
    assert (db.count("runs"), db.count("rejects")) == (site.results - 1, 1)


def test_one_type_serves_several_sources(benchfeed, db, site, tmp_path):
    config = tmp_path / "benchfeed.conf"
    config.write_text("[source lab]\ngpu = L4\ntype = configured\n[source night]\ntype = configured\nGPU = T4\n")
    benchfeed("backfill", "--config", config, "--strict")
    assert db.column("SELECT DISTINCT source || ' ' || gpu FROM runs ORDER BY 1") == ["lab L4", "night T4"]
    assert db.count("runs") == 2 * site.results
    benchfeed("verify", "--config", config)
    assert "T4" in benchfeed("show", db.column("SELECT digest FROM runs WHERE source = 'night'")[0]).stdout


@pytest.mark.parametrize("section, said", [
    ("[source lab]\ntype = configured", "[source lab]: gpu is missing"),
    ("[source lab]\ntype = configured\ncpu = x", ":3: unknown key 'cpu'"),
    ("[source lab]\ntype = toy-board", ":2: unknown type of source 'toy-board'"),
    ("[source toy-board]\ntype = configured", "already has a type"),
    ("[source a/b]\ntype = configured", "letters, digits and hyphens"),
    ("[source configured]", "unknown source 'configured'")])
def test_a_wrong_section_is_refused(benchfeed, tmp_path, section, said):
    config = tmp_path / "benchfeed.conf"
    config.write_text(section)
    assert said in benchfeed("backfill", "--config", config, code=2).stderr


def test_the_sweep_reaches_scopes_that_are_announced_after_planning(benchfeed, db, site):
    benchfeed.env["BENCHFEED_SOURCE"] = "nested-board"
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
