"""Through a real PgBouncer, which hands each transaction to any of its sessions."""
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest
from support.operating import wait_while_a_standby_looks
from support.program import wait_until
from support.receivers import Receiver

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = pytest.mark.skipif(not PGBOUNCER, reason="pgbouncer is not installed")
SETTINGS = ("search_path", "enable_seqscan", "plan_cache_mode", "jit", "default_transaction_read_only",
            "idle_in_transaction_session_timeout", "client_connection_check_interval")


@pytest.fixture
def pool(benchfeed, db, server):
    """Starts a pooler, points benchfeed at it, and returns its URL."""
    folder, started = Path(tempfile.mkdtemp(prefix="benchfeed-pool-", dir="/tmp")), []
    folder.chmod(0o777)

    def start(mode="transaction", size=2):
        (folder / "pool.ini").write_text(
            f"[databases]\n{db.name} = host={server.folder} user=postgres\n[pgbouncer]\nunix_socket_dir = {folder}\n"
            f"auth_type = any\npool_mode = {mode}\ndefault_pool_size = {size}\nserver_round_robin = 1\n")
        # It refuses to run as root.
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        started.append(subprocess.Popen([PGBOUNCER, "-q", folder / "pool.ini"], user=user))
        wait_until(lambda: is_listening(folder / ".s.PGSQL.6432"), "the pooler")
        url = benchfeed.env["BENCHFEED_DATABASE"] = f"postgresql:///{db.name}?host={folder}&port=6432&user=postgres"
        if mode == "transaction":
            open_sessions(url, size)
        return url

    yield start
    benchfeed.close()
    for process in started:
        process.kill()
        process.wait()
    shutil.rmtree(folder)


def is_listening(path):
    """The file is there a moment sooner."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


def open_sessions(url, count):
    clients = [psycopg2.connect(url) for _ in range(count)]
    for client in clients:
        client.cursor().execute("SELECT 1")
    for client in clients:
        client.rollback()
        client.close()


def session_state(url):
    with closing(psycopg2.connect(url)) as client, client.cursor() as cursor:
        cursor.execute("SELECT name, setting FROM pg_settings WHERE name IN %s"
                       " UNION SELECT name, statement FROM pg_prepared_statements", (SETTINGS,))
        return dict(cursor)


@pytest.mark.parametrize("mode", ["transaction", "session"])
def test_commands_give_what_they_give_directly(benchfeed, db, site, other_db, pool, mode):
    db.rows(f"ALTER DATABASE {db.name} SET timezone = 'Asia/Tokyo'")
    db.rows(f"ALTER DATABASE {db.name} SET default_transaction_isolation = 'serializable'")
    pool(mode)
    direct = {"BENCHFEED_DATABASE": other_db.url}
    for env in None, direct:
        assert benchfeed("backfill", "--dry-run", env=env).cycle["new"] == 9
        assert benchfeed("backfill", env=env).cycle["new"] == 9
        assert benchfeed("backfill", env=env).cycle["new"] == 0
        benchfeed("retract", "1001", "--reason", "a trial", env=env)
        for command in ["replay"], ["verify"], ["status"], ["boards"], ["events"], ["export", "runs"]:
            benchfeed(*command, env=env)
    assert db.snapshot() == other_db.snapshot() != []
    times = [benchfeed("show", "1002", "--json", env=env).json["observed_at"] for env in (None, direct)]
    assert times[0] == times[1]


def test_nothing_is_left_in_a_session_for_other_clients(benchfeed, db, pool):
    url = pool(size=1)
    for command in ["backfill"], ["backfill", "--dry-run"], ["boards"]:
        benchfeed(*command)
    assert session_state(url) == session_state(db.url) != {}


def test_a_lease_outlasts_the_pools_sessions_and_passes_on_when_it_runs_out(benchfeed, db, site, pool):
    pool()
    first = benchfeed.daemon(interval="1h")
    second = benchfeed.start("daemon", "--interval", "50ms")
    second.wait_for_log("lease.standby")
    assert db.column("SELECT lease_backend FROM source WHERE lease_owner IS NOT NULL") == [None]
    first.kill()
    row = site.submit(1)
    wait_while_a_standby_looks(db)
    assert not second.logs("lease.taken")
    db.rows("UPDATE source SET lease_until = lease_until - interval '3 hours'")
    second.wait_for_log("lease.taken")
    wait_until(lambda: db.run_of(row), "the new run")


def test_check_and_a_snapshot(benchfeed, db, other_db, pool, tmp_path):
    pool()
    assert "through a pooler" in benchfeed("check").stdout
    benchfeed("backfill", "--database", other_db.url)
    benchfeed("snapshot", tmp_path / "direct", "--database", other_db.url)
    benchfeed("import", tmp_path / "direct")
    assert benchfeed("snapshot", tmp_path / "pooled", "--json").json["runs"] == 9
    assert db.snapshot() == other_db.snapshot()


def test_statement_mode_is_refused_with_its_cause(benchfeed, pool):
    pool("statement")
    assert "statement pooling" in benchfeed("backfill", code=3).logs("command.failed")[0]["error"]


def test_a_hanging_target_keeps_no_session_from_the_polls(benchfeed, site, pool, tmp_path):
    pool(size=1)
    released = threading.Event()
    with Receiver() as receiver:
        receiver.intercept = lambda path, handler: not released.wait()
        (tmp_path / "conf").write_text(f"[notify team]\nurl = {receiver.url}\nkinds = run.new\n")
        daemon = benchfeed.daemon("--config", tmp_path / "conf")
        new = [site.submit(1)]
        wait_until(lambda: receiver.attempts)
        new.append(site.submit(2))
        daemon.wait_ticks(3)
        released.set()
        receiver.wait(2)
    assert [event["subject"] for event in receiver.events] == [f"submission/{row['id']}" for row in new]
    assert not daemon.logs("notify.failed")
