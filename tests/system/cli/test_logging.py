import os
import re
import subprocess
from pathlib import Path

import pytest
from support.operating import Mailbox, needs, open_folder
from support.program import BINARY, ROOT

FORGERY = "x\nts=2026-01-01T00:00:00Z level=error event=forged\r\x1b[2J\x9b31m\u2028"


def run_under_journal(benchfeed, tmp_path, *wrapper):
    """A backfill whose standard error is the stream that systemd would name. Returns what is written there."""
    with open(tmp_path / "stream", "w+") as stream:
        identity = os.fstat(stream.fileno())
        subprocess.run([*wrapper, BINARY, "backfill", "--log-format", "text"], stdout=subprocess.DEVNULL, stderr=stream,
                       env={**benchfeed.env, "JOURNAL_STREAM": f"{identity.st_dev}:{identity.st_ino}"}, check=True)
        stream.seek(0)
        return stream.read()


@needs("unshare")
def test_the_journal_gets_priorities_and_fields(benchfeed, site, tmp_path):
    own_mounts = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*own_mounts, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace, to stand in for the journal's socket")
    row = site.submit(1, latency_ms=-1)
    with open_folder() as folder:
        (folder / "systemd" / "journal").mkdir(parents=True)
        with Mailbox(folder / "systemd" / "journal" / "socket") as journal:
            assert not run_under_journal(benchfeed, tmp_path, *own_mounts, "sh", "-c",
                                         'mount --bind "$0" /run && exec "$@"', folder)
    entries = {entry["EVENT"]: entry for entry in journal.messages}
    assert (entries["cycle.done"]["PRIORITY"], entries["cycle.done"]["NEW"]) == ("6", "9")
    rejected = entries["row.rejected"]
    assert (rejected["PRIORITY"], rejected["SOURCE"]) == ("4", "sol-execbench")
    assert rejected["EXTERNAL_ID"] == f"submission/{row['id']}" and "event=row.rejected" in rejected["MESSAGE"]


@pytest.mark.skipif(Path("/run/systemd/journal/socket").exists(), reason="would write to this machine's journal")
def test_without_the_journals_socket_lines_carry_their_priority(benchfeed, site, tmp_path):
    site.submit(1, latency_ms=-1)
    lines = run_under_journal(benchfeed, tmp_path).splitlines()
    assert {re.match(r"<(\d)>ts=\S+ level=(\w+)", line).groups() for line in lines} == {("6", "info"), ("4", "warn")}


def test_an_inherited_journal_variable_changes_nothing(benchfeed):
    assert benchfeed("backfill", env={"JOURNAL_STREAM": "1:1"}).cycle["new"] == 9


def test_a_repeating_error_is_logged_at_growing_gaps_and_once_on_recovery(benchfeed, site):
    daemon = benchfeed.daemon("--retries", "0", interval="5ms")
    start = len(site.requests)
    site.intercept = lambda path, handler: len(site.requests) <= start + 10 and handler.answer(500, b"")
    (recovery,) = daemon.wait_for_log("fetch.recovered")
    daemon.wait_ticks(2)
    cycles = [line["cycle"] for line in daemon.logs("fetch.failed")]
    assert [cycle - cycles[0] + 1 for cycle in cycles] == [1, 2, 4, 8]
    assert daemon.logs("fetch.recovered") == [recovery]


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_text_from_the_source_forges_no_line_and_sends_no_escape(benchfeed, site, log_format):
    site.kernels[1]["name"] = FORGERY
    site.submit(1, latency_ms=-1)
    site.submit(2, status=FORGERY)
    done = benchfeed("backfill", "--log-format", log_format, "--log-level", "debug", code=None)
    assert "forged" in done.stderr
    assert all(line.isprintable() for line in (done.stderr + done.stdout).split("\n"))
    assert not re.search(r"^ts=\S+ level=error event=forged", done.stderr, re.MULTILINE)


def test_the_manual_explains_every_event_and_no_other():
    manual = (ROOT / "docs/reference/log-events.md").read_text()
    cells = re.findall(r"(?m)^\| (`.*?`) \| (?:debug|info|warn|error) ", manual)
    explained = set(re.findall(r"`(.*?)`", "".join(cells)))
    code = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    code = re.sub(r'bf_json_at\(\w+, "[\w.]+"', "", code)  # a path in JSON looks like an event's name
    name = r'"([a-z]+\.[a-z_]+)"'
    logged = set(re.findall(name, "".join(re.findall(r"\b(?:BF_LOG|bf_log\w*)\([^;]*;", code))))
    # Some names reach the log through another function, and are known by their first word.
    families = {event.split(".")[0] for event in explained}
    stored = set(re.findall(r"`([a-z]+\.[a-z_]+)`", (ROOT / "docs/reference/events.md").read_text()))
    logged |= {event for event in re.findall(name, code) if event.split(".")[0] in families} - stored
    assert "cycle.done" in logged and logged == explained
