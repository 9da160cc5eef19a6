"""`local start` and `local stop`, and the user's own configuration."""
import fcntl
import os
import pwd
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psycopg2
import pytest
from private_postgres import program
from support.database import execute
from support.operating import BUILD, Mailbox, needs, open_folder, run, unit_settings
from support.program import BINARY, Benchfeed, Process, wait_until

NOBODY = pwd.getpwnam("nobody")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs a second user")


class User(Benchfeed):
    """Someone with a home, no configuration and no database. Under root that is nobody, unless `stays_root`."""

    def __init__(self, folder, site, home="home", stays_root=False):
        super().__init__("", site.url)
        self.home, self.binary, self.account = folder / home, folder / "benchfeed", {}
        self.home.mkdir(parents=True, mode=0o700)
        shutil.copy(BINARY, self.binary)
        if os.geteuid() == 0 and not stays_root:
            self.account = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []}
            os.chown(self.home, NOBODY.pw_uid, NOBODY.pw_gid)
        self.env = {name: value for name, value in self.env.items()
                    if not name.startswith(("XDG_", "BENCHFEED_CONFIG", "BENCHFEED_DATABASE"))}
        self.env.update(HOME=str(self.home), PATH=f"{Path(program('postgres')).parent}:{os.defpath}")
        self.config = self.home / ".config/benchfeed/benchfeed.conf"
        self.postgres = self.home / ".local/share/benchfeed/postgres"

    def start(self, *arguments, env=None, **options):
        process = Process([self.binary, *map(str, arguments)], env={**self.env, **(env or {})}, cwd=self.home,
                          **self.account, **options)
        self.processes.append(process)
        return process

    def write(self, path, content):
        run("sh", "-c", 'mkdir -p "${0%/*}" && cat >"$0"', path, input=content, **self.account)

    def server_pid(self):
        return int((self.postgres / "data/postmaster.pid").read_text().split()[0])

    def close(self):
        super().close()
        for data in self.home.rglob("postgres/data"):
            self("local", "stop", "--dir", data.parents[1], "--config", os.devnull)


@pytest.fixture
def new_user(site):
    users = []
    with open_folder() as folder:
        def make(**options):
            users.append(User(folder, site, **options))
            return users[-1]
        yield make
        for user in users:
            user.close()


def socket_folder(url):
    return Path(parse_qs(urlsplit(url).query)["host"][0])


@pytest.mark.parametrize("home, stays_root", [
    ("my home's #1 100%", False), ("ada@corp,$x/" + "long " * 30, False), pytest.param("home", True, marks=as_root)])
def test_after_a_start_every_command_works(new_user, home, stays_root):
    user = new_user(home=home, stays_root=stays_root)
    assert "benchfeed local start" in user("status", env={"PGHOST": "/nonexistent"}, code=3).stderr
    assert "No PostgreSQL is running" in user("local", "stop").stdout and not list(user.home.iterdir())

    started = user("local", "start", "--json", umask=0).json
    assert (started["dir"], started["was_running"]) == (str(user.postgres.parent), False)
    user("status")
    assert user("backfill", env={"PGHOST": "/nonexistent", "PGPORT": "1", "PGUSER": "x"}).cycle["new"] == 9
    assert execute(started["url"], "SHOW listen_addresses") == [{"listen_addresses": ""}]
    assert {path.stat().st_mode & 0o077 for path in (socket_folder(started["url"]), user.postgres, user.config)} == {0}
    user("backup", "dumps")

    recorded, pid = user.config.read_bytes(), user.server_pid()
    assert user("local", "start", "--json").json == {**started, "was_running": True} and user.server_pid() == pid
    assert user("local", "stop", "--json").json["url"] == started["url"]
    assert "benchfeed local start" in user("status", code=3).stderr
    user("local", "start")
    assert user("backfill").cycle["unchanged"] == 9 and user.config.read_bytes() == recorded


def test_it_mends_what_an_interruption_or_a_reboot_leaves(new_user):
    user = new_user(home="long " * 30)
    for victim, step in (os.killpg, "new/base/1"), (os.kill, "new/global/pg_control"), (os.kill, "data/postmaster.pid"):
        start = user.start("local", "start", start_new_session=True)
        wait_until((user.postgres / step).exists, step)
        victim(start.popen.pid, signal.SIGKILL)
        start.wait(None)
    (url,) = {start.wait().json["url"] for start in [user.start("local", "start", "--json") for _ in range(3)]}
    user("backfill")

    shutil.rmtree(socket_folder(url))
    assert user("local", "start", "--json").json["url"] == url

    # The server dies, /tmp is emptied, another user takes the folder's name, and a process gets the server's id.
    os.kill(user.server_pid(), signal.SIGKILL)
    shutil.rmtree(socket_folder(url))
    socket_folder(url).mkdir(mode=0o755)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, **user.account) as bystander:
        pid_file = user.postgres / "data/postmaster.pid"
        pid_file.write_text(pid_file.read_text().replace(str(user.server_pid()), str(bystander.pid), 1))
        assert "No PostgreSQL is running" in user("local", "stop").stdout
        moved = user("local", "start", "--json").json["url"]
        assert bystander.poll() is None
    socket_folder(url).rmdir()
    assert moved != url and user.config.read_text() == f"database = {moved}\n"
    assert user("backfill").cycle["unchanged"] == 9


