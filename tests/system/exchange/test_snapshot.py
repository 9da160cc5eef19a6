"""One file for an archive: what it holds, that it is always the same, and which files are refused."""
import hashlib
import json
import resource
import signal
import subprocess
from contextlib import closing
from datetime import datetime, timedelta, timezone

import psycopg2
import pytest
from support.database import Database, execute
from support.faults import open_rejects
from support.loopback import encode
from support.program import ROOT, wait_until
from support.snapshots import records, unpack, views, write
from support.sol_site import made_up_kernel

RELEASED = sorted(file.parent for file in ROOT.glob("tests/fixtures/snapshot/*/archive.jsonl.zst"))
UPGRADED = sorted(ROOT.glob("tests/fixtures/upgrade/*/dump.sql"))


@pytest.fixture
def file(benchfeed, site, tmp_path):
    benchfeed("backfill")
    site.submit(1, sol_score=0.99)
    benchfeed("backfill")
    benchfeed("snapshot", tmp_path / "archive.jsonl.zst")
    return tmp_path / "archive.jsonl.zst"


@pytest.fixture
def there(benchfeed, other_db):
    return lambda *arguments, **options: benchfeed(*arguments, "--database", other_db.url, **options)


@pytest.fixture
def round_trip(benchfeed, there, tmp_path):
    def check(*options):
        first, second, copy = (tmp_path / name for name in ("first", "second", "copy"))
        benchfeed("snapshot", first, *options)
        benchfeed("snapshot", second, *options)
        there("import", first)
        there("snapshot", copy)
        assert records(copy) == records(first)
        assert first.read_bytes() == second.read_bytes() == copy.read_bytes()
        there("verify")
        return first
    return check


def test_it_prints_the_checksum_and_a_line_to_cite(benchfeed, file):
    sha256 = hashlib.sha256(file.read_bytes()).hexdigest()
    said = benchfeed("snapshot", file, "--json").json
    assert (said["sha256"], said["runs"], said["sources"]) == (sha256, 10, ["sol-execbench"])
    assert sha256 in said["citation"] and said["citation"] in benchfeed("snapshot", file).stdout
    assert records(file)[0] == {"format": "benchfeed-snapshot", "version": 2}
    assert list(file.parent.iterdir()) == [file]


def test_imported_and_taken_again_it_is_the_same_file(all_sources, round_trip, db, other_db):
    text = unpack(round_trip()).decode()
    assert views(db) == views(other_db) and db.count("manifests") == other_db.count("manifests")
    assert other_db.column("SELECT DISTINCT origin FROM runs") == ["snapshot"] and other_db.count("events") == 0
    assert "127.0.0.1" not in text and "never be passed on" not in text


@pytest.mark.parametrize("dump", UPGRADED, ids=lambda path: path.parent.name)
@pytest.mark.empty_database
def test_so_is_that_of_an_upgraded_archive(benchfeed, round_trip, db, other_db, dump):
    execute(db.url, dump.read_text(encoding="utf-8"))
    benchfeed("migrate")
    round_trip()
    assert {**views(db), "runs": None} == {**views(other_db), "runs": None}
    assert db.count("runs") == other_db.count("runs")


def test_so_is_that_of_an_empty_one(benchfeed, round_trip):
    benchfeed("migrate")
    assert [line.get("runs") for line in records(round_trip())] == [None, 0]


def test_so_is_that_of_a_long_history_of_boards(benchfeed, round_trip, site, db, other_db, tmp_path):
    for day in range(40):
        site.submit(1, user_id=day % 12, sol_score=0.6 + day / 200)
        board = json.loads(site.reply("/api/leaderboard/kernel/1/B200")[1])
        if day in (15, 31):
            del board["data"]["rankings"][2:]
        (tmp_path / "board").write_text(json.dumps(board))
        benchfeed("import", tmp_path / "board", "--fetched-at", f"{60 - day}d")
    benchfeed("backfill")
    db.rows("""SELECT note_board_readings(array_agg(board_id), array_agg(last_read_at + n * interval '1us'))
               FROM board_span, generate_series(1, 2500) n WHERE polled_at IS NOT NULL;
               UPDATE board_span SET last_read_at = last_read_at + interval '2500us' WHERE polled_at IS NOT NULL""")
    round_trip()
    assert views(db) == views(other_db) and other_db.count("board_span WHERE doubted")
    assert db.count("board_reading") == other_db.count("board_reading")


