import os
import re
import shutil
from pathlib import Path

import pytest
from private_postgres import program
from support.database import execute
from support.flashinfer_site import FlashinferSite
from support.operating import run
from support.program import ROOT, wait_until

OLD = [f"benchfeed-2020010{day}T030000Z.dump" for day in (1, 2, 3)]


@pytest.fixture
def folder(benchfeed, tmp_path):
    """Three old dumps and a file of the operator's, beside a database with runs."""
    benchfeed("backfill")
    benchfeed.env["PATH"] = f"{tmp_path}:{os.path.dirname(program('pg_dump'))}:{benchfeed.env['PATH']}"
    (tmp_path / "dumps").mkdir()
    for name in *OLD, "benchfeed-before-the-move.dump":
        (tmp_path / "dumps" / name).write_text("old")
    return tmp_path / "dumps"


def wrap_pg_dump(folder, script):
    """In the script, `real` is pg_dump with the arguments that it was given."""
    wrapper = folder.parent / "pg_dump"
    wrapper.write_text(f'#!/bin/bash\ngiven=("$@")\nreal() {{ {program("pg_dump")} "${{given[@]}}"; }}\n{script}')
    wrapper.chmod(0o755)


@pytest.mark.empty_database
def test_a_dump_restores_and_pushes_the_oldest_out(benchfeed, other_db, folder):
    done = benchfeed("backup", folder, "--keep", "2", "--json").json
    new = folder / os.path.basename(done["file"])
    assert set(os.listdir(folder)) == {new.name, OLD[2], "benchfeed-before-the-move.dump"}
    assert (done["deleted"], done["bytes"], new.stat().st_mode & 0o777) == (2, new.stat().st_size, 0o600)
    run(program("pg_restore"), "--no-owner", "--no-acl", "--single-transaction", "--dbname", other_db.url, new)
    assert benchfeed("verify", "--json", "--database", other_db.url).json["runs"] == 9


def test_the_new_dump_and_a_much_larger_one_stay(benchfeed, folder):
    (folder / "benchfeed-29990101T000000Z.dump").write_text("from a clock that was wrong")
    os.truncate(folder / OLD[0], 50 << 20)
    done = benchfeed("backup", folder, "--keep", "1", "--json")
    assert set(os.listdir(folder)) == {os.path.basename(done.json["file"]), OLD[0], "benchfeed-before-the-move.dump"}
    assert [line["file"] for line in done.logs("backup.kept")] == [OLD[0]]


@pytest.mark.parametrize("lost", ["runs", "readings"])
def test_a_dump_stays_while_it_has_what_the_newer_ones_lack(benchfeed, db, other_db, site, folder, tmp_path, lost):
    def backup(database):
        return benchfeed("backup", folder, "--keep", "2", "--json", "--database", database.url)

    if lost == "runs":
        with FlashinferSite() as hub:
            benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", hub.url)
        benchfeed("snapshot", tmp_path / "part", "--source", "sol-execbench")
        benchfeed("import", tmp_path / "part", "--database", other_db.url)
    covered, full = (Path(backup(db).json["file"]) for _ in range(2))
    # Refilled, with more of everything than before.
    site.fill(1, 30)
    for _ in range(2):
        benchfeed("backfill", "--database", other_db.url)
    done = [backup(other_db) for _ in range(3)]
    assert full.exists() and not covered.exists() and not Path(done[0].json["file"]).exists()
    assert [(line["file"], "newer dumps lack" in line["reason"]) for line in done[-1].logs("backup.kept")] == [
        (full.name, True)]

    benchfeed("snapshot", tmp_path / "whole")
    benchfeed("import", tmp_path / "whole", "--database", other_db.url)
    execute(other_db.url, f"ALTER DATABASE {other_db.name} SET timezone = 'Asia/Kolkata'")
    assert not backup(other_db).logs("backup.kept") and not full.exists()


