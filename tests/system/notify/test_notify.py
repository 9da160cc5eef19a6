"""Notifications: what is told, to whom, and that it arrives."""
import base64
import re
import signal
import threading
import time
from contextlib import ExitStack
from datetime import datetime, timezone

import pytest
from support import gpu_mode_site
from support.database_proxy import DatabaseProxy
from support.operating import Mailbox, open_folder
from support.pages import ADA, BO, CHEN, fetch, line_with, set_up_contest
from support.program import wait_until
from support.receivers import TOKEN, Discord, Receiver, Slack
from support.sol_site import made_up_kernel
from support.tables import Lab, night

BOARD = "001_rms_norm (B200, v1.1)"
DANA = {"user_id": 4, "username": "Dana"}


@pytest.fixture
def config(benchfeed, tmp_path):
    path = tmp_path / "benchfeed.conf"
    path.write_text("")
    benchfeed.env["BENCHFEED_CONFIG"] = str(path)
    return path


@pytest.fixture
def target(benchfeed, config):
    """Adds a section, named t1, t2 and so on, and returns its receiver. No output may have a part of a URL."""
    def add(kind=Receiver, **keys):
        receiver = stack.enter_context(kind())
        keys = {"url": receiver.url, "format": receiver.format, **keys}
        before = config.read_text()
        config.write_text(f"{before}[notify t{before.count('[notify') + 1}]\n" +
                          "".join(f"{key} = {value}\n" for key, value in keys.items() if value))
        return receiver

    with ExitStack() as stack:
        yield add
    assert not [process for process in benchfeed.processes if TOKEN in process.stdout + process.stderr]


def timer(benchfeed, code=0):
    benchfeed("backfill")
    return benchfeed("notify", "--json", code=code)


def runs_told(receiver):
    return [event["subject"] for event in receiver.events if event["kind"] == "run.new"]


def names(*rows):
    return [f"submission/{row['id']}" for row in rows]


def samples(daemon, name):
    found = re.findall(rf'^benchfeed_{name}{{target="(\w+)"}} (\d+)$', fetch(daemon.address() + "/metrics").body, re.M)
    return {label: int(value) for label, value in found}


# ---- What is told ----

def test_json_has_the_events_from_now_on_as_the_command_gives_them(benchfeed, site, rows, target):
    site.submit(2, **ADA)
    benchfeed("backfill")
    cursor = benchfeed("events", "--json").json[-1]["id"]
    receiver = target()
    assert benchfeed("notify").stdout == "t1: delivered 0 events\n"
    site.submit(1, **CHEN, sol_score=0.9)
    timer(benchfeed)
    benchfeed("retract", rows["ada"]["id"], "--reason", "asked for")
    timer(benchfeed)
    assert receiver.events == benchfeed("events", "--json", "--after", cursor).json
    kinds = {event["kind"] for event in receiver.events}
    assert kinds == {"run.new", "rank.changed", "leader.changed", "run.retracted"}
    assert len(receiver.attempts) == 2


def test_losing_rank_1_is_one_line_from_each_side(benchfeed, config, site, rows, target):
    config.write_text("public-url = https://pages.example/feed/\n")
    everyone, bo, ada, chen = (target(Slack, benchmark="001*", user=user) for user in (None, "Bo", "ada", "id:3"))
    site.submit(1, **CHEN, sol_score=0.9)
    timer(benchfeed)
    link = " https://pages.example/feed/boards/kernel/1?source=sol-execbench&amp;stack=v1.1&amp;gpu=B200"
    assert everyone.lines == chen.lines == [
        f"张量小队 rose from rank 3 to 1 on {BOARD} with a score of 0.9000, 0.1000 ahead of Bo; passed Bo and Ada.{link}"]
    assert bo.lines == [f"张量小队 (0.1000 ahead) passed Bo on {BOARD}. Bo is now at rank 2 (was 1).{link}"]
    assert ada.lines == [f"张量小队 (0.2000 ahead) passed Ada on {BOARD}. Ada is now at rank 3 (was 2).{link}"]


