import codecs
import re
import signal
import socket

import pytest
from support.database import execute
from support.operating import Mailbox, listed, open_folder
from support.pages import fetch, serve
from support.program import ROOT, wait_until
from support.sol_site import SolSite

SECRET = "s3cr3t-w0rd"
# Should the file be misread, libpq's defaults lead nowhere.
DATABASE_FROM_THE_FILE = {"BENCHFEED_DATABASE": None, "PGHOST": "/nonexistent"}


@pytest.fixture
def file(tmp_path):
    return tmp_path / "benchfeed.conf"


@pytest.fixture
def other_site():
    with SolSite(kernels=1) as running:
        yield running


@pytest.mark.parametrize("save", [
    pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
    pytest.param(lambda text: codecs.BOM_UTF8 + text.encode(), id="byte order mark"),
    pytest.param(lambda text: text.encode("utf-16"), id="utf-16"),
    pytest.param(lambda text: re.sub(r" = (.*)", r' = "\1" # quoted', text).encode(), id="quotes"),
    pytest.param(lambda text: re.sub(r"(?m)^[^=\n]*", lambda key: key[0].upper(), text).encode(), id="upper case"),
    pytest.param(lambda text: text.replace(" = ", "\xa0=\xa0").encode(), id="no-break spaces"),
    pytest.param(lambda text: text.rstrip().encode(), id="no last newline"),
    pytest.param(lambda text: text.replace("?", "?" + "application_name=x&" * 5000).encode(), id="long value"),
])
def test_a_file_reads_the_same_however_it_is_saved(benchfeed, db, site, file, save):
    file.write_bytes(save(f"database = {db.url}\n\n[source sol-execbench]\nmax-reply-size = 77\n"))
    done = benchfeed("backfill", "--config", file, env=DATABASE_FROM_THE_FILE, code=1)
    assert "limit of 77 bytes" in done.logs("fetch.failed")[0]["error"]
    assert db.count("runs") == 0


@pytest.mark.parametrize("text, line, cause", [
    ("# comment\n\nintervall = 5s\n", 3, "unknown key 'intervall'"),
    ("rate = 1\r\ninterval = 5\r\n", 2, "bad value '5' for interval"),
    ("[source sol-execbench]\nretries = -1\n", 2, "bad value '-1' for retries"),
    ("[source nowhere]\n", 1, "unknown source 'nowhere'"),
    ("\n[daemon]\n", 2, "unknown section"),
    ("[source sol-execbench]\nlisten = 9464\n", 2, "before the first section"),
    ("timeout 30s\n", 1, "expected key = value"),
    ('ca-file = "/etc/ca.pem\n', 1, "quote is not closed"),
])
def test_a_mistake_is_named_with_its_file_and_line(benchfeed, site, file, text, line, cause):
    file.write_bytes(text.encode())
    error = benchfeed("daemon", "--config", file, code=2).logs("command.failed")[0]["error"]
    assert error.startswith(f"{file}:{line}: ") and cause in error
    assert not site.requests


def test_a_missing_file_and_a_bad_variable_are_named(benchfeed, file):
    assert str(file) in benchfeed("migrate", "--config", file, code=2).stderr
    assert "BENCHFEED_TIMEOUT" in benchfeed("migrate", env={"BENCHFEED_TIMEOUT": "soon"}, code=2).stderr


def test_flags_override_the_environment_which_overrides_a_section_and_then_the_file(benchfeed, file):
    def limit(*flags, **variables):
        done = benchfeed("backfill", "--config", file, *flags, env=variables, code=1)
        return re.search(r"limit of (\d+) bytes", done.stderr)[1]
    file.write_text("max-reply-size = 10\n")
    assert limit() == "10"
    file.write_text("max-reply-size = 10\n[source sol-execbench]\nmax-reply-size = 20\n")
    assert limit() == "20"
    assert limit(BENCHFEED_MAX_REPLY_SIZE="30") == "30"
    assert limit("--max-reply-size", "40", BENCHFEED_MAX_REPLY_SIZE="30") == "40"


def test_the_sample_shows_every_setting_with_its_default(benchfeed, file):
    sample = (ROOT / "deploy" / "benchfeed.conf").read_text()
    shown = dict(reversed(re.findall(r"^#([a-z-]+) = (.*)", sample, re.MULTILINE)))
    help_text = benchfeed("daemon", "--help").stdout
    keys = {option[2:] for option in listed(help_text, "Options") + listed(help_text, "Common options")}
    assert {"interval", "database"} <= keys - {"config", "json", "source"} <= set(shown)
    defaults = dict(re.findall(r"--([a-z-]+) (?:(?!--).)*?\(default: (\w+)\)", " ".join(help_text.split())))
    assert "interval" in defaults and {key: shown[key] for key in defaults} == defaults
    file.write_text(re.sub(r"(?m)^#(?=\S)", "", sample))
    benchfeed("migrate", "--config", file, "--password-file", "")