@pytest.mark.parametrize("source", ["sol-execbench", "flashinfer-bench", "gpu-mode"])
def test_one_source_alone(all_sources, round_trip, benchfeed, db, other_db, source):
    round_trip("--source", source)
    assert other_db.column("SELECT DISTINCT source FROM runs") == [source]
    assert other_db.count("runs") == db.count(f"runs WHERE source = '{source}'")
    assert other_db.count("manifests") < db.count("manifests")


def test_the_sources_apart_have_every_manifest(all_sources, benchfeed, there, db, other_db, tmp_path):
    for source in db.column("SELECT DISTINCT source FROM runs"):
        benchfeed("snapshot", tmp_path / source, "--source", source)
    there("import", tmp_path)
    assert other_db.count("manifests") == db.count("manifests")


def test_import_takes_one_source_of_several(all_sources, benchfeed, there, other_db, tmp_path):
    benchfeed("snapshot", tmp_path / "all")
    there("import", tmp_path / "all", "--source", "gpu-mode")
    assert other_db.column("SELECT DISTINCT source FROM runs") == ["gpu-mode"]


def test_a_role_that_may_only_read_takes_it(benchfeed, server, db, file, tmp_path):
    role = f"{db.name}_reader"
    db.rows(f"CREATE ROLE {role} LOGIN IN ROLE pg_read_all_data; "
            f"ALTER ROLE {role} SET default_transaction_read_only = on")
    benchfeed("snapshot", tmp_path / "again", "--database", server.url(db.name, role))
    assert (tmp_path / "again").read_bytes() == file.read_bytes()


def locked(database, table):
    connection = psycopg2.connect(database.url)
    connection.cursor().execute(f"LOCK benchfeed.{table}")
    return closing(connection)


def wait_for_a_lock(database):
    wait_until(lambda: database.count("pg_stat_activity WHERE datname = current_database() "
                                      "AND wait_event_type = 'Lock'"), "a wait for the lock")


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_one_that_is_ended_leaves_the_earlier_file_and_no_other(benchfeed, db, file, ending):
    before = file.read_bytes()
    with locked(db, "coverage"):
        process = benchfeed.start("snapshot", file)
        wait_for_a_lock(db)
        process.popen.send_signal(ending)
        assert process.wait(None).code != 0
    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == before


def test_it_is_of_one_moment(benchfeed, db, file):
    before = file.read_bytes()
    with locked(db, "coverage") as writer:
        process = benchfeed.start("snapshot", file)
        wait_for_a_lock(db)
        writer.cursor().execute("UPDATE benchfeed.result SET objection = 'later'")
        writer.commit()
    process.wait()
    assert file.read_bytes() == before


def test_a_file_that_cannot_be_written(benchfeed, file):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    assert "File too large" in benchfeed("snapshot", file.parent / "new", code=1, preexec_fn=limit_files).stderr
    assert "No such file" in benchfeed("snapshot", file.parent / "no" / "folder", code=1).stderr
    assert "not a file's name" in benchfeed("snapshot", file.parent, code=2).stderr
    assert list(file.parent.iterdir()) == [file]


# ---- Import ----

def first(lines, kind):
    return next(line for line in lines if line.get("record") == kind)


def edited(change):
    def spoil(file):
        lines = records(file)
        change(lines)
        write(file, lines)
    return spoil


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 4
    file.write_bytes(data)


