"""The two seconds are a promise of the interface, not a measure of speed."""
import signal
import socket
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg2
import pytest
from support.faults import mend
from support.operating import open_folder
from support.program import PATIENCE, wait_until

COMMANDS = [("daemon", signal.SIGTERM), ("daemon", signal.SIGINT), ("backfill", signal.SIGTERM),
            ("backfill", signal.SIGINT), ("replay", signal.SIGTERM), ("migrate", signal.SIGINT),
            ("status", signal.SIGTERM), ("export", signal.SIGINT), ("verify", signal.SIGTERM)]


@pytest.fixture(autouse=True)
def sigint_is_not_ignored():
    """A shell's `&` has it ignored, and the binary would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def waiting_for(db, table):
    return db.value("SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = %s::regclass "
                    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())", table)


def note_waits_for_a_core(process, waits):
    """By thread, in seconds, as the kernel counts them."""
    with suppress(OSError):  # a thread may end meanwhile
        for thread in Path(f"/proc/{process.popen.pid}/task").iterdir():
            waits[thread.name] = int((thread / "schedstat").read_text().split()[1]) / 1e9
    return sum(waits.values())


def interrupt(process, command, number):
    """The time in which a busy machine kept the process from running is not the process's own."""
    waits = {}
    before = note_waits_for_a_core(process, waits)
    process.popen.send_signal(number)
    deadline = time.monotonic() + 2

    def has_ended():
        now = time.monotonic()
        is_late = now > deadline + note_waits_for_a_core(process, waits) - before
        ended = process.popen.poll() is not None
        assert ended or not is_late, f"{command} still runs:\n{process.stderr}"
        return ended
    wait_until(has_ended)
    assert (process.wait(None).code == 0) == (command in ("daemon", "serve", "events")), process.stderr


@pytest.mark.parametrize("command, number", COMMANDS[:4])
def test_while_the_source_hangs(benchfeed, db, site, command, number):
    released = threading.Event()
    site.intercept = lambda path, handler: "kernel_id=2" in path and released.wait(PATIENCE)
    process = benchfeed.start(command)
    wait_until(lambda: site.asked("kernel_id=2"))
    interrupt(process, command, number)
    mend(site)
    released.set()
    benchfeed("verify")
    stored = db.count("runs")
    assert benchfeed("backfill").cycle["new"] == 9 - stored >= 3
    assert len(db.events("run.new")) == 9


@pytest.mark.parametrize("command, number", COMMANDS)
def test_while_the_database_accepts_and_says_nothing(benchfeed, command, number):
    with open_folder() as folder, socket.create_server(f"{folder}/.s.PGSQL.5432", family=socket.AF_UNIX) as silent:
        silent.settimeout(PATIENCE)
        process = benchfeed.start(command, "--database", f"host={folder} port=5432")
        with silent.accept()[0]:
            interrupt(process, command, number)


@pytest.mark.parametrize("command, number", [COMMANDS[0], COMMANDS[3]])
def test_in_the_middle_of_a_transaction_nothing_is_half_written(benchfeed, db, command, number):
    benchfeed("migrate")
    with closing(psycopg2.connect(db.url)) as blocker:
        # Events are written after the manifests and runs of the same reply.
        blocker.cursor().execute("LOCK benchfeed.event IN SHARE MODE")
        process = benchfeed.start(command)
        wait_until(lambda: waiting_for(db, "event"))
        interrupt(process, command, number)
    assert db.count("runs") == db.count("events") == 0
    assert benchfeed("backfill").cycle["new"] == 9


def test_readers_that_run_until_stopped_end_while_their_query_hangs(benchfeed, db):
    benchfeed("backfill")
    pages, follower = benchfeed.start("serve", "--listen", "0"), benchfeed.start("events", "--follow")
    address = "127.0.0.1", urlsplit(pages.address()).port
    with closing(psycopg2.connect(db.url)) as blocker, socket.create_connection(address) as visit:
        blocker.cursor().execute("LOCK benchfeed.source")
        visit.sendall(b"GET / HTTP/1.0\r\n\r\n")
        wait_until(lambda: waiting_for(db, "source") == 2)
        interrupt(pages, "serve", signal.SIGTERM)
        interrupt(follower, "events", signal.SIGTERM)