def test_only_passed_tells_only_of_lost_places(benchfeed, site, rows, target):
    bo = target(Discord, user="Bo", only_passed="yes", benchmark="rms")
    site.submit(1, **CHEN, sol_score=0.75)
    site.submit(1, **BO, sol_score=0.81)
    site.submit(2, **ADA, sol_score=0.99)
    timer(benchfeed)
    assert not bo.attempts
    site.submit(1, **ADA, sol_score=0.85)
    site.submit(1, **DANA, sol_score=0.91)
    site.rename(2, "Bo B")
    timer(benchfeed)
    site.submit(1, user_id=2, username="Bo B", sol_score=0.95)
    timer(benchfeed)
    assert bo.lines == [f"Dana (0.1000 ahead) and Ada (0.0400 ahead) passed Bo B on {BOARD}. "
                        "Bo B is now at rank 3 (was 1)."]


def test_a_leader_who_leaves_is_one_line_and_a_gain_to_the_others(benchfeed, site, rows, target):
    everyone, chen = (target(Slack, benchmark="001_rms_norm", kinds="rank.changed, Leader.Changed", user=user)
                      for user in (None, "张量小队"))
    rows["bo"].update(is_disqualified=True, disqualification_reason="caching")
    timer(benchfeed)
    (line,) = everyone.lines
    assert line.startswith(f"Ada took the lead on {BOARD}") and line.endswith("Bo left the board.")
    assert chen.lines == [f"Bo left {BOARD} from rank 1. 张量小队 is now at rank 2 (was 3)."]


def test_where_lower_wins_the_lines_speak_of_times(benchfeed, db, target):
    everyone, bo, elsewhere = target(Slack), target(Slack, user="Bo", only_passed="yes"), target(source="sol-execbench")
    with gpu_mode_site.GpuModeSite() as contest:
        benchfeed.env.update(BENCHFEED_SOURCE="gpu-mode", BENCHFEED_BASE_URL=contest.url)
        daemon = benchfeed.daemon("--sweep", "1s")
        wait_until(lambda: db.count("runs") == len(contest.runs), "the sweep to dig up the ended board")
        daemon.stop()
        contest.submit(1, gpu_mode_site.CY, H100=0.0015)
        timer(benchfeed)
    assert bo.lines == ["Cy (500.0 µs ahead) passed Bo on prefix_sum (H100). Bo is now at rank 2 (was 1)."]
    (line,) = everyone.lines
    assert line.startswith("Cy rose from rank 3 to 1 on prefix_sum (H100)") and "500.0 µs ahead of Bo" in line
    assert not elsewhere.attempts


def test_names_stay_text_and_ping_nobody(benchfeed, site, rows, target):
    slack, discord = (target(kind, user="Bo", benchmark="001*") for kind in (Slack, Discord))
    site.submit(1, user_id=9, username="@everyone <!channel> <@1> & **b** _i_ [a](http://b)\n# c", sol_score=0.9)
    timer(benchfeed)
    rest = f" (0.1000 ahead) passed Bo on {BOARD}. Bo is now at rank 2 (was 1)."
    assert slack.lines == [r"@everyone &lt;!channel&gt; &lt;@1&gt; &amp; **b** _i_ [a](http://b)\n# c" + rest]
    assert (slack.messages[0]["mrkdwn"], slack.messages[0]["link_names"]) == (False, False)
    assert discord.lines == [r"@everyone \<!channel\> \<@1\> & \*\*b\*\* \_i\_ \[a\](http\://b)\\n# c" + rest]
    assert discord.messages[0]["allowed_mentions"] == {"parse": []}


