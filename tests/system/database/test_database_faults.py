"""A database that fails or is set up oddly, and writers that are killed or run side by side."""
import contextlib
import itertools
import json
import threading

import psycopg2
import pytest
from private_postgres import Postgres
from support import faults
from support.database import Database, execute
from support.database_proxy import DatabaseProxy
from support.faults import external_ids, live_ids
from support.program import wait_until
from support.sol_site import made_up_kernel


def history(db):
    """What must not depend on how the passes went."""
    events = sorted((event["kind"], event["subject"], json.dumps(event["detail"], sort_keys=True))
                    for event in db.events())
    return (db.snapshot(), events, db.column("SELECT digest FROM manifests ORDER BY 1"),
            db.rows("SELECT board, participant, rank, score, valid_to IS NULL AS current FROM standings "
                    "ORDER BY 1, 2, 3, 4, 5"))


def change_the_site(site):
    site.rows[1][0]["is_disqualified"] = True
    site.rows[2][0]["latency_ms"] /= 2
    for kernel_id in site.kernels:
        site.submit(kernel_id, user_id=7, latency_ms=0.02)


@contextlib.contextmanager
def refusing(db, table, state, condition="true"):
    """Makes the server raise an SQLSTATE when a row is added to a private table."""
    db.rows(f"""CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
                AS $$ BEGIN RAISE 'played fault' USING ERRCODE = '{state}'; END $$;
                CREATE TRIGGER refuse BEFORE INSERT ON {table} FOR EACH ROW WHEN ({condition})
                EXECUTE FUNCTION refuse()""")
    yield
    db.rows("DROP FUNCTION refuse CASCADE")


def sessions(db):
    return db.value("SELECT count(*) FROM pg_stat_activity WHERE datname = %s AND application_name = 'benchfeed'",
                    db.name)


def kill_at_message(benchfeed, proxy, number):
    """Runs a backfill, and kills it when it sends that message to the database. False if it ends first."""
    sent, started = itertools.count(1), threading.Event()

    def lets_through(data, from_database):
        if not from_database and next(sent) == number and started.wait():
            process.popen.kill()
        return True
    proxy.lets_through = lets_through
    process = benchfeed.start("backfill", "--database", proxy.url)
    started.set()
    return process.wait(None).code != 0


def test_kill_9_at_any_moment(benchfeed, db, site, other_db):
    """Each pass gets further than the one before, and so starts from what a killed one has left."""
    faults.grow(site, 12, rows=3)
    with DatabaseProxy(db) as proxy:
        for _ in range(2):
            benchfeed("backfill", "--database", other_db.url)
            kills = sum(1 for _ in itertools.takewhile(
                lambda number: kill_at_message(benchfeed, proxy, number), itertools.count(3, 7)))
            assert kills > 5 and history(db) == history(other_db)
            change_the_site(site)
    benchfeed("verify")


def test_a_commit_whose_answer_is_lost_counts_once(benchfeed, db, site, other_db):
    benchfeed("migrate")
    with DatabaseProxy(db) as proxy:
        proxy.lets_through = lambda data, from_database: not (from_database and b"COMMIT" in data) or next(commits) % 2
        for step in (lambda: change_the_site(site), lambda: site.rows[3].pop(0), lambda: None):
            commits = itertools.count()
            benchfeed("backfill", "--database", other_db.url)
            assert benchfeed("backfill", "--database", proxy.url).logs("db.restored")
            assert history(db) == history(other_db)
            step()


def test_two_backfills_at_once(benchfeed, db, site, other_db):
    faults.grow(site, 70, rows=6)
    for _ in range(2):
        alone = benchfeed("backfill", "--database", other_db.url)
        together = [process.wait() for process in [benchfeed.start("backfill") for _ in range(2)]]
        assert history(db) == history(other_db)
        assert sum(process.cycle["new"] for process in together) == alone.cycle["new"]
        assert not any(process.logs("db.lost") for process in together)
        change_the_site(site)


def check_daemon_rides_out(outage, benchfeed, db, site, *arguments):
    daemon = benchfeed.daemon(*arguments)
    with outage:
        site.submit(1)
        daemon.wait_for_log("db.lost")
        site.submit(2)
        assert not daemon.logs("db.restored")
    daemon.wait_for_log("db.restored")
    wait_until(lambda: live_ids(db) == external_ids(site.all_rows()))
    assert len(db.events("run.new")) == len(site.all_rows())
    daemon.stop()


@pytest.mark.parametrize("mode", ["fast", "immediate"])
def test_the_daemon_rides_out_a_restart(benchfeed, site, mode):
    @contextlib.contextmanager
    def stopped():
        own.stop(mode)
        yield
        own.start()

    with Postgres({"fsync": "off", "shared_buffers": "8MB"}) as own:
        db = Database(own, empty=True)
        check_daemon_rides_out(stopped(), benchfeed, db, site, "--database", db.url)


def test_the_daemon_rides_out_silence(benchfeed, db, site):
    @contextlib.contextmanager
    def silent():
        proxy.silent = True
        yield
        proxy.silent = False

    with DatabaseProxy(db) as proxy:
        check_daemon_rides_out(silent(), benchfeed, db, site, "--database", proxy.url, "--timeout", "5s")


@contextlib.contextmanager
def read_only(db):
    db.rows(f"ALTER DATABASE {db.name} SET default_transaction_read_only = on")
    db.rows("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s AND pid <> pg_backend_pid()",
            db.name)
    yield
    execute(db.server.url("postgres"), f"ALTER DATABASE {db.name} RESET ALL")


