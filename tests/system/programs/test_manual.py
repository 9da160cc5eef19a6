"""The manual's pages for competitors and programs: their examples run, and their tables are the program's."""
import json
import re
import subprocess
import sys

from support.pages import ADA, CHEN
from support.program import BINARY, ROOT

EXAMPLE_SERVER = "https://benchfeed.example.org"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/how-to" / page).read_text(), re.S)


def run(command, benchfeed, folder, **env):
    env = {**benchfeed.env, "PATH": f"{BINARY.parent}:{benchfeed.env['PATH']}", **env}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_commands_for_competitors_run(benchfeed, rows, traces):
    script = "".join(blocks("compete.md", "sh"))
    output = run(["sh", "-ec", script], benchfeed, traces.parent)
    assert "Score needed" in output and "Estimated score" in output and "Gain" in output


def test_the_examples_for_programs_run_without_a_database(benchfeed, site, rows, address, traces):
    def example(command):
        return run([*command[:-1], command[-1].replace(EXAMPLE_SERVER, address)], benchfeed, traces.parent,
                   BENCHFEED_DATABASE="host=/nonexistent")
    assert '"estimates"' in example(["sh", "-ec", "".join(blocks("programs.md", "sh"))])
    assert len((traces.parent / "runs.jsonl").read_text().splitlines()) == 4

    site.submit(1, **ADA, latency_ms=0.04, sol_score=0.85)
    benchfeed("backfill")
    site.submit(1, **CHEN, latency_ms=0.03, sol_score=0.9)
    benchfeed("backfill")
    loop, = blocks("programs.md", "python")
    output = example([sys.executable, "-c", loop])
    assert "001_rms_norm" in output and "would rank 4" in output and CHEN["username"] in output

    server = json.loads(blocks("programs.md", "json")[0].replace(EXAMPLE_SERVER, address))["mcpServers"]["benchfeed"]
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "boards"}})
    assert "001_rms_norm" in example(["sh", "-c", f"echo '{message}' | {server['command']} {' '.join(server['args'])}"])


def test_the_reference_tables_are_up_to_date(benchfeed):
    run([sys.executable, ROOT / "scripts/write-reference", "--check", BINARY], benchfeed, ROOT)