@pytest.mark.parametrize("name", ["Ada", "&" * 150, "🐦" * 150], ids=["short", "escaped", "astral"])
def test_a_busy_pass_is_one_message_that_counts_the_rest(benchfeed, site, rows, target, name):
    chats = [target(kind, kinds="run.new") for kind in (Slack, Discord)]
    for number in range(90):
        site.submit(1 + number % 3, user_id=50, username=name)
    timer(benchfeed)
    for chat in chats:
        *shown, last = chat.lines
        assert len(chat.attempts) == 1 and shown and last == f"… and {90 - len(shown)} more"


def test_json_leaves_no_event_of_a_large_pass_out(benchfeed, site, target):
    for kernel in range(4, 24):
        site.add_kernel(made_up_kernel(kernel), 1)
    receiver, chat = target(kinds="run.new"), target(Slack, kinds="run.new")
    benchfeed("backfill")
    new = [site.submit(kernel) for kernel in site.kernels for _ in range(45)]
    timer(benchfeed)
    assert sorted(runs_told(receiver)) == names(*new) and len(receiver.messages) == 2
    assert chat.lines[-1] == f"… and {len(new) - len(chat.lines) + 1} more"


# ---- History ----

def test_what_a_first_backfill_an_import_or_a_replay_digs_up_notifies_nobody(benchfeed, db, site, target, tmp_path):
    def import_kernel():
        paths = ["/kernels/1", "/submissions?kernel_id=1&limit=50", "/leaderboard/kernel/1/B200"]
        for number, path in enumerate(paths):
            (tmp_path / f"{number}.json").write_bytes(site.reply("/api" + path)[1])
        benchfeed("import", *tmp_path.glob("*.json"), "--fetched-at", datetime.now(timezone.utc).isoformat())

    receiver = target()
    set_up_contest(site)
    import_kernel()
    site.submit(1, **CHEN, sol_score=0.9)
    timer(benchfeed)
    site.submit(1, **ADA, sol_score=0.95)
    import_kernel()
    benchfeed("replay")
    site.polled = False  # so that the kernel comes with old rows
    site.add_kernel(made_up_kernel(4), 3)
    benchfeed("backfill", "--benchmark", "kernel/4")
    benchfeed("notify")
    assert len(db.events("leader.changed")) >= 2 and db.count("runs") == 9 and not receiver.attempts


@pytest.mark.parametrize("option", ["--since", "--until"])
def test_what_a_filter_had_left_out_is_history_too(benchfeed, db, site, target, option):
    receiver = target()
    benchfeed("backfill", option, site.rows[2][1]["submitted_at"])
    stored, now = db.count("runs"), datetime.now(timezone.utc).replace(tzinfo=None).isoformat()
    fresh = site.submit(3, submitted_at=now, finished_at=now)
    timer(benchfeed)
    assert 0 < stored < 9 and db.count("runs") == 10 and runs_told(receiver) == names(fresh)


# ---- Delivery ----

def test_a_backlog_waits_and_then_arrives_in_order_a_message_a_pass(benchfeed, site, rows, target):
    down, up = target(kinds="run.new"), target(kinds="run.new")
    down.refuse(404)
    new = []
    for _ in range(3):
        new.append(site.submit(2))
        failed = timer(benchfeed, code=1)
    assert failed.logs("notify.failed")[0]["target"] == "t1" and runs_told(up) == names(*new)
    assert [(each["ok"], each["backlog"]) for each in failed.json["targets"]] == [(False, 3), (True, 0)]
    assert line_with(benchfeed("status").stdout, "t1") == (
        "t1 backlog of 3 events; 3 failures in a row: HTTP 404: the URL or the secret is wrong, or was revoked")
    down.recover()
    benchfeed("notify")
    assert down.messages == up.messages and len(down.messages) == 3
    assert len({attempt["id"] for attempt in down.attempts[:4]}) == 1 and len({a["id"] for a in down.attempts}) == 3
    targets = benchfeed("status", "--json").json["targets"]
    assert [(each["backlog"], each["failures"]) for each in targets] == [(0, 0)] * 2


