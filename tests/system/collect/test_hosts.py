"""Several processes on one database, and a database on several servers."""
import signal
from datetime import timedelta

from private_postgres import Postgres
from support.database import execute
from support.operating import metrics, wait_while_a_standby_looks
from support.pages import fetch
from support.program import wait_until


def test_a_standby_is_healthy_and_silent_until_the_first_is_killed(benchfeed, db, site):
    first = benchfeed.daemon(interval="1h")
    site.requests.clear()
    second = benchfeed.start("daemon", "--interval", "50ms", "--listen", "0")
    second.wait_for_log("lease.standby")
    wait_while_a_standby_looks(db)
    assert not site.requests
    assert fetch(second.address() + "/healthz").body == "sol-execbench: standing by\n"
    assert metrics(second.address())["standby"] == 1

    first.kill()
    row = site.submit(1)
    second.wait_for_log("lease.taken")
    wait_until(lambda: db.run_of(row))
    assert db.count("runs") == len(db.events("run.new")) == 10


def test_a_frozen_daemon_is_replaced_within_three_intervals_and_stands_by_when_it_wakes(benchfeed, db, site):
    first = benchfeed.daemon(interval="400ms")
    began = db.value("SELECT lease_until FROM source")
    wait_until(lambda: db.value("SELECT lease_until > %s FROM source", began), "the lease to be renewed")
    first.wait_ticks(0)
    first.popen.send_signal(signal.SIGSTOP)
    try:
        assert db.value("SELECT lease_until - clock_timestamp() FROM source") < 3 * timedelta(milliseconds=400)
        benchfeed.daemon(interval="1h")
    finally:
        first.popen.send_signal(signal.SIGCONT)
    first.wait_for_log("lease.standby")
    site.requests.clear()
    wait_while_a_standby_looks(db)
    assert not site.requests


def test_a_backfill_beside_a_daemon(benchfeed, db, site, other_db):
    daemon = benchfeed.start("daemon", "--interval", "20ms")
    for _ in range(3):
        backfill = benchfeed.start("backfill")
        for kernel_id in [*site.kernels] * 3:
            site.submit(kernel_id)
        backfill.wait()
    wait_until(lambda: db.count("runs") == len(site.all_rows()))
    daemon.wait_ticks(2)
    daemon.stop()

    benchfeed("backfill", "--database", other_db.url)
    standings = "SELECT board, participant, rank, score FROM standings WHERE valid_to IS NULL ORDER BY 1, 2"
    assert db.snapshot() == other_db.snapshot() and len(db.events("run.new")) == len(site.all_rows())
    kernels = [row for row in other_db.rows(standings) if row["board"][0].isdigit()]
    assert kernels and [row for row in db.rows(standings) if row["board"][0].isdigit()] == kernels


def test_readers_work_on_a_replica_and_the_daemon_follows_its_promotion(benchfeed, site):
    with Postgres({"fsync": "off"}) as primary, Postgres(replica_of=primary) as replica:
        def runs_on_the_replica():
            return execute(replica.url("postgres"), "SELECT count(*) FROM runs")[0]["count"]
        both = f"host={replica.folder},{primary.folder} port=5432 user=postgres dbname=postgres"
        daemon = benchfeed.daemon("--database", both)
        on_replica = {"BENCHFEED_DATABASE": replica.url("postgres")}
        wait_until(lambda: benchfeed("show", "1009", env=on_replica, code=None).code == 0)
        for command in "status", "events", "boards", "export", "verify", "rejects":
            benchfeed(command, env=on_replica)
        pages = benchfeed.start("serve", "--listen", "0", env=on_replica)
        assert "001_rms_norm" in fetch(pages.address() + "/").body
        pages.stop()
        assert "read-only" in benchfeed("backfill", env=on_replica, code=3).stderr

        primary.stop("immediate")
        daemon.wait_for_log("db.lost")
        site.submit(2)
        replica.control("promote")
        daemon.wait_for_log("db.restored")
        wait_until(lambda: runs_on_the_replica() == 10)
        daemon.stop()
