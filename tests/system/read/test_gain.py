"""`boards --sort gain` and `--collection`. Kernels with odd ids are in L1, the others in L2."""
import pytest
from support.pages import ADA, BO, CHEN, fetch, line_with, serve
from support.sol_site import SolSite


@pytest.fixture
def site():
    with SolSite(kernels=5, rows=0) as running:
        for kernel, user, score in [(1, ADA, 0.7), (1, BO, 0.73), (2, ADA, 0.5), (2, BO, 0.6), (3, BO, 0.9),
                                    (4, ADA, 0.8)]:
            running.submit(kernel, **user, latency_ms=0.05, sol_score=score)
        running.submit(1, **CHEN, latency_ms=0.015, sol_score=0.99)
        yield running


def gains(document):
    return [(board["board_key"], board["gain"]) for board in document["boards"]]


def test_the_largest_gain_comes_first_and_a_leader_under_the_bound_is_no_target(benchfeed):
    benchfeed("backfill")
    expected = [("kernel/3", 0.3), ("kernel/2", 0.05), ("kernel/1", 0.01), ("kernel/4", 0), ("kernel/5", 0)]
    assert gains(benchfeed("boards", "--user", "Ada", "--sort", "gain", "--json").json) == expected
    assert "0.3000 l1" in line_with(benchfeed("boards", "--user", "Ada", "--sort", "gain").stdout, "003_")

    address = serve(benchfeed)
    assert gains(fetch(address + "/api/users/Ada?sort=gain").json) == expected
    page = fetch(next(link for link in fetch(address + "/users/Ada").links if "sort=gain" in link))
    assert "0.3000" in page.text
    fetch(address + "/users/Ada?sort=luck", 400)


def test_a_newcomer_gains_the_whole_score_and_a_collection_narrows_the_list(benchfeed):
    benchfeed("backfill")
    assert gains(benchfeed("boards", "--sort", "gain", "--json").json) == [
        ("kernel/4", 0.4), ("kernel/2", 0.3), ("kernel/3", 0.3), ("kernel/1", pytest.approx(0.73 / 3)), ("kernel/5", 0)]
    for name in "L2", "l2", "collection/2":
        assert gains(benchfeed("boards", "--sort", "gain", "--collection", name, "--json").json) == [
            ("kernel/4", 0.4), ("kernel/2", 0.3)]
    assert "0.4000 l2" in line_with(benchfeed("boards", "--sort", "gain").stdout, "004_")
    listed = benchfeed("boards", "--collection", "L1", "--user", "Bo", "--json").json["boards"]
    assert {(each["board_key"], each["collection"]) for each in listed} == {(f"kernel/{n}", "l1") for n in (1, 3, 5)}
    assert "l1, l2" in benchfeed("boards", "--collection", "L9", code=1).stderr

    address = serve(benchfeed)
    page = fetch(next(link for link in fetch(address + "/boards?collection=L2").links if "sort=gain" in link))
    assert "0.4000" in page.text and "003_" not in page.text
    assert len(fetch(address + "/api/boards?collection=L1&limit=500").json["boards"]) == 3


def test_a_retracted_entry_is_no_target(benchfeed, site):
    benchfeed("backfill")
    benchfeed("retract", site.rows[2][-1]["id"], "--reason", "it reads the answers")
    board = benchfeed("boards", "--sort", "gain", "--collection", "L2", "--json").json["boards"][1]
    assert (board["board_key"], board["target_score"], board["gain"]) == ("kernel/2", 0.5, 0.25)
    assert board["leader"]["retracted"] and "retracted" in line_with(benchfeed("boards").stdout, "002_")


def test_the_size_of_a_collection_is_the_sources(benchfeed, site):
    site.edit_replies("/collection/1", lambda board: [entry.update(solved_total=90) for entry in board["rankings"]])
    benchfeed("backfill")
    assert ("kernel/3", 0.01) in gains(benchfeed("boards", "--user", "Ada", "--sort", "gain", "--json").json)


def test_a_wrong_sort_is_bad_usage(benchfeed):
    benchfeed("backfill")
    assert "'luck'" in benchfeed("boards", "--user", "Ada", "--sort", "luck", code=2).stderr