def test_a_revoked_webhook_shows_to_systemd_and_its_successor_gets_the_backlog(benchfeed, site, rows, target, tmp_path):
    revoked, url = target(url=None, url_file=tmp_path / "url", kinds="run.new"), tmp_path / "url"
    url.write_text(revoked.url)
    revoked.refuse(410)
    with open_folder() as folder, Mailbox(folder / "notify") as systemd, Receiver() as successor:
        benchfeed.daemon(env={"NOTIFY_SOCKET": systemd.path})
        new = site.submit(1)
        wait_until(lambda: any("[notify t1] fails" in line for line in systemd.values("STATUS")))
        (tmp_path / "next").write_text(successor.url)
        (tmp_path / "next").rename(url)
        wait_until(lambda: "notify" not in systemd.values("STATUS")[-1])
        assert runs_told(successor) == names(new)


@pytest.mark.parametrize("kind, status, body", [
    (Receiver, 410, None), (Discord, 404, None), (Slack, 404, {"message": "Unknown Webhook", "code": 10015})])
def test_a_webhook_that_is_gone_is_left_alone_until_a_trial(benchfeed, site, rows, target, kind, status, body):
    gone = target(kind, kinds="run.new")
    gone.refuse(status, body=body)
    for _ in range(2):
        site.submit(2)
        done = timer(benchfeed, code=1)
    assert len(gone.attempts) == 1 and done.logs("notify.stopped")[0]["backlog"] == 2
    assert re.match(f"HTTP {status}.*stopped", done.json["targets"][0]["error"])
    assert "stopped, since the webhook is gone" in " ".join(benchfeed("status").stdout.split())
    benchfeed("notify", "--test", code=1)
    assert benchfeed("status", "--json").json["targets"][0]["stopped"]
    gone.recover()
    benchfeed("notify", "--test")
    assert benchfeed("notify", "--json").json["targets"][0]["delivered"] == 2
    assert not benchfeed("status", "--json").json["targets"][0]["stopped"]


def test_a_reload_tries_a_webhook_that_was_gone_and_a_restart_does_not(benchfeed, site, rows, target):
    gone = target(kinds="run.new")
    gone.refuse(410, times=1)
    first = benchfeed.daemon()
    new = site.submit(1)
    first.wait_for_log("notify.stopped")
    first.stop()
    daemon = benchfeed.daemon("--listen", "0")
    daemon.wait_ticks(3)
    assert len(daemon.wait_for_log("notify.stopped")) == len(gone.attempts) == 1
    assert 'benchfeed_notify_stopped{target="t1"} 1' in fetch(daemon.address() + "/metrics").body
    daemon.popen.send_signal(signal.SIGHUP)
    gone.wait()
    assert runs_told(gone) == names(new)


def test_the_receivers_reason_is_shown_without_the_url(benchfeed, target):
    cases = {
        '{"message": "Thread is archived", "code": 50083}': "Thread is archived",
        '{"error": {"message": "No such\\n\\u001b[2Jhook"}}': "No such \\u001b[2Jhook",
        "channel_not_found\n": "channel_not_found",
        f"Cannot POST /hooks/{TOKEN}, nor %2Fhooks%2F{TOKEN}": "Cannot POST *** nor ***",
        f"Bad token '{TOKEN[:9].upper()}...' at 127.0.0.1": "Bad token *** at ***",
        f"<html><title>Blocked</title>{TOKEN}": "Blocked",
        "é" * 3000: "é" * 100 + "...",
        f'{{"path": "{TOKEN}"}}': None}
    for body in cases:
        target().intercept = lambda path, handler, body=body: handler.answer(409, body.encode())
    errors = [each["error"] for each in benchfeed("notify", "--test", "--json", code=1).json["targets"]]
    assert errors == [f'HTTP 409; it said "{reason}"' if reason else "HTTP 409" for reason in cases.values()]