@pytest.mark.parametrize("outage", [read_only, lambda db: refusing(db, "run", "25006"),
                                    lambda db: refusing(db, "reply", "53100")],
                         ids=["read-only", "read-only within a session", "full disk"])
def test_the_daemon_rides_out_refused_writes(benchfeed, db, site, outage):
    check_daemon_rides_out(outage(db), benchfeed, db, site)


def wait_for_another_try(db):
    log = db.server.folder / "log"
    tries = log.read_bytes().count(b"played fault")
    wait_until(lambda: log.read_bytes().count(b"played fault") > tries)


def test_the_daemon_pauses_and_holds_on_to_a_row_that_has_since_left_the_site(benchfeed, db, site):
    daemon = benchfeed.daemon()
    with refusing(db, "run", "53100"):
        row = site.submit(1)
        daemon.wait_for_log("db.lost")
        site.rows[1].remove(row)
        wait_for_another_try(db)
        requests = len(site.requests)
        wait_for_another_try(db)
        wait_for_another_try(db)
        assert len(site.requests) == requests
    wait_until(lambda: db.run_of(row))


def test_a_backfill_rides_out_a_brief_outage(benchfeed, db, site):
    benchfeed("migrate")
    with refusing(db, "run", "53100"):
        backfill = benchfeed.start("backfill")
        backfill.wait_for_log("db.lost")
    assert backfill.wait().cycle["new"] == 9 and backfill.logs("db.restored")


def test_a_backfill_gives_up_on_a_long_outage(benchfeed, db, site):
    benchfeed("migrate")
    with refusing(db, "run", "53100"):
        assert "played fault" in benchfeed("backfill", code=3).stderr
    benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


def test_a_writer_that_gives_up_on_a_lock_leaves_no_session_behind(benchfeed, db):
    benchfeed("backfill")
    with contextlib.closing(psycopg2.connect(db.url)) as holder:
        holder.cursor().execute("LOCK benchfeed.source")
        backfill = benchfeed.start("backfill")
        wait_until(lambda: db.value("SELECT count(*) FROM pg_locks WHERE NOT granted AND database = "
                                    "(SELECT oid FROM pg_database WHERE datname = %s)", db.name))
        assert sessions(db)
        backfill.kill()
        wait_until(lambda: not sessions(db), patience=20)


def test_a_value_that_the_database_refuses_costs_one_reply(benchfeed, db, site):
    benchfeed("migrate")
    with refusing(db, "run", "22003", "NEW.benchmark = 'kernel/2'"):
        (failure,) = benchfeed("backfill", code=1).logs("store.failed")
        assert "kernel_id=2&" in failure["url"] and live_ids(db) == external_ids(site.rows[1] + site.rows[3])
    benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused(benchfeed, server, site, encoding):
    other = Database(server, f"ENCODING '{encoding}'")
    for command in ("backfill", "daemon", "migrate"):
        refusal = benchfeed(command, "--database", other.url, code=3).stderr
        assert encoding in refusal and "UTF-8" in refusal
    assert not site.requests
    other.drop()


def test_other_settings_give_the_same_digests(benchfeed, db, site, other_db):
    site.submit(1, username="名前 \\ é", user_id=7)
    for setting in ["DateStyle = 'SQL, DMY'", "TimeZone = 'Pacific/Chatham'", "IntervalStyle = 'sql_standard'",
                    "extra_float_digits = -3", "standard_conforming_strings = off", "bytea_output = 'escape'",
                    "default_transaction_isolation = 'serializable'", "search_path = 'nowhere'",
                    "transform_null_equals = on", "array_nulls = off"]:
        db.rows(f"ALTER DATABASE {db.name} SET {setting}")
    odd = {"TZ": "XYZ-12:45", "LC_ALL": "de_DE.UTF-8", "PGTZ": "Asia/Kolkata", "PGDATESTYLE": "German",
           "PGCLIENTENCODING": "LATIN1"}
    for _ in range(2):
        benchfeed("backfill", "--database", other_db.url)
        benchfeed("backfill", env=odd)
        change_the_site(site)
    benchfeed("verify", env=odd)
    db.rows(f"ALTER DATABASE {db.name} RESET ALL")
    assert history(db) == history(other_db)
    times = "SELECT observed_at, latency_ns, score FROM runs ORDER BY digest"
    assert db.rows(times) == other_db.rows(times)


def test_faults_in_batches_that_are_written_in_the_background(benchfeed, db, site):
    for kernel_id in range(4, 64):
        site.add_kernel(made_up_kernel(kernel_id), rows=49)
    benchfeed("migrate")
    db.rows("""CREATE SEQUENCE attempts;
               CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                 IF NEW.benchmark = 'kernel/9' THEN RAISE SQLSTATE '23514'; END IF;
                 IF nextval('attempts') = 1 THEN RAISE SQLSTATE '53100'; END IF;
                 RETURN NEW; END $$;
               CREATE TRIGGER fault BEFORE INSERT ON run FOR EACH ROW EXECUTE FUNCTION fault()""")
    done = benchfeed("backfill", code=1)
    assert [len(done.logs(event)) for event in ("db.lost", "db.restored", "store.failed")] == [1, 1, 1]
    assert done.cycle["new"] == db.count("runs") == len(site.all_rows()) - 49
    db.rows("DROP TRIGGER fault ON run")
    assert benchfeed("backfill").cycle["new"] == 49