def test_a_dump_that_cannot_be_read_stays(benchfeed, folder):
    (folder / OLD[0]).write_bytes(b"PGDMP\x09\x09 from a later PostgreSQL")
    (kept,) = benchfeed("backup", folder, "--keep", "1").logs("backup.kept")
    assert (folder / OLD[0]).exists() and "cannot be read" in kept["reason"]


def test_a_pg_dump_that_is_too_old_is_passed_over(benchfeed, folder):
    wrap_pg_dump(folder, 'echo "pg_dump (PostgreSQL) 9.6.1"')
    benchfeed("backup", folder)
    assert "or later is on the PATH" in benchfeed("backup", folder, env={"PATH": str(folder.parent)}, code=1).stderr


def test_ids_after_a_restore_lie_above_all_that_were_given_out(benchfeed, db, site, folder):
    dump = benchfeed("backup", folder, "--json").json["file"]
    manual = (ROOT / "docs/how-to/backup.md").read_text()
    restore = re.search(r"^    (pg_restore .*\n.*)", manual, re.MULTILINE)[1]
    for _ in range(2):
        site.fill(1, 5)
        benchfeed("backfill")
        given = benchfeed("events", "--after", 0).logs("cursor.next")[0]["after"]
        run("sh", "-ec", restore, cwd=folder, env={**benchfeed.env, "DUMP": dump})
        assert db.count("runs") == 9
        new = site.submit(2)
        benchfeed("backfill")
        news = benchfeed("events", "--json", "--after", given).json
        assert f"submission/{new['id']}" in [event["subject"] for event in news] and news[-1]["id"] < 2 ** 53
        assert len(benchfeed("export", "runs", "--after", given).json_lines) == db.count("runs") - 9
    benchfeed("verify")


@pytest.mark.parametrize("script, cause", [("real | head -c -100", "pg_restore failed"),
                                           ("real; echo No space left >&2; exit 1", "pg_dump failed: No space left")])
def test_a_bad_dump_changes_nothing(benchfeed, folder, script, cause):
    before = set(os.listdir(folder))
    wrap_pg_dump(folder, script)
    assert cause in benchfeed("backup", folder, "--keep", "1", code=1).logs("command.failed")[0]["error"]
    assert set(os.listdir(folder)) == before


@pytest.mark.empty_database
def test_what_cannot_work_is_named(benchfeed, other_db, folder):
    before = set(os.listdir(folder))
    assert "--keep" in benchfeed("backup", folder, "--keep", "0", code=2).stderr
    assert "cannot connect" in benchfeed("backup", folder, "--database", "host=/nonexistent", code=3).stderr
    assert "schemas" in benchfeed("backup", folder, "--database", other_db.url, code=1).stderr
    assert "cannot run pg_dump" in benchfeed("backup", folder, env={"PATH": "/nonexistent"}, code=1).stderr
    assert "Not a directory" in benchfeed("backup", folder / OLD[0], code=1).stderr
    assert set(os.listdir(folder)) == before


def test_the_password_reaches_pg_dump_but_not_its_arguments(benchfeed, db, server, folder):
    role = f"{db.name}_reader"
    execute(db.url, f"CREATE ROLE {role} LOGIN PASSWORD 's3cr3t' IN ROLE pg_read_all_data")
    db.ask_for_password(role)
    url = server.url(db.name, role) + "&application_name=it's%5C"
    wait_until(lambda: benchfeed("status", "--database", url, code=None).code == 3, "the server to ask for it")
    wrap_pg_dump(folder, f'echo "$@" >{folder.parent}/arguments; real')
    shutil.rmtree(folder)
    benchfeed("backup", folder, "--database", url + "&password=s3cr3t")
    arguments = (folder.parent / "arguments").read_text()
    assert "sslmode" not in arguments, "an older pg_dump may not know all of libpq's defaults"
    assert role in arguments and "s3cr3t" not in arguments and len(os.listdir(folder)) == 1
