"""A board's page and command: dates between readings, charts, and the reader's place."""
import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from support.pages import ADA, BO, CHEN, fetch, line_with, serve, set_up_contest


def submit_on(site, day, **fields):
    return site.submit(1, **fields, submitted_at=f"{day}T12:00:00", finished_at=f"{day}T12:00:20")


@pytest.fixture
def read_on(benchfeed, site, tmp_path):
    """Stores the first kernel's replies as if they had been read at the start of that day."""
    def read(day, parts=("kernels/1", "submissions?kernel_id=1&limit=50", "leaderboard/kernel/1/B200")):
        folder = tmp_path / day
        folder.mkdir()
        for number, part in enumerate(parts):
            (folder / f"{number}.json").write_text(json.dumps({"data": site.data(f"/api/{part}")}))
        benchfeed("import", folder, "--fetched-at", day)
    site.rows[1].clear()
    return read


@pytest.fixture
def long_unread(site, read_on):
    submit_on(site, "2025-08-01", **ADA, sol_score=0.6)
    submit_on(site, "2025-08-20", **ADA, sol_score=0.7)
    read_on("2025-09-06")
    submit_on(site, "2025-10-10", **BO, sol_score=0.72)
    read_on("2025-11-24")


def labels(page, anchor):
    return re.findall(rf'dy="20" text-anchor="{anchor}">([^<]*)', page.body)


def paths(page, kind):
    return [attributes["d"] for tag, attributes in page.tags if tag == "path" and attributes.get("class") == kind]


def test_a_date_between_two_distant_readings_is_not_answered_as_fact(benchfeed, long_unread):
    text = benchfeed("board", "rms", "--at", "2025-11-20").stdout
    assert "not read between 2025-09-06 00:00 UTC and 2025-11-24 00:00 UTC" in text
    assert "Bo had submitted a better score by then: 0.7200, on 2025-10-10." in text
    early = benchfeed("board", "rms", "--at", "2025-09-20", "--json").json
    assert (early["confirmed_at"][:10], early["not_read"]["to"][:10]) == ("2025-09-06", "2025-11-24")
    assert early["not_read"]["changed"] and early["not_read"]["better"] is None
    assert benchfeed("board", "rms", "--at", "2025-11-24", "--json").json["not_read"] is None
    assert "has not been read since 2025-11-24" in benchfeed("board", "rms", "--at", "2025-12-24").stdout


def test_a_board_that_was_the_same_at_both_ends_says_so(benchfeed, long_unread, read_on):
    read_on("2025-12-20")
    text = benchfeed("board", "rms", "--at", "2025-12-01").stdout
    assert "as read on 2025-11-24" in text and "showed the same on 2025-11-24 00:00 UTC and 2025-12-20" in text


def test_close_readings_raise_doubt_only_if_a_better_score_came_between(benchfeed, site, read_on):
    submit_on(site, "2025-09-01", **ADA, sol_score=0.6)
    read_on("2025-09-06")
    submit_on(site, "2025-09-06", **BO, sol_score=0.7)
    read_on("2025-09-07")
    assert "not read" not in benchfeed("board", "rms", "--at", "2025-09-06 11:00").stdout
    assert "Bo had submitted a better score" in benchfeed("board", "rms", "--at", "2025-09-06 13:00").stdout


def test_charts_dot_what_was_not_read_and_end_in_time(benchfeed, long_unread):
    address = serve(benchfeed)
    for path, last in (("/boards/rms", "2025-11-24"), ("/boards/rms?at=2025-11-20", "2025-11-20"),
                       ("/boards/rms?at=2026-01-01", "2025-11-24"), ("/users/Ada", "2025-11-24"),
                       ("/boards/rms?user=Ada&at=2025-10-02", "2025-10-02")):
        page = fetch(address + path)
        assert set(labels(page, "end")) == {last} and "Not read in between" in page.text
        assert any("H100.00" in drawn for drawn in paths(page, "unread"))
    before = fetch(address + "/boards/rms?at=2025-08-25")
    assert labels(before, "end") == ["2025-08-25"] and "as polled" not in before.text
    assert "or earlier: the board had not been read since" in fetch(address + "/boards/rms?user=Bo").text