def test_json_that_is_too_large_for_the_receiver_comes_in_parts(benchfeed, site, rows, target):
    small, tiny = target(kinds="run.new"), target(kinds="run.new")
    small.intercept = lambda path, handler: len(small.attempts[-1]["body"]) > 5000 and handler.answer(413, b"")
    tiny.refuse(413)
    new = site.fill(1, 40)
    done = timer(benchfeed, code=1)
    assert runs_told(small) == names(*new) and 1 < len(small.messages) < len(new)
    assert [(each["backlog"], each["error"]) for each in done.json["targets"]] == [(0, None), (40, "HTTP 413")]


@pytest.mark.parametrize("headers, body, wait", [({"Retry-After": 2}, None, 2), ({}, {"retry_after": 1.5}, 1.5)])
def test_waits_as_long_as_a_429_asks(benchfeed, site, rows, target, headers, body, wait):
    receiver = target(Discord)
    receiver.refuse(429, headers, body, times=1)
    site.submit(1)
    timer(benchfeed)
    first, second = receiver.attempts
    assert second["at"] - first["at"] >= wait and len(receiver.messages) == 1


def test_a_long_retry_after_outlasts_the_process(benchfeed, site, rows, target):
    receiver = target()
    receiver.refuse(429, {"Retry-After": 600})
    site.submit(1)
    timer(benchfeed, code=1)
    benchfeed("notify", code=1)
    benchfeed.daemon().wait_ticks(3)
    assert len(receiver.attempts) == 1 and "asked to wait until" in benchfeed("status").stdout


def test_a_backlog_does_not_wait_for_a_source_that_asked_for_a_pause(benchfeed, db, site, rows, target):
    receiver, new = target(kinds="run.new"), site.submit(1)
    benchfeed("backfill")
    db.rows("UPDATE source SET not_before = now() + '1h'")
    daemon = benchfeed.start("daemon")
    receiver.wait()
    assert runs_told(receiver) == names(new) and not daemon.stop().logs("cycle.done")


def test_a_hanging_or_failing_target_holds_up_neither_polling_nor_another(benchfeed, site, rows, target):
    hanging, failing, well = (target(kinds="run.new") for _ in range(3))
    released = threading.Event()
    hanging.intercept = lambda path, handler: not released.wait()
    failing.refuse(500)
    daemon = benchfeed.daemon("--listen", "0", "--timeout", "1h")
    new = []
    for count in (1, 2, 3):
        new.append(site.submit(count))
        well.wait(count)
    daemon.wait_for_log("notify.failed", 2)
    wait_until(lambda: samples(daemon, "notify_backlog")["t2"] == 3)
    assert failing.attempts[1]["at"] - failing.attempts[0]["at"] >= 1 and len(hanging.attempts) == 1
    released.set()
    failing.recover()
    wait_until(lambda: samples(daemon, "notify_events_total") == {"t1": 3, "t2": 3, "t3": 3})
    wait_until(lambda: samples(daemon, "notify_backlog") == {"t1": 0, "t2": 0, "t3": 0})
    assert runs_told(hanging) == runs_told(failing) == runs_told(well) == names(*new)
    assert samples(daemon, "notify_failures_total")["t2"] == len(failing.attempts) - 3


def test_a_daemon_sends_a_slow_pass_as_one_message(benchfeed, site, rows, target):
    receiver = target(kinds="run.new")
    daemon = benchfeed.daemon()
    site.intercept = lambda path, handler: "kernel_id=3" in path and time.sleep(0.8)
    with site.lock:
        new = [site.submit(kernel) for kernel in (1, 3)]
    receiver.wait()
    daemon.wait_ticks(2)
    assert sorted(runs_told(receiver)) == names(*new) and len(receiver.attempts) == 1


