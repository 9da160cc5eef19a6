"""The package under a real systemd. Each test sets up what it needs, so any can run alone in a kept guest."""
import pytest
from guest import FILES

CONFIG = "/etc/benchfeed/benchfeed.conf"
SETTINGS = "base-url = http://127.0.0.1:8000/api\nrate = 0\ninterval = 5s\nlisten = 9464\n"
NEW, RELEASED = f"{FILES}/new.deb", f"{FILES}/3771b9d.deb"
LASTING = "benchfeed.service benchfeed-serve.service benchfeed-backfill.timer benchfeed-backup.timer"
DUMPS = "/var/lib/benchfeed/backups"
PSQL = "runuser -u postgres -- /usr/lib/postgresql/*/bin/psql -d benchfeed -XAtc"
RULES = "/etc/postgresql/*/main/pg_hba.conf"


def unit(guest, name, key):
    return guest(f"systemctl show --value --property {key} {name}")


def drop_in(guest, name, text):
    guest.write(f"/etc/systemd/system/{name}.d/test.conf", text)
    guest("systemctl daemon-reload")


def sql(guest, query):
    return guest(f'{PSQL} "{query}"')


def submit(guest):
    """Returns the new submission's id."""
    return 1009 + int(guest("echo >>/var/lib/submitted; wc -l </var/lib/submitted"))


def assert_polls(guest):
    guest.wait(f"{PSQL} 'SELECT external_id FROM benchfeed.runs' | grep -w {submit(guest)}")


def page(guest, path="/"):
    return guest(f"curl --silent --show-error --fail 127.0.0.1:8080{path}")


def fire_timer(guest, name):
    """Makes the timer find that it has missed its time, and returns its service's result."""
    drop_in(guest, f"{name}.timer", "[Timer]\nRandomizedDelaySec=0")
    started = unit(guest, name, "InvocationID")
    guest(f"systemctl stop {name}.timer; touch -d '2 days ago' /var/lib/systemd/timers/stamp-{name}.timer;"
          f"systemctl enable --now {name}.timer")
    guest.wait(f'[ "$(systemctl show --value -p InvocationID {name})" != "{started}" ]')
    guest.wait("! systemctl list-jobs | grep benchfeed")
    return unit(guest, name, "Result")


def restore(guest, dump):
    """As docs/how-to/service.md has it."""
    guest(f"""systemctl stop benchfeed
              sudo pg_restore --no-owner --no-acl --file /root/restore.sql {dump}
              sudo psql -q -1 -v ON_ERROR_STOP=1 -c 'DROP SCHEMA IF EXISTS benchfeed CASCADE' -f /root/restore.sql \\
                benchfeed
              sudo benchfeed migrate; sudo benchfeed verify
              systemctl start benchfeed""")


def add_target(guest, name):
    guest.write("/etc/benchfeed/team-url", "http://127.0.0.1:8000/hook", 0o600)
    guest(f"printf '[notify team]\\nurl-file = /etc/benchfeed/team-url\\n' >>{CONFIG}; : >/var/lib/posted")
    drop_in(guest, name, "[Service]\nLoadCredential=notify-team:/etc/benchfeed/team-url")


@pytest.fixture
def idle(guest):
    """Nothing of benchfeed's runs, and nothing that a test has changed is left but the package and the data."""
    guest(f"""systemctl stop 'benchfeed*'; systemctl reset-failed
              rm -rf /etc/systemd/system/{{,*.wants/}}benchfeed* /etc/benchfeed/*-{{password,url}} /usr/sbin/policy-rc.d
              sed -i /benchfeed/d {RULES}; systemctl reload postgresql; systemctl daemon-reload""")


@pytest.fixture
def bare(guest, idle):
    guest("dpkg --purge benchfeed; runuser -u postgres -- dropdb --if-exists benchfeed")


@pytest.fixture
def installed(guest, idle):
    guest.write(CONFIG, SETTINGS)
    guest(f"""dpkg-deb --fsys-tarfile {NEW} | tar -d -C / ./usr >/dev/null 2>&1 && benchfeed migrate ||
              {FILES}/deploy/install {NEW}""")