def test_stored_runs_give_the_lower_bound_before_the_first_poll(benchfeed, site, read_on):
    submit_on(site, "2025-08-01", **ADA, sol_score=0.6)
    submit_on(site, "2025-08-02", **BO, sol_score=0.65, evaluation_stack_version="v1.0")
    submit_on(site, "2025-08-03", **BO, sol_score=0.9, latency_ms=0.0001)
    submit_on(site, "2025-08-20", **ADA, sol_score=0.7)
    read_on("2025-09-06", ("kernels/1", "submissions?kernel_id=1&limit=50"))
    del site.rows[1][2]
    read_on("2025-09-07", ("leaderboard/kernel/1/B200",))
    assert "Ada had submitted a score of 0.6000 by then" in benchfeed("board", "rms", "--at", "2025-08-10").stdout
    assert [each["score"] for each in benchfeed("board", "rms", "--json").json["lower_bound"]] == [0.6, 0.7]


def test_a_distant_reference_is_named_and_does_not_flatten_the_scores(benchfeed, long_unread):
    page = fetch(serve(benchfeed) + "/boards/rms")
    heights = [float(attributes["cy"][:-1]) for tag, attributes in page.tags if tag == "circle"]
    assert max(heights) - min(heights) > 40 and "↑ SOL Bound 1.0000" in page.text
    assert re.findall(r'<text class="mark"[^>]*>([^<]*)', page.body) == ["Scoring Baseline"]


def test_lines_at_one_rank_lie_side_by_side(benchfeed, rows):
    page = fetch(serve(benchfeed) + "/users/Bo")
    shifts = [attributes["transform"] for tag, attributes in page.tags if tag == "g"]
    assert len(set(shifts)) == len(shifts) > 1 and "Not read" not in page.text


def test_the_stack_buttons_and_the_form_keep_the_date_and_the_user(benchfeed, site):
    set_up_contest(site)
    site.submit(1, **CHEN, evaluation_stack_version="v1.0")
    benchfeed("backfill")
    page = fetch(serve(benchfeed) + "/boards/rms?user=Ada&at=2099-01-01")
    (other,) = [parse_qs(urlsplit(link).query) for link in page.links if "stack=v1.0" in link]
    assert (other["user"], other["at"]) == (["Ada"], ["2099-01-01T00:00:00Z"])
    fields = {attributes["name"]: attributes.get("value") for tag, attributes in page.tags if tag == "input"}
    assert (fields["at"], fields["user"]) == ("2099-01-01", "Ada") and "stack" not in fields
    assert page.body.index('name="at"') < page.body.index("<table") < page.body.index('class="chart"')
    assert '<th class="words" scope="col">Until</th>' in page.body


def test_a_users_row_is_marked_on_every_page_and_a_link_reaches_it(benchfeed, site):
    site.rows[1].clear()
    for user in range(1, 111):
        site.submit(1, user_id=user, sol_score=0.9 - user / 1000)
    benchfeed("backfill")
    address = serve(benchfeed)
    for number, count in ((1, 51), (2, 50), (3, 11)):
        page = fetch(f"{address}/boards/rms?user=id:57&page={number}")
        (marked,) = re.findall(r'<tr id="marked">.*', page.body)
        standings = page.body.partition("</table>")[0]
        assert "Entrant 57<" in marked and len(re.findall(r">Entrant \d+</a></td>", standings)) == count
        (link,) = [link for link in page.links if link.endswith("#marked")]
        assert "page=2" in link
    text = benchfeed("board", "rms", "--user", "id:57", "--limit", "3").stdout
    assert line_with(text, "←").startswith("57 Entrant 57")
    assert benchfeed("board", "rms", "--user", "id:57", "--json").json["own_standing"]["rank"] == 57
    assert "Entrant 57 is not in these standings" in benchfeed("board", "gated", "--user", "id:57").stdout