@pytest.mark.parametrize("url, code", [
    (f"postgresql://me:{SECRET}@/benchfeed?host=/nonexistent", 3),
    (f"host=/nonexistent password={SECRET}", 3),
    (f"postgresql://me:a@{SECRET}@LOOPBACK/benchfeed", 2),
    (f"postgresql://me:{SECRET}/x@LOOPBACK/benchfeed", 2),
    (f"postgresql://me:{SECRET}%zz@LOOPBACK/benchfeed", 2),
    (f"postgresq://me:{SECRET}@LOOPBACK/benchfeed", 2),
    (f"host=/nonexistent password=two {SECRET}", 2),
])
def test_no_error_repeats_the_password(benchfeed, site, file, url, code):
    url = url.replace("LOOPBACK", f"127.0.0.1:{site.server.server_port}")
    file.write_text(f"database = {url}\n")
    for given in ("--database", url), ("--config", file):
        done = benchfeed("migrate", *given, "--log-level", "debug", env=DATABASE_FROM_THE_FILE, code=code)
        assert done.logs("command.failed") and SECRET not in done.stderr + done.stdout


def test_no_password_reaches_logs_metrics_or_status(benchfeed, db, site):
    site.intercept = lambda path, handler: "kernel_id=2" in path and handler.answer(500, b"")
    env = {"BENCHFEED_DATABASE": f"{db.url}&password={SECRET}",
           "BENCHFEED_BASE_URL": site.url.replace("//", f"//me:{SECRET}@")}
    daemon = benchfeed.daemon("--listen", "0", "--retries", "0", "--log-level", "debug", env=env)
    pages = [fetch(daemon.address() + path, None).body for path in ("/metrics", "/healthz")]
    assert ["sol-execbench" in page for page in pages] == [True, True]
    status = benchfeed("status", "--json", env=env).stdout
    assert "HTTP 500" in status and daemon.logs("fetch.failed")
    assert not [text for text in (*pages, status, daemon.stop().stderr) if SECRET in text]


@pytest.fixture
def login(benchfeed, db, server):
    """The URL of a role that needs the password."""
    role = f"{db.name}_owner"
    execute(db.url, f"CREATE ROLE {role} LOGIN PASSWORD '{SECRET}'; GRANT CREATE ON DATABASE {db.name} TO {role}")
    db.ask_for_password(role)
    url = server.url(db.name, role)
    wait_until(lambda: benchfeed("migrate", "--database", url, code=None).code == 3, "the server to ask for it")
    return url


@pytest.mark.parametrize("credential, password_file, code", [
    (SECRET, None, 0), (SECRET, "unreadable", 0), ("wrong", SECRET, 0), (SECRET, "wrong", 3), ("", "unreadable", 2)])
@pytest.mark.empty_database
def test_a_credential_stands_in_for_a_password_file_that_cannot_be_read(benchfeed, login, tmp_path, credential,
                                                                        password_file, code):
    (tmp_path / "database-password").write_text(f"{credential}\n")
    for name in SECRET, "wrong":
        (tmp_path / name).write_text(name)
    benchfeed("migrate", "--database", login, code=code, cwd=tmp_path,
              env={"CREDENTIALS_DIRECTORY": str(tmp_path), "BENCHFEED_PASSWORD_FILE": password_file})


@pytest.mark.parametrize("token_file, sent", [("unreadable", "of-the-unit"), ("readable", "of-the-file")])
def test_a_credential_stands_in_for_a_token_file_too(benchfeed, site, tmp_path, token_file, sent):
    (tmp_path / "token-sol-execbench").write_text("of-the-unit\n")
    (tmp_path / "readable").write_text("of-the-file\n")
    seen = set()
    site.intercept = lambda path, handler: seen.add(handler.headers["Authorization"])
    benchfeed("backfill", "--token-file", tmp_path / token_file, env={"CREDENTIALS_DIRECTORY": str(tmp_path)})
    assert seen == {f"Bearer {sent}"}


@pytest.mark.empty_database
def test_the_pages_have_a_login_of_their_own(benchfeed, db, login, file, tmp_path):
    def expect(status, *flags):
        fetch(serve(benchfeed, "--config", file, *flags) + "/", status)
    (tmp_path / "secret").write_text(SECRET)
    benchfeed("migrate", "--database", login, "--password-file", tmp_path / "secret")
    benchfeed.env["BENCHFEED_DATABASE"] = "host=/nonexistent"
    file.write_text(f"password-file = {tmp_path}/secret\nserve-database = {login}\n")
    expect(503)
    expect(200, "--database", db.url)
    file.write_text(f"serve-database = {login}\nserve-password-file = {tmp_path}/secret\n")
    expect(200)
    benchfeed("status", "--config", file, code=3)


def reload(daemon, file, text, outcome="config.reloaded"):
    count = len(daemon.logs(outcome))
    file.write_text(text)
    daemon.popen.send_signal(signal.SIGHUP)
    return daemon.wait_for_log(outcome, count + 1)[-1]