def test_one_sender_at_a_time_and_a_standby_repeats_what_was_cut_off(benchfeed, site, rows, target):
    receiver = target(kinds="run.new")
    released = threading.Event()
    receiver.intercept = lambda path, handler: len(receiver.attempts) == 1 and released.wait()
    benchfeed("notify")
    cut_off = site.submit(1)
    # Its lease and its post last for as long as it lives.
    first = benchfeed.daemon("--timeout", "1h", interval="1h")
    wait_until(lambda: receiver.attempts)
    benchfeed.start("daemon", "--interval", "50ms").wait_for_log("lease.standby")
    benchfeed("notify", "--timeout", "7s", code=1)  # longer than a claim that is not renewed
    assert len(receiver.attempts) == 1
    first.kill()
    released.set()
    later = site.submit(2)
    receiver.wait(2)
    assert runs_told(receiver) == names(cut_off, later)


def test_nothing_is_lost_across_a_restart_or_a_database_outage(benchfeed, db, site, rows, target):
    receiver = target(kinds="run.new")
    released = threading.Event()
    receiver.intercept = lambda path, handler: len(receiver.attempts) == 1 and released.wait()
    daemon = benchfeed.daemon()
    new = [site.submit(1)]
    wait_until(lambda: receiver.attempts)
    assert daemon.stop().logs("daemon.stopped")
    released.set()
    with DatabaseProxy(db) as proxy:
        daemon = benchfeed.daemon("--database", proxy.url)
        receiver.wait()
        daemon.wait_ticks(2)
        proxy.lets_through = lambda data, from_database: False
        new.append(site.submit(2))
        daemon.wait_for_log("db.lost")
        proxy.lets_through = lambda data, from_database: True
        wait_until(lambda: list(dict.fromkeys(runs_told(receiver))) == names(*new))
        daemon.stop()


def test_a_reload_takes_up_a_target_and_refuses_a_wrong_one(benchfeed, site, rows, target):
    daemon = benchfeed.daemon()
    receiver = target(kinds="run.new")
    daemon.popen.send_signal(signal.SIGHUP)
    daemon.wait_for_log("config.reloaded")
    target(kinds="rank")
    daemon.popen.send_signal(signal.SIGHUP)
    assert "[notify t2]: 'rank' is no kind of event" in daemon.wait_for_log("config.rejected")[0]["error"]
    new = site.submit(1)
    receiver.wait()
    assert runs_told(receiver) == names(new)


def test_a_quiet_tick_writes_nothing_for_a_target(benchfeed, db, site, rows, target):
    receiver = target()
    daemon = benchfeed.daemon()
    daemon.wait_ticks(2)
    version = db.value("SELECT xmin::text FROM target")
    daemon.wait_ticks(5)
    assert db.value("SELECT xmin::text FROM target") == version and not receiver.attempts


# ---- Secrets and settings ----

@pytest.mark.parametrize("size", [24, 32, 64])
def test_json_is_signed_as_standard_webhooks_specifies(benchfeed, site, rows, target, tmp_path, size):
    key, secret = bytes(range(size)), tmp_path / "secret"
    secret.write_bytes(b"whsec_" + base64.encodebytes(key))
    receiver, stranger = target(secret_file=secret), target(secret_file=secret)
    receiver.key, stranger.key = key, b"another key"
    site.submit(1, **CHEN)
    timer(benchfeed, code=1)
    assert runs_told(receiver) and stranger.attempts and not stranger.messages