def test_the_users_file_keeps_all_that_it_said(new_user, db):
    user = new_user()
    own = "# mine\r\ndatabase =\r\n[source sol-execbench]\r\nretries = 2"
    user.write(user.home / "dotfiles/conf", "\ufeff" + own)
    user.write(user.config, "")
    user.config.unlink()
    user.config.symlink_to(user.home / "dotfiles/conf")
    user.config.chmod(0o640)
    url = user("local", "start", "--dir", "my data #2", "--json").json["url"]
    added = f'database = {url}\r\nlocal-dir = "{user.home}/my data #2"\r\n'
    assert user.config.read_bytes().decode() == added + own.replace("database =\r\n", "")
    assert user.config.is_symlink() and user.config.stat().st_mode & 0o777 == 0o640
    assert "Stopped" in user("local", "stop").stdout
    with pytest.raises(psycopg2.OperationalError):
        execute(url, "SELECT 1")
    assert user("local", "start", "--json").json["url"] == url and not user.postgres.exists()

    user.write(user.config, f"database = {db.url}\n")
    said = user("local", "start", "--dir", "my data #2").stdout
    assert f"still use the database that {user.config}:1 names" in said and url in said
    assert user.config.read_text() == f"database = {db.url}\n"

    elsewhere = {"XDG_CONFIG_HOME": str(user.home / "xdg"), "XDG_DATA_HOME": str(user.home / "xdg")}
    (user.home / "xdg").symlink_to(user.home / "dotfiles")
    (user.home / "dotfiles/benchfeed").symlink_to(user.home / "my data #2")
    assert user("local", "start", "--json", env=elsewhere).json["url"] == url
    assert (user.home / "xdg/benchfeed/benchfeed.conf").read_text() == f"database = {url}\n"


def test_what_stands_in_the_way_is_named(new_user):
    user = new_user()
    for arguments in ["restart"], ["start", "--name", 'a"b'], ["start", "--dir", ""]:
        user("local", *arguments, code=2)
    user.write(user.postgres / "data/PG_VERSION", "99\n")
    error = user("local", "start", code=3).stderr
    assert "needs PostgreSQL 99" in error and "postgres is version" in error

    # Beside the program, with nothing on the PATH.
    beside = user.binary.with_name("postgres")
    beside.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "postgres (PostgreSQL) 99.1" || echo No space left\n')
    beside.chmod(0o755)
    assert "No space left" in user("local", "start", env={"PATH": ""}, code=3).stderr

    # All that shows of a server on another machine with the same home.
    with open(user.postgres / "running") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "on another machine" in user("local", "start", code=3).stderr
    assert not user.config.exists()


@as_root
@needs("unshare")
def test_the_users_file_comes_before_the_systems_and_missing_programs_are_named(new_user):
    if subprocess.run(["unshare", "--mount", "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace, to stand in for /etc and /usr/lib/postgresql")
    user = new_user(stays_root=True)
    user.write(user.home / "etc/benchfeed/benchfeed.conf", "retries = 7\ndatabase = of-the-system\n")
    shutil.copy("/etc/passwd", user.home / "etc")

    def apart(*arguments, code=0):
        mounts = 'mount --bind "$HOME/etc" /etc; mount --bind "$HOME/etc" /usr/lib/postgresql; PATH= exec "$@"'
        return run("unshare", "--mount", "sh", "-c", mounts, "sh", user.binary, *arguments, env=user.env, code=code)

    assert "retries = 7" in apart("check", "--offline")
    assert "apt install postgresql" in apart("local", "start", code=3)
    user.write(user.config, "retries = 8\n")
    said = apart("check", "--offline")
    assert "retries = 8" in said and "of-the-system" not in said


def test_the_user_units_start_the_database_and_poll(new_user):
    user = new_user()
    prefix = user.binary.parent / "a prefix"
    run("cmake", "--install", BUILD, "--prefix", prefix, umask=0o022)
    database, daemon = (unit_settings(prefix / "lib/systemd/user" / name)
                        for name in ("benchfeed-local.service", "benchfeed.service"))
    user.binary = prefix / "bin/benchfeed"

    def start(line, **options):
        command = shlex.split(line)
        assert command[0] == str(user.binary)
        return user.start(*command[1:], **options)

    with Mailbox(prefix / "notify") as systemd:
        start(database["ExecStart"]).wait()
        polling = start(daemon["ExecStart"], env={"NOTIFY_SOCKET": systemd.path})
        assert polling.wait_for_log("cycle.done")[0]["new"] == 9 and systemd.values("READY")
        polling.stop()
    assert "Stopped" in start(database["ExecStop"]).wait().stdout