def test_sighup_takes_a_new_config_and_keeps_the_old_one_if_it_is_wrong(benchfeed, site, other_site, file):
    def settings(url):
        return f"log-level = info\nretries = 0\nbase-url = {url}\n"
    file.write_text(settings(site.url))
    # Should the file be misread, the rate of 0 refuses the real site.
    daemon = benchfeed.daemon("--config", file, "--rate", "0", env={"BENCHFEED_BASE_URL": None})

    refusal = reload(daemon, file, settings(other_site.url) + "sweep = often\n", "config.rejected")
    assert f"{file}:4" in refusal["error"]
    daemon.wait_ticks(2)
    assert not other_site.requests

    reload(daemon, file, settings(other_site.url))
    daemon.wait_ticks(1)
    asked = len(site.requests)
    daemon.wait_ticks(2)
    assert other_site.requests and len(site.requests) == asked
    daemon.stop()


@pytest.mark.parametrize("key", ["ca-file", "token-file", "password-file"])
def test_a_file_that_cannot_be_read_fails_a_reload_a_check_and_a_start_alike(benchfeed, file, key):
    file.write_text("")
    daemon, absent = benchfeed.daemon("--config", file), file.with_name("absent")
    assert str(absent) in reload(daemon, file, f"{key} = {absent}\n", "config.rejected")["error"]
    assert str(absent) in benchfeed("check", "--offline", "--config", file, code=2).stdout
    assert str(absent) in benchfeed("daemon", "--config", file, code=2).stderr


def test_a_reload_answers_and_a_rejected_one_shows_until_it_is_mended(benchfeed, file):
    def successful():
        return re.search(r"\nbenchfeed_config_last_reload_successful (.)", fetch(daemon.address() + "/metrics").body)[1]
    file.write_text("")
    with open_folder() as folder, Mailbox(folder / "notify") as systemd:
        daemon = benchfeed.daemon("--config", file, "--listen", "0", env={"NOTIFY_SOCKET": systemd.path})
        assert successful() == "1"
        file.write_text("intervall = 5s\n")
        refusal = benchfeed("reload", daemon.popen.pid, "--config", file, code=2)
        assert "keeps its old configuration" in refusal.stderr and successful() == "0"
        rejected = re.compile(f"rejected.*{file}:1: unknown key 'intervall' . sol-execbench")
        wait_until(lambda: any(map(rejected.search, systemd.values("STATUS"))))
        daemon.wait_ticks(2)
        assert rejected.search(systemd.values("STATUS")[-1])
        file.write_text("sweep = 5h\n")
        benchfeed("reload", daemon.popen.pid)
        assert successful() == "1" and daemon.wait_for_log("config.reloaded")
        wait_until(lambda: systemd.values("STATUS")[-1].startswith("sol-execbench"))
    assert "cannot signal" in benchfeed("reload", daemon.stop().popen.pid, code=1).stderr
    assert "not a process id" in benchfeed("reload", "0", code=2).stderr


@pytest.mark.parametrize("by_reload", [False, True])
def test_the_daemon_polls_while_its_port_is_busy_and_then_listens(benchfeed, file, by_reload):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        file.write_text(f"listen = {0 if by_reload else port}\n")
        daemon = benchfeed.daemon("--config", file)
        if by_reload:
            reload(daemon, file, f"listen = {port}\n")
        assert "already in use" in daemon.wait_for_log("http.unavailable")[0]["error"]
        daemon.wait_ticks(2)
        assert "already in use" in benchfeed("serve", "--listen", port, code=1).stderr
    wait_until(lambda: daemon.address().endswith(f":{port}"))
    wait_until(lambda: fetch(daemon.address() + "/healthz", None).status == 200)


def test_sighup_moves_the_listener(benchfeed, file):
    file.write_text("listen = 0\n")
    daemon = benchfeed.daemon("--config", file, interval="1h")
    first = daemon.address()
    reload(daemon, file, "listen = 0\nretries = 1\n")
    fetch(first + "/healthz", 200)

    reload(daemon, file, "listen = 127.0.0.1:0\n")
    assert daemon.address() != first
    fetch(daemon.address() + "/healthz", 200)
    with pytest.raises(ConnectionError):
        fetch(first + "/healthz")


@pytest.mark.parametrize("text, arguments", [
    ("token-file = TOKEN\n[source sol-execbench]\n[source flashinfer-bench]", ["--source", "sol-execbench"]),
    ("token-file = TOKEN\n[source flashinfer-bench]", ["--source", "sol-execbench"]),
    ("token-file = TOKEN\nsource = flashinfer-bench", ["--source", "sol-execbench"]),
    ("token-file = TOKEN", ["--source", "sol-execbench,gpu-mode"]),
    ("[source sol-execbench]\n[source gpu-mode]", ["--token-file", "TOKEN"])])
def test_a_token_that_could_be_for_another_source_is_refused(benchfeed, site, tmp_path, text, arguments):
    (tmp_path / "TOKEN").write_text("secret")
    (tmp_path / "conf").write_text(text)
    assert "[source NAME]" in benchfeed("backfill", "--config", "conf", *arguments, cwd=tmp_path, code=2).stderr
    assert site.requests == []