TOMORROW = (datetime.now(timezone.utc) + timedelta(days=1)).isoformat()
FAULTS = {
    "half": (lambda file: file.write_bytes(file.read_bytes()[:2000]), "cut short"),
    "last byte": (lambda file: file.write_bytes(file.read_bytes()[:-1]), "cut short"),
    "last line": (lambda file: file.write_bytes(b"".join(unpack(file).splitlines(True)[:-1])), "cut short"),
    "half a line": (lambda file: file.write_bytes(unpack(file)[:-30]), "cut short"),
    "bit": (flip_a_bit, "altered|damaged|cut short"),
    "verdict": (lambda file: file.write_bytes(unpack(file).replace(b'"listed"', b'"withdrawn"')), "checksum"),
    "twice": (lambda file: file.write_bytes(file.read_bytes() * 2), "altered"),
    "manifest": (edited(lambda lines: first(lines, "result")["runs"][0]["manifest"]["spec"].update(status="timeout")),
                 "does not match its digest"),
    "future": (edited(lambda lines: first(lines, "result").update(verdict_at=TOMORROW)), "in the future"),
    "version": (edited(lambda lines: lines[0].update(version=3)), "newer format"),
    "source": (edited(lambda lines: lines[1].update(name="other")), "does not know its source other"),
    "member": (edited(lambda lines: first(lines, "board").update(read_at=[1])), "is not text"),
    "count": (edited(lambda lines: lines.remove(first(lines, "result"))), "is not the number of runs"),
    "encoding": (lambda file: file.write_bytes(unpack(file).replace(b"Entrant", b"Entr\xe9nt")), "a valid character"),
    "reference": (edited(lambda lines: lines.remove(first(lines, "benchmark"))), "lacks the benchmark"),
}


def test_a_faulty_file_is_refused_with_the_cause_and_nothing_is_stored(there, other_db, file):
    there("migrate")
    sound = file.read_bytes()
    for name, (spoil, causes) in FAULTS.items():
        file.write_bytes(sound)
        spoil(file)
        said = there("import", file, code=1).stderr
        assert any(cause in said for cause in causes.split("|")), (name, said)
        assert other_db.count("manifests") == other_db.count("participants") == other_db.count("boards") == 0, name


def test_unpacked_and_with_members_of_a_later_release_it_is_the_same(there, db, other_db, file):
    write(file, [{**line, "later": [1]} for line in records(file)])
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    there("import", file)
    assert views(db) == views(other_db)


@pytest.mark.empty_database
def test_a_dry_run_counts_and_stores_nothing(there, other_db, file):
    assert there("import", file, "--dry-run", "--json").json["new"] == 10
    assert other_db.count("pg_namespace WHERE nspname = 'benchfeed'") == 0


def kill_import(benchfeed, db, file, table):
    """Kills it when it gets to that table."""
    benchfeed("migrate", "--database", db.url)
    with locked(db, table):
        process = benchfeed.start("import", file, "--database", db.url)
        wait_for_a_lock(db)
        process.kill()


