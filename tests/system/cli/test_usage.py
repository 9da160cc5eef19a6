import re

import pytest


def test_every_command_has_help_with_examples(benchfeed):
    overview = benchfeed("--help").stdout
    commands = re.findall(r"^  ([a-z]+) ", overview[overview.index("Commands:"):overview.index("Sources:")], re.M)
    assert {"backfill", "daemon", "export", "verify"} <= set(commands) and len(set(commands)) == len(commands)
    for command in commands:
        assert re.search(rf"Examples:\n(.*\n)*  .*benchfeed {command}", benchfeed(command, "--help").stdout)
    assert re.fullmatch(r"benchfeed \d+\.\d+\.\d+\n", benchfeed("--version").stdout)


@pytest.mark.parametrize("arguments, cause", [
    ([], "Usage"), (["bakfill"], "unknown command 'bakfill'"), (["backfill", "--sinse=1d"], "unknown option --sinse"),
    (["backfill", "--since"], "needs a value"), (["backfill", "--since", "05/07/2026"], "ambiguous"),
    (["backfill", "--since", "2026-02-30"], "not a time"), (["backfill", "--since=1d", "--until=2d"], "later than"),
    (["backfill", "extra"], "too many arguments"), (["digest"], "too few arguments"),
    (["backfill", "--source", "nonesuch"], "unknown source"), (["export", "replies"], "cannot export")])
def test_bad_usage_names_its_cause(benchfeed, site, arguments, cause):
    assert cause in benchfeed(*arguments, code=2).stderr
    assert site.requests == []


@pytest.mark.parametrize("text, cause", [("{", "cut short"), ('{"kind": "X", "spec": {}}', "no apiVersion"),
                                         ('{"spec": 1, "spec": 2}', "each key once"), ('{"spec": NaN}', "finite")])
def test_digest_refuses_what_is_no_manifest(benchfeed, tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    assert cause in benchfeed("digest", tmp_path / "bad.json", code=1).stderr


def test_a_list_that_names_nothing_is_refused(benchfeed, site, tmp_path):
    for command in "backfill", "boards", "status", "export":
        for names in ",", " , ", "", " ":
            assert "source" in benchfeed(command, "--source", names, code=2).stderr
    assert "BENCHFEED_SOURCE" in benchfeed("backfill", env={"BENCHFEED_SOURCE": ","}, code=2).stderr
    (tmp_path / "conf").write_text("source = ,\n")
    assert "conf:1" in benchfeed("backfill", "--config", tmp_path / "conf", code=2).stderr
    (tmp_path / "conf").write_text(f"[notify chat]\nurl = {site.url}\nkinds = ,\n")
    assert "names nothing" in benchfeed("notify", "--config", tmp_path / "conf", code=2).stderr
    for arguments in (["events", "--kind", ","], ["events", "--benchmark", ""], ["export", "--user", " "],
                      ["boards", "--gpu", ""], ["boards", "--collection", ""], ["boards", "--stack", ""]):
        assert arguments[1] in benchfeed(*arguments, code=2).stderr
    assert site.requests == []