@pytest.fixture
def daemon(guest, installed):
    """Its process id."""
    guest("systemctl enable --now benchfeed")
    return unit(guest, "benchfeed", "MainPID")


def test_first_poll(guest, bare):
    assert "Nothing polls yet" in guest(f"{FILES}/deploy/install {NEW}")
    assert guest(f"systemctl is-enabled {LASTING}", code=1).split() == ["disabled"] * 4
    guest.write(CONFIG, SETTINGS)
    guest("systemctl enable --now benchfeed benchfeed-serve")
    assert_polls(guest)
    guest("sudo benchfeed status --check; curl --silent --fail 127.0.0.1:9464/healthz")
    assert "sol-execbench: polling every 5" in unit(guest, "benchfeed", "StatusText")
    assert "cycle.done" in guest("journalctl -u benchfeed EVENT=cycle.done SOURCE=sol-execbench")
    guest("systemctl kill --signal HUP benchfeed-serve")
    assert "001_rms_norm" in page(guest)


def test_reload(guest, daemon):
    guest.write(CONFIG, SETTINGS + "intervall = 7s")
    guest("systemctl reload benchfeed", code=1)
    assert f"{CONFIG}:5: unknown key 'intervall'" in unit(guest, "benchfeed", "StatusText")
    assert "\nbenchfeed_config_last_reload_successful 0" in guest("curl --silent 127.0.0.1:9464/metrics")
    assert_polls(guest)

    guest.write(CONFIG, SETTINGS + "interval = 7s")
    guest("systemctl reload benchfeed")
    assert unit(guest, "benchfeed", "StatusText").startswith("sol-execbench: polling every 7")
    assert "\nbenchfeed_config_last_reload_successful 1" in guest("curl --silent 127.0.0.1:9464/metrics")
    assert unit(guest, "benchfeed", "MainPID") == daemon


def test_an_address_that_comes_up_late(guest, installed):
    guest.write(CONFIG, SETTINGS + "listen = 127.0.0.1:80")
    guest("systemctl start benchfeed", code=1)
    assert (unit(guest, "benchfeed", "ExecMainStatus"), unit(guest, "benchfeed", "ActiveState")) == ("2", "failed")
    guest.write(CONFIG, SETTINGS + "listen = 192.0.2.1:9464")
    guest("ip address flush lo scope global; systemctl start benchfeed")
    assert_polls(guest)
    assert "cannot listen on 192.0.2.1:9464" in unit(guest, "benchfeed", "StatusText")
    guest("ip address add 192.0.2.1 dev lo")
    guest.wait("curl --silent --fail 192.0.2.1:9464/healthz")


@pytest.mark.parametrize("signal, result", [("KILL", "signal"), ("STOP", "watchdog")])
def test_restart_after(guest, daemon, signal, result):
    invocation = unit(guest, "benchfeed", "InvocationID")
    guest(f"kill -{signal} {daemon}")
    guest.wait('[ "$(systemctl show --value -p NRestarts benchfeed)" = 1 ]')
    assert_polls(guest)
    assert f"Failed with result '{result}'" in guest(f"journalctl INVOCATION_ID={invocation}")
    guest("benchfeed verify")


def test_backfill_timer(guest, installed):
    add_target(guest, "benchfeed-notify.service")
    first = submit(guest)
    assert fire_timer(guest, "benchfeed-backfill") == "success"
    guest(f"benchfeed show {first}")

    second = submit(guest)
    drop_in(guest, "benchfeed-backfill.service", '[Service]\nEnvironment="ARGS=--until 2020-01-01"')
    guest("systemctl start benchfeed-backfill")
    guest(f"benchfeed show {second}", code=1)

    # One source cannot be reached, so the pass fails; what the other brought is still announced.
    guest(rf"""rm -r /etc/systemd/system/benchfeed-backfill.service.d
               printf '%s\n' '[source sol-execbench]' '[source flashinfer-bench]' 'retries = 0' \
                 'base-url = http://127.0.0.1:8000/nothing' >>{CONFIG}""")
    third = submit(guest)
    assert fire_timer(guest, "benchfeed-backfill") == "exit-code"
    assert str(third) in guest("cat /var/lib/posted")


