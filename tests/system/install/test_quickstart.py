import re
import shlex
import shutil

import psycopg2
import pytest
from support.database import execute
from support.operating import not_sanitized, run
from support.program import BINARY, ROOT

pytestmark = not_sanitized
VIEWS = "manifests", "runs", "standings", "events", "rejects"


@pytest.fixture
def clone(tmp_path):
    """With spaces, too long for a socket, and closed to other users."""
    folder = tmp_path / ("a long name " * 10) / "bench feed"
    for part in "scripts", "sample", "tests/support":
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "quickstart", folder)
    folder.chmod(0o700)
    yield folder
    run(folder / "quickstart", "--stop")


def counts(url):
    return execute(url, "SELECT " + ", ".join(f"(SELECT count(*) FROM {view}) AS {view}" for view in VIEWS))[0]


def follow(page, benchfeed, clone, url):
    """Runs each command that the page shows with its output, in which … stands for anything."""
    examples = re.findall(r"```console\n\$ benchfeed (.*?)\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert examples
    for command, shown in examples:
        printed = benchfeed(*shlex.split(command), "--database", url, cwd=clone).stdout
        pattern = ".*?".join(re.escape(part.strip()) for part in shown.split("…"))
        assert re.match(pattern, printed, re.S), f"{page}: {command} prints\n{printed}"


def test_quickstart(clone, benchfeed, site):
    # The base URL on loopback keeps --live from the real site. The other settings must be ignored.
    env = {**benchfeed.env, "BENCHFEED_BINARY": str(BINARY), "PGPORT": "1", "PGOPTIONS": "-c nonsense=1"}

    def quickstart(*arguments):
        output = run(clone / "quickstart", *arguments, env=env, umask=0o077)
        return output, re.search(r"export BENCHFEED_DATABASE='(.*)'", output)[1]

    output, url = quickstart()
    first = counts(url)
    stored = execute(url, "SELECT source, count(*) FROM runs GROUP BY source")
    assert len(stored) == 2 and all(f"{row['source']}: {row['count']} new runs" in output for row in stored)
    assert first["runs"] > 100 and first["rejects"] == 0
    assert execute(url, "SELECT * FROM standings WHERE participant_id IS NULL AND NOT is_reference") == []
    assert "serve" in output.splitlines()[-1] and not site.requests
    assert execute(url, "SHOW listen_addresses") == [{"listen_addresses": ""}]
    leads = execute(url, "SELECT count(DISTINCT valid_from) FROM standings WHERE rank = 1 GROUP BY board")
    assert min(board["count"] for board in leads) >= 4
    suggestions = re.findall(f"^{re.escape(str(BINARY))} (.*)", output, re.MULTILINE)
    assert any(line.startswith("score ") for line in suggestions)
    assert all(benchfeed(*shlex.split(line), "--database", url, cwd=clone).stdout for line in suggestions)
    search = re.search(r"^benchfeed (find [^#]*)", (ROOT / "README.md").read_text(), re.MULTILINE)[1]
    assert benchfeed(*search.split(), "--json", "--database", url).json["benchmarks"]
    for page in "README.md", "docs/tutorial.md":
        follow(page, benchfeed, clone, url)

    live_output, live_url = quickstart("--live")
    assert live_output.index("terms") < live_output.index("9 new runs")
    assert counts(live_url)["runs"] == 9

    assert "Stopped" in run(clone / "quickstart", "--stop")
    with pytest.raises(psycopg2.OperationalError):
        counts(url)
    output, url_again = quickstart()
    assert ": 0 new runs" in output and url_again == url and counts(url) == first