@pytest.mark.parametrize("table", ["board_span", "run", "skipped_row"])
@pytest.mark.empty_database
def test_a_kill_is_mended_by_importing_again(benchfeed, there, db, other_db, file, table, tmp_path):
    kill_import(benchfeed, other_db, file, table)
    assert other_db.count("manifests") and not other_db.count("coverage")
    there("verify")
    status = there("status", code=None).stdout
    assert f"{file.name}, begun at" in status and "1 unfinished merge" in status and "nothing is known" not in status
    assert there("status", "--json", code=None).json["incomplete"]
    there("import", file)
    assert "unfinished" not in there("status", code=None).stdout
    there("snapshot", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == file.read_bytes()


@pytest.mark.parametrize("table", ["board_span", "skipped_row"])
@pytest.mark.empty_database
def test_a_snapshot_passes_on_an_unfinished_merge(benchfeed, there, server, other_db, file, table, tmp_path):
    kill_import(benchfeed, other_db, file, table)
    there("snapshot", tmp_path / "half")
    with Database(server) as third:
        def is_named_after_import_of(path):
            done = benchfeed("import", path, "--database", third.url)
            status = benchfeed("status", "--database", third.url, code=None).stdout
            return bool(done.logs("import.incomplete")), f"{file.name}, begun at" in status
        assert is_named_after_import_of(tmp_path / "half") == (True, True)
        assert is_named_after_import_of(file) == (False, False)
        assert is_named_after_import_of(tmp_path / "half") == (False, False)


def counts(done):
    return {key: count for key, count in done.json.items() if key not in ("dry_run", "duration_ms", "sources")}


@pytest.mark.parametrize("known", [0, 150])
def test_a_dry_run_counts_a_long_history_as_the_import_does(benchfeed, there, site, tmp_path, known):
    path = "/api/leaderboard/kernel/1/B200"
    for number in range(300):
        if number % 3 == 0:
            site.submit(1, user_id=100 + number % 7, sol_score=0.5 + number / 1000)
        site.rows[1][-1]["latency_ms"] *= 0.999
        (tmp_path / f"{number:03}.json").write_bytes(encode(
            {"url": site.url + path, "fetched_at": f"2026-10-01T{number // 60:02}:{number % 60:02}:00Z",
             "body": json.loads(site.reply(path)[1])}))
    files = sorted(tmp_path.iterdir())
    dry = benchfeed("import", *files, "--dry-run", "--json")
    assert counts(dry) == counts(benchfeed("import", *files, "--json")) and dry.json["standings"] > 300
    benchfeed("snapshot", tmp_path / "file")
    if known:
        there("import", *files[100:known])
    dry = there("import", tmp_path / "file", "--dry-run", "--json")
    assert counts(dry) == counts(there("import", tmp_path / "file", "--json"))


def test_beside_the_daemon(benchfeed, there, site, db, other_db, tmp_path):
    for number in range(4, 16):
        site.add_kernel(made_up_kernel(number), 40)
    benchfeed("backfill")
    benchfeed("snapshot", tmp_path / "file")
    for number in site.kernels:
        site.fill(number, 30)
    daemon = benchfeed.start("daemon", "--interval", "50ms", "--database", other_db.url)
    there("import", tmp_path / "file")
    daemon.wait_ticks(2)
    daemon.stop()
    benchfeed("backfill")
    assert db.snapshot() == other_db.snapshot() and other_db.count("gaps") == 0
    there("verify")


@pytest.mark.parametrize("folder", RELEASED, ids=lambda folder: folder.name)
def test_a_file_of_a_released_version_opens(benchfeed, db, folder):
    benchfeed("import", folder / "archive.jsonl.zst")
    benchfeed("verify")
    for view, rows in json.loads((folder / "views.json").read_text(encoding="utf-8")).items():
        found = db.column(f"SELECT row_to_json(part) FROM (SELECT {', '.join(rows[0])} FROM {view}) part")
        assert sorted(map(json.dumps, found)) == sorted(map(json.dumps, rows)), view


def test_a_rejected_row_is_named_until_it_is_understood(benchfeed, there, other_db, site, round_trip, tmp_path):
    stored = site.submit(1)
    benchfeed("backfill")
    row = site.submit(1)
    stored["latency_ms"] = row["latency_ms"] = "fast"
    for _ in range(2):
        assert benchfeed("backfill").cycle["rejected"] == 2
    early = round_trip()
    assert sorted(open_rejects(other_db)) == [f"submission/{each['id']}" for each in (stored, row)]
    assert there("import", early, "--strict", code=1).cycle["rejected"] == 2
    said = there("why", row["id"], "--json").json
    assert said["verdict"] == "rejected" and "latency" in said["text"] and said["results"][0]["is_merged"]
    advice = " ".join(there("why", row["id"]).stdout.split())
    assert "Only that archive has the reply" in advice and "replay" not in advice

    stored["latency_ms"] = row["latency_ms"] = 5.0
    benchfeed("backfill", "--strict")
    benchfeed("snapshot", tmp_path / "late")
    for file in (tmp_path / "late", early):
        there("import", file, "--strict")
        assert other_db.run_of(row) and not open_rejects(other_db)


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_it_may_come_through_a_pipe(there, db, other_db, file, name):
    with subprocess.Popen(["head", "-c", "-20", file], stdout=subprocess.PIPE) as cut:
        assert "cut short" in there("import", name, stdin=cut.stdout, code=1).stderr
    with subprocess.Popen(["cat", file], stdout=subprocess.PIPE) as whole:
        there("import", name, stdin=whole.stdout)
    assert views(other_db) == views(db)