def test_backup_timer(guest, daemon):
    assert_polls(guest)
    guest("benchfeed note 1001 'in the dump'")
    guest(f"rm -rf {DUMPS}; systemctl start benchfeed-backup; cd {DUMPS}; mv * benchfeed-20200101T030000Z.dump;"
          "cp -p * benchfeed-20200102T030000Z.dump")
    drop_in(guest, "benchfeed-backup.service", '[Service]\nEnvironment="ARGS=--keep 2"')
    assert fire_timer(guest, "benchfeed-backup") == "success"
    older, newest = guest(f"ls {DUMPS}").split()
    assert older == "benchfeed-20200102T030000Z.dump"
    guest(f"runuser -u benchfeed-serve -- ls {DUMPS}", code=2)

    guest("benchfeed note 1001 'written later'")
    restore(guest, f"{DUMPS}/{newest}")
    guest("systemctl start benchfeed-serve")
    assert_polls(guest)
    assert "in the dump" in (run := page(guest, "/runs/1001")) and "written later" not in run


def test_password_recipe(guest, installed):
    sql(guest, r"ALTER ROLE benchfeed PASSWORD 'wr1ter: #'; ALTER ROLE \"benchfeed-serve\" PASSWORD 'r3ader'")
    guest(f"sed -i '1i local benchfeed root,benchfeed,benchfeed-serve reject' {RULES}; systemctl reload postgresql")
    guest.write("/etc/benchfeed/database-password", "wr1ter: #", 0o600)
    guest.write("/etc/benchfeed/serve-password", "r3ader", 0o600)
    guest.write(CONFIG, SETTINGS + "database = postgresql://benchfeed@127.0.0.1/benchfeed\n"
                                   "password-file = /etc/benchfeed/database-password\n"
                                   "serve-database = postgresql://benchfeed-serve@127.0.0.1/benchfeed")
    submitted = submit(guest)
    guest(f"systemctl start benchfeed-backfill benchfeed-notify benchfeed-backup; sudo benchfeed show {submitted}")
    guest("systemctl start benchfeed benchfeed-serve; systemctl reload benchfeed")
    assert "benchfeed.service is active" in guest(f"{FILES}/deploy/install {NEW}")
    assert_polls(guest)
    assert "001_rms_norm" in page(guest)
    assert sql(guest, "SELECT DISTINCT usename FROM pg_stat_activity WHERE client_addr IS NOT NULL "
                      "ORDER BY 1").split() == ["benchfeed", "benchfeed-serve"]
    guest("runuser -u benchfeed-serve -- cat /run/credentials/benchfeed.service/database-password", code=1)
    guest("journalctl -u 'benchfeed*' | grep -e wr1ter -e r3ader", code=1)


def test_upgrade_from_the_release(guest, bare):
    guest(f"dpkg --install {RELEASED}; runuser -u postgres -- psql -q </usr/share/benchfeed/roles.sql")
    guest.write(CONFIG, SETTINGS)
    guest("systemctl enable --now benchfeed benchfeed-serve")
    assert_polls(guest)
    guest("benchfeed note 1001 'from the release'; pg_dump -Fc --schema benchfeed benchfeed >/root/release.dump")
    runs = "SELECT external_id, digest, state FROM benchfeed.runs ORDER BY 1"
    before, process = sql(guest, runs), unit(guest, "benchfeed", "MainPID")

    said = guest(f"{FILES}/deploy/install {NEW}")
    assert "benchfeed.service is active" in said and "Nothing polls" not in said and "Warning" not in said
    assert unit(guest, "benchfeed", "MainPID") not in (process, "0")
    assert sql(guest, runs) == before and "from the release" in page(guest, "/runs/1001")
    assert guest(f"cat {CONFIG}") == SETTINGS.strip()
    assert_polls(guest)
    guest("benchfeed verify; systemctl reload benchfeed")

    restore(guest, "/root/release.dump")
    assert "from the release" in guest("benchfeed show 1001")
    assert_polls(guest)


