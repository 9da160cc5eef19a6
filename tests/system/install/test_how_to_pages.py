"""Types the commands of the how-to pages on notifying, importing, merging and running without root."""
import json
import re
import subprocess

from support.catalog import catalog_lines, write_catalog
from support.flashinfer_site import FlashinferSite
from support.operating import open_folder
from support.pages import ADA, CHEN
from support.program import BINARY, ROOT
from support.receivers import Slack


def blocks(page, language="sh"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/how-to" / page).read_text(), re.S)


def shell(commands, benchfeed, folder, **changes):
    """A variable that is set to None is removed."""
    env = {**benchfeed.env, "PATH": f"{BINARY.parent}:{benchfeed.env['PATH']}", **changes}
    done = subprocess.run(["sh", "-ec", commands], cwd=folder, capture_output=True, text=True, timeout=120,
                          env={name: value for name, value in env.items() if value is not None})
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_notify(benchfeed, site, tmp_path):
    site.submit(1, **ADA, latency_ms=0.04, sol_score=0.98)
    benchfeed("backfill")
    site.submit(1, **CHEN, latency_ms=0.03, sol_score=0.99)
    with Slack() as chat:
        section = re.sub("https://.*", chat.url, blocks("notify.md", "ini")[0]).replace("Team Heron", ADA["username"])
        (tmp_path / "benchfeed.conf").write_text(section)
        shell(*blocks("notify.md"), benchfeed, tmp_path, BENCHFEED_CONFIG="benchfeed.conf")
        trial, *news = chat.lines
    assert "trial" in trial and news and all(ADA["username"] in line and CHEN["username"] in line for line in news)


def test_import(benchfeed, site, db, other_db, tmp_path):
    replies, dataset, catalog = blocks("import.md")
    (tmp_path / "saved").mkdir()
    for number, path in enumerate(("/api/kernels/1", "/api/submissions?kernel_id=1")):
        (tmp_path / f"saved/{number}.json").write_text(json.dumps({"data": site.data(path)}))
    with FlashinferSite() as hub:
        hub.check_out(tmp_path / "flashinfer-trace")
    shell("cd flashinfer-trace; git init; git -c user.name=a -c user.email=a@example.org commit --allow-empty -m a",
          benchfeed, tmp_path)
    benchfeed("backfill")
    write_catalog(tmp_path / "catalog-1.jsonl.zst", catalog_lines(benchfeed))

    shell(replies + dataset + catalog, benchfeed, tmp_path, BENCHFEED_DATABASE=other_db.url)
    assert other_db.column("SELECT DISTINCT source || ' ' || origin FROM runs ORDER BY 1") == [
        "flashinfer-bench import", "sol-execbench catalog", "sol-execbench import"]
    digests = "SELECT digest FROM runs WHERE source = 'sol-execbench' ORDER BY 1"
    assert other_db.column(digests) == db.column(digests)


def test_merge(benchfeed, db, other_db, tmp_path):
    benchfeed("backfill")
    here, there = blocks("merge.md")[0].splitlines()
    shell(here, benchfeed, tmp_path)
    shell(there, benchfeed, tmp_path, BENCHFEED_DATABASE=other_db.url)
    assert other_db.count("runs") == 9 and other_db.contents("standings") == db.contents("standings")


def test_without_root(benchfeed, site):
    with open_folder() as home:
        newcomer = {"HOME": str(home), **dict.fromkeys(
            ("BENCHFEED_DATABASE", "BENCHFEED_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME"))}
        try:
            output = shell(*blocks("without-root.md"), benchfeed, home, **newcomer)
        finally:
            shell("benchfeed local stop", benchfeed, home, **newcomer)
    assert "9 new runs" in output and site.kernels[1]["name"] in output