def test_a_trial_reaches_each_target_without_a_database(benchfeed, target, tmp_path):
    plain, slack, discord = target(url=None), target(Slack, url=None, url_file=tmp_path / "url"), target(Discord)
    plain.key = b"made-up key of 24 bytes."
    (tmp_path / "notify-t1").write_text(plain.url + "?a=b\n")
    (tmp_path / "notify-t1.secret").write_bytes(base64.b64encode(plain.key))
    (tmp_path / "url").write_text(slack.url + " \r\n", encoding="utf-8-sig")
    env = {"CREDENTIALS_DIRECTORY": str(tmp_path)}
    assert benchfeed("notify", "--test", env=env).stdout.count("was accepted") == 3
    assert plain.messages == [{"events": [], "test": True}] and "trial" in slack.lines[0] and "t3" in discord.lines[0]
    (tmp_path / "url").rename(tmp_path / "notify-t2")
    slack.refuse(302, {"Location": plain.url})
    discord.stop()
    failed = benchfeed("notify", "--test", "--json", env=env, code=1).json["targets"]
    assert [each["ok"] for each in failed] == [True, False, False] and "redirect" in failed[1]["error"]
    assert len({attempt["id"] for attempt in plain.attempts}) == 2


def test_other_commands_need_no_access_to_the_url_and_status_names_a_misspelt_user(benchfeed, rows, target, tmp_path):
    target(url=None, url_file=tmp_path / "absent", user="Boo")
    benchfeed("backfill")
    assert "nothing stored matches 'Boo'" in benchfeed("status").stdout
    assert "cannot read" in benchfeed("daemon", code=2).stderr


def test_a_mistyped_source_is_reported_and_its_news_wait(benchfeed, db, site, rows, config, target, tmp_path):
    lab = Lab(benchfeed, db, tmp_path)
    lab.add(night(1, 100))
    mistyped, other = target(source="lba", kinds="run.regressed"), target(source="lab", kinds="run.regressed")
    cause = f"{config}:1: [notify t1]: unknown source 'lba'; the sources are"
    assert cause in line_with(benchfeed("check", code=2).stdout, "FAIL")
    assert "note [notify t1] has the source 'lba'" in line_with(benchfeed("check", "--offline").stdout, "'lba'")
    assert cause in benchfeed("notify", code=2).stderr
    assert "nothing stored matches 'lba'" in line_with(benchfeed("status").stdout, "t1")
    lab.add(night(1, 100), night(2, 200))
    daemon = benchfeed.daemon()
    assert cause in daemon.wait_for_log("notify.failed")[0]["error"]
    wait_until(lambda: other.events)
    daemon.stop()
    config.write_text(config.read_text().replace("lba", "lab"))
    benchfeed("check")
    benchfeed("notify")
    assert mistyped.events == other.events


URL = f"http://127.0.0.1:1/{TOKEN}?a=b"


@pytest.mark.parametrize("text, cause", [
    ("[notify]", "write [notify NAME]"), (f"[notify {URL}]", "write [notify NAME]"),
    (f"[notify a]\nurl = {URL}\n[notify A]", "already"), ("[notify a]", "needs url, url-file or"),
    (f"[notify a]\n{URL}", "unknown key 'http'"), (f"[notify a]\nurl = example.org/{TOKEN}", "bad value for url"),
    (f"[notify a]\nurl-file = {URL}", "under the key url"), (f"[notify a]\nurl = {URL}\nurl-file = b", "both"),
    ("[notify a]\nurl-file = SELF", "must hold one http"), ("[notify a]\nformat = teams", "json|slack|discord"),
    (f"[notify a]\nurl = {URL}\nsecret-file = SELF", "base64"), (f"[notify a]\nsecret-file = whsec_{TOKEN}", "a file"),
    (f"[notify a]\nurl = {URL}\nsource = sol", "unknown source"), ("[notify a]\nonly-passed = yes", "needs a user"),
    ("[notify a]\nformat = slack\nsecret-file = b", "only the format json"), ("", "there is no target"),
    ("[notify a]\npublic-url = http://a", "before the first section"),
])
def test_a_wrong_section_is_named_without_its_url(benchfeed, config, target, text, cause):
    config.write_text(text.replace("SELF", str(config)))
    assert cause in benchfeed("notify", "--test", code=2).stderr