def test_an_upgrade_restarts_only_what_it_should(guest, installed):
    upgrade = f"dpkg --install --force-confold {NEW}"
    add_target(guest, "benchfeed.service")
    guest("systemctl enable --now benchfeed; systemctl enable benchfeed-serve")
    process = unit(guest, "benchfeed", "MainPID")

    guest(f"sed -i '1i intervall = 7s' {CONFIG}")
    said = guest(upgrade)
    assert "unknown key 'intervall'" in said and "nothing was restarted" in said
    guest(f"sed -i 1d {CONFIG}; chmod 600 {CONFIG}")
    said = guest(upgrade)
    assert "Permission denied" in said and "nothing was restarted" in said
    guest(f"chmod 644 {CONFIG}")
    guest.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101", 0o755)
    assert "policy-rc.d returned 101" in guest(upgrade)
    assert unit(guest, "benchfeed", "MainPID") == process

    guest(f"rm /usr/sbin/policy-rc.d; {upgrade}")
    assert unit(guest, "benchfeed", "MainPID") not in (process, "0")
    assert unit(guest, "benchfeed-serve", "ActiveState") == "inactive"


def test_remove_install_and_purge(guest, installed):
    guest(f"systemctl enable --now {LASTING}; systemctl start benchfeed-backup; dpkg --remove benchfeed")
    assert "active" not in guest(f"systemctl is-active {LASTING}", code=None).split()
    guest(f"dpkg --install --force-confold {NEW}")
    assert guest(f"systemctl is-active {LASTING}").split() == ["active"] * 4
    assert guest(f"systemctl is-enabled {LASTING}").split() == ["enabled"] * 4

    leftovers = "find /etc /var/lib/systemd -name '*benchfeed*'"
    assert "stamp-benchfeed-backfill.timer" in guest(leftovers)
    guest("dpkg --purge benchfeed")
    assert guest(leftovers) == "" and ".dump" in guest(f"ls {DUMPS}")


def test_reboot(guest, daemon):
    guest(f"systemctl enable --now {LASTING}")
    guest.reboot()
    assert guest(f"systemctl is-active {LASTING}").split() == ["active"] * 4
    assert_polls(guest)
    assert "001_rms_norm" in page(guest) and unit(guest, "benchfeed", "NRestarts") == "0"
    guest("benchfeed verify")


def test_user_units(guest, installed):
    """As docs/how-to/without-root.md has it, for someone who has already started the database by hand."""
    guest("id ada || useradd --create-home --home-dir '/home/ada l' ada; loginctl enable-linger ada")
    as_ada = "runuser -u ada -- env -C / XDG_RUNTIME_DIR=/run/user/$(id -u ada)"
    units = "benchfeed-local.service benchfeed.service"

    def assert_ada_polls():
        guest.wait(f"{as_ada} benchfeed show {submit(guest)}")
        assert guest(f"{as_ada} systemctl --user is-active {units}").split() == ["active"] * 2

    guest.wait(f"{as_ada} systemctl --user is-system-running")
    guest(f"""{as_ada} benchfeed local start
              printf '{SETTINGS.replace("9464", "9465")}' >>~ada/.config/benchfeed/benchfeed.conf
              {as_ada} benchfeed local stop
              {as_ada} systemctl --user enable --now {units}""")
    assert_ada_polls()
    guest(f"{as_ada} systemctl --user reload benchfeed")
    assert "cycle.done" in guest("journalctl _UID=$(id -u ada) EVENT=cycle.done SOURCE=sol-execbench")

    guest.reboot()
    assert_ada_polls()
    guest(f"{as_ada} benchfeed verify; {as_ada} systemctl --user disable --now {units}")
    assert "benchfeed local start" in guest(f"{as_ada} benchfeed status", code=3)
    guest("test -e ~ada/.local/share/benchfeed/postgres/data/postmaster.pid", code=1)
