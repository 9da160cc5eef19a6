"""The units as `cmake --install` lays them down, with a socket of the test's own in systemd's place."""
import os
import pwd
import shlex
import signal

import pytest
from support.operating import BUILD, UNITS, Mailbox, needs, open_folder, run, unit_settings
from support.pages import fetch
from support.program import Process, wait_until

SERVICES = sorted(path.name for path in UNITS.glob("*.service"))
assert "benchfeed.service" in SERVICES


@pytest.fixture(scope="module")
def prefix():
    with open_folder() as folder:
        run("cmake", "--install", BUILD, "--prefix", folder, umask=0o022)
        yield folder


@pytest.fixture
def systemd():
    with open_folder() as folder, Mailbox(folder / "notify") as mailbox:
        yield mailbox


@pytest.fixture
def start_unit(prefix, benchfeed, systemd):
    """Runs a unit's ExecStart line without privileges and away from the checkout."""
    def start(name, **variables):
        nobody = pwd.getpwnam("nobody")
        account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}
        unit = unit_settings(prefix / "lib/systemd/system" / name)
        command = shlex.split(unit["ExecStart"].replace("$ARGS", variables.get("ARGS", "")))
        own = dict(word.split("=") for word in unit.get("Environment", "").split())
        env = {**benchfeed.env, **own, "NOTIFY_SOCKET": systemd.path, "HOME": "/nonexistent", **variables}
        benchfeed.processes.append(Process(command, cwd="/", env=env, **account))
        return benchfeed.processes[-1]
    return start


def test_the_daemon_reports_each_stage(start_unit, systemd):
    daemon = start_unit("benchfeed.service")
    wait_until(lambda: "sol-execbench: polling every 1m00s, 9 new runs since the start" in systemd.values("STATUS"))
    daemon.popen.send_signal(signal.SIGHUP)
    wait_until(lambda: len(systemd.values("READY")) == 2)
    daemon.stop()
    wait_until(lambda: systemd.values("STOPPING"))
    stages = [key for message in systemd.messages for key in message if key != "STATUS"]
    assert stages == ["READY", "RELOADING", "READY", "STOPPING"]


def test_the_watchdog_is_fed_while_the_database_is_down(start_unit, systemd):
    daemon = start_unit("benchfeed.service", WATCHDOG_USEC="60000", BENCHFEED_DATABASE="host=/nonexistent")
    daemon.wait_for_log("db.lost")
    fed = len(systemd.values("WATCHDOG"))
    wait_until(lambda: len(systemd.values("WATCHDOG")) > fed + 3)
    assert "cannot connect to the database" in systemd.values("STATUS")[-1]
    daemon.stop()


@pytest.mark.parametrize("name", ["benchfeed.service", "benchfeed-serve.service"])
def test_a_wrong_configuration_is_not_restarted(start_unit, systemd, name):
    start_unit(name, BENCHFEED_INTERVAL="soon").wait(int(unit_settings(UNITS / name)["RestartPreventExitStatus"]))
    assert not systemd.values("READY")


def test_the_backfill_unit_stores_what_the_serve_unit_shows(start_unit, systemd):
    assert start_unit("benchfeed-backfill.service", ARGS="--until 2020-01-01").wait().cycle["new"] == 0
    assert start_unit("benchfeed-backfill.service").wait().cycle["new"] == 9
    pages = start_unit("benchfeed-serve.service", BENCHFEED_SERVE_LISTEN="0")
    wait_until(lambda: systemd.values("READY"))
    assert "001_rms_norm" in fetch(pages.address() + "/").body
    pages.stop()


@needs("systemd-analyze")
def test_systemd_finds_no_fault_and_a_tight_sandbox(prefix):
    units = prefix / "lib/systemd/system"
    assert run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", *units.iterdir()) == ""
    for name in SERVICES:
        assert "Overall" in run("systemd-analyze", "security", "--offline=true", "--threshold=12", units / name)


@needs("systemd-sysusers")
def test_sysusers_creates_the_users_of_the_units(prefix, tmp_path):
    (tmp_path / "etc").mkdir()
    plan = run("systemd-sysusers", "--dry-run", "--root", tmp_path, prefix / "lib/sysusers.d/benchfeed.conf")
    for settings in (unit_settings(UNITS / name) for name in SERVICES):
        assert f"Creating user '{settings['User']}'" in plan and f"Creating group '{settings['Group']}'" in plan
