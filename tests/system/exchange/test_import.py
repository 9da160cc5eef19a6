"""Importing replies that someone saved, and checkouts of a dataset."""
import gzip
import json
import os
import random
import socket
from datetime import datetime, timezone

import pytest
from support.flashinfer_site import FlashinferSite

KERNEL, SUBMISSIONS, BOARD = "/kernels/1", "/submissions?kernel_id=1", "/leaderboard/kernel/1/B200"
SAVED_AS = {
    "pretty": lambda text: text.encode(),
    "mark and CRLF": lambda text: ("\ufeff\n" + text + "\n\n").replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16, big end first": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def day(number):
    return datetime(2026, 10, number, tzinfo=timezone.utc)


@pytest.fixture
def save(site, tmp_path):
    """Saves the site's reply under a name that says nothing."""
    def save_reply(path, modified=None):
        file = tmp_path / f"saved-{len(list(tmp_path.iterdir()))}"
        file.write_bytes(site.reply("/api" + path)[1])
        if modified:
            os.utime(file, (modified.timestamp(),) * 2)
        return file
    return save_reply


def everything(db):
    return db.snapshot(), db.count("manifests"), db.count("events"), standings(db)


def standings(db, where="true"):
    return db.rows(f"SELECT * FROM standings WHERE {where} ORDER BY board, valid_from, participant, rank")


def ranks_at(db, moment, board="001_rms_norm"):
    return sorted(db.column("SELECT ARRAY[rank, submission_id] FROM standings WHERE board = %s AND NOT is_reference"
                            " AND valid_from <= %s AND %s < coalesce(valid_to, 'infinity')", board, moment, moment))


def ranks_in(file):
    rankings = json.loads(file.read_text())["data"]["rankings"]
    return sorted([entry["rank"], entry.get("submission_id")] for entry in rankings if not entry.get("is_reference"))


def test_takes_replies_in_any_order_and_twice_adds_nothing(benchfeed, db, site, save):
    files = [save(path) for path in (BOARD, SUBMISSIONS, "/leaderboards", KERNEL, "/kernels")]
    assert benchfeed("import", *files, "--fetched-at", "2026-10-01", "--strict").cycle["new"] == 3
    assert db.column("SELECT DISTINCT first_seen_at FROM runs") == [day(1)]
    assert ranks_at(db, day(1)) == ranks_in(files[0])
    before = everything(db)
    for date in (["--fetched-at", "2026-10-01"], []):
        assert benchfeed("import", *reversed(files), *date).cycle["new"] == 0
    benchfeed("replay")
    assert (everything(db), site.requests) == (before, [])


def test_submissions_of_an_unknown_kernel_say_what_to_import_first(benchfeed, db, save):
    submissions = save(SUBMISSIONS)
    done = benchfeed("import", submissions, "--strict", code=1)
    assert done.cycle["rejected"] == 3
    advice = "import its definition, the reply to /kernels/1"
    assert [advice in line["reason"] for line in done.logs("row.rejected")] == [True] * 3
    benchfeed("import", save(KERNEL))
    assert benchfeed("import", submissions).cycle["new"] == 3
    assert db.count("rejects WHERE resolved_at IS NULL") == 0


@pytest.mark.parametrize("date", [["--fetched-at", "2026-10-01"], []], ids=["dated", "by file time"])
def test_older_rows_add_history_and_undo_nothing(benchfeed, db, site, save, date):
    corrected, disqualified, lost = site.rows[1]
    old_files = save(KERNEL), save(SUBMISSIONS)
    corrected["latency_ms"] = 0.125
    site.rows[1].remove(lost)
    site.rename(corrected["user_id"], "Renamed")
    benchfeed("backfill")
    disqualified["is_disqualified"] = True
    benchfeed("backfill")
    for file in old_files:
        os.utime(file)
    benchfeed("import", *old_files, *date)
    assert (db.run_of(corrected)["latency_ns"], db.run_of(corrected)["participant"]) == (125000, "Renamed")
    assert [db.run_of(row)["state"] for row in (corrected, disqualified, lost)] == ["live", "retracted", "live"]


def test_without_a_date_the_files_time_counts_and_no_poll_changes(benchfeed, db, site, save):
    old, copied = save(BOARD, modified=day(1)), save(BOARD)
    site.submit(1, user_id=7, latency_ms=5.0)
    benchfeed("backfill")
    polled = standings(db)
    os.utime(copied)
    done = benchfeed("import", old, copied)
    assert "modification time" in done.stdout and "Left out: 1 board" in done.stdout
    assert ranks_at(db, day(1)) == ranks_in(old)
    assert polled and standings(db, f"valid_from > '{day(1)}'") == polled


def board_history(site, save, count):
    """Boards that each have a later submission than the one before."""
    files = []
    for number in range(count):
        site.submit(1, user_id=number % 3, latency_ms=0.5 / (number + 1))
        files.append(save(BOARD))
    return files


@pytest.mark.parametrize("seed", range(3))
def test_boards_slot_in_at_their_dates_in_any_order(benchfeed, db, site, save, seed):
    a, b, c = board_history(site, save, 3)
    history = list(enumerate([a, a, b, a, c, c, b], 1))
    for number, file in random.Random(seed).sample(history, len(history)):
        benchfeed("import", file, "--fetched-at", day(number).isoformat())
    assert [ranks_at(db, day(number)) for number, _ in history] == [ranks_in(file) for _, file in history]
    assert ranks_at(db, day(30)) == ranks_in(b)
    before = everything(db)
    benchfeed("replay")
    assert everything(db) == before


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0), (2, 0, 1)])
def test_of_boards_with_one_date_the_later_submission_is_newer(benchfeed, db, site, save, order):
    files = board_history(site, save, 3)
    for index in order:
        benchfeed("import", files[index], "--fetched-at", "2026-10-01")
    moments = db.column("SELECT DISTINCT valid_from FROM standings ORDER BY 1")
    assert [ranks_at(db, moment) for moment in moments] == [ranks_in(file) for file in files]
    assert moments[-1] == day(1)
    before = everything(db)
    benchfeed("import", *files, "--fetched-at", "2026-10-01")
    benchfeed("replay")
    assert everything(db) == before


def test_the_order_in_which_boards_were_copied_means_nothing(benchfeed, db, site, save):
    older, newer = board_history(site, save, 2)
    os.utime(newer, (day(1).timestamp(),) * 2)
    os.utime(older, (day(1).timestamp() + 0.01,) * 2)
    benchfeed("import", older, newer)
    assert ranks_at(db, day(2)) == ranks_in(newer)


@pytest.mark.parametrize("form", SAVED_AS)
def test_reads_files_as_people_save_them(benchfeed, db, site, save, tmp_path, form):
    site.submit(1, user_id=7, username="Zoë 🚀")
    dataset = FlashinferSite(definitions=1)
    files = [save(KERNEL), save(SUBMISSIONS)]
    checkout = dataset.check_out(tmp_path / "checkout")
    for file in files + list(checkout.rglob("*.json*")):
        documents = map(json.loads, file.read_bytes().splitlines())
        text = "\n".join(json.dumps(document, indent=2, ensure_ascii=False) for document in documents)
        file.write_bytes(SAVED_AS[form](text))
    benchfeed("import", *files, checkout, "--revision", dataset.revision, "--strict")
    assert db.count("runs") == 8
    assert db.value("SELECT participant FROM runs WHERE participant_id = '7'") == "Zoë 🚀"


def test_names_each_file_that_is_not_understood_and_imports_the_others(benchfeed, db, save, tmp_path):
    good = [save(KERNEL), save(SUBMISSIONS)]
    bad = {"cut.json": good[0].read_bytes()[:99], "cut.gz": gzip.compress(good[0].read_bytes())[:99], "empty": b"",
           "page.html": b"<html>", "other.json": b'{"data": {}}', "bomb.gz": gzip.compress(b" " * 2_000_000),
           "drifted.json": b'{"data": {"kernel_id": 1, "gpu_type": "B200", "rankings": 3}}'}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "solutions").mkdir()
    done = benchfeed("import", tmp_path, tmp_path / "absent", tmp_path / "solutions",
                     env={"BENCHFEED_MAX_REPLY_SIZE": "1MiB"}, code=1)
    named = {os.path.basename(line["url"]) for line in done.logs() if line["level"] == "error"}
    assert named == {*bad, "absent", "solutions"}
    assert db.count("runs") == 3


def test_reads_a_pipe(benchfeed, db, save):
    reading, writing = os.pipe()
    os.write(writing, save(SUBMISSIONS).read_bytes())
    os.close(writing)
    assert benchfeed("import", "-", save(KERNEL), stdin=reading).cycle["new"] == 3
    os.close(reading)


def test_reads_standard_input_that_is_a_socket(benchfeed, save):
    reading, writing = socket.socketpair()
    with reading:
        with writing:
            writing.sendall(save(SUBMISSIONS).read_bytes())
        assert benchfeed("import", "-", save(KERNEL), stdin=reading).cycle["new"] == 3


def test_reads_standard_input_from_where_it_stands(benchfeed, save, tmp_path):
    """Opening it again would start over, and would need the permission that another user lacks."""
    file, heading = tmp_path / "with-heading", b"read by the shell\n"
    file.write_bytes(heading + save(SUBMISSIONS).read_bytes())
    with file.open("rb", buffering=0) as reading:
        reading.seek(len(heading))
        file.chmod(0)
        assert benchfeed("import", "-", save(KERNEL), stdin=reading).cycle["new"] == 3


@pytest.mark.parametrize("arguments", [[], ["--revision", "0123abc"], ["--fetched-at", "2999-01-01"]])
@pytest.mark.empty_database
def test_bad_usage_stores_nothing(benchfeed, db, save, tmp_path, arguments):
    kernel = save(KERNEL)
    done = benchfeed("import", kernel, FlashinferSite().check_out(tmp_path / "checkout"), *arguments, code=2)
    assert (arguments[0] if arguments else "--revision") in done.stderr
    assert db.value("SELECT to_regclass('manifests')") is None


@pytest.mark.parametrize("date", [["--fetched-at", "2026-10-01"], []], ids=["one date", "by file time"])
def test_a_checkout_that_was_pulled_adds_only_what_changed(benchfeed, db, tmp_path, date):
    dataset = FlashinferSite()
    dataset.files["solutions/README.md"] = b"Made up."
    dataset.commit()
    for file in dataset.check_out(tmp_path).rglob("*"):
        os.utime(file, (day(1).timestamp(),) * 2)
    assert benchfeed("import", tmp_path, "--revision", dataset.revision.upper(), *date, "--strict").cycle["new"] == 8
    dataset.files[dataset.solution_path("norm_h128", "baseline")]["sources"][0]["content"] = "new"
    dataset.add_trace("norm_h256", "model-a")
    dataset.commit()
    dataset.check_out(tmp_path)
    assert benchfeed("import", f"{tmp_path}/", "--revision", dataset.revision, *date, "--strict").cycle["new"] == 1
    before = everything(db)
    benchfeed("import", ".", "--revision", dataset.revision, "--strict", cwd=tmp_path)
    benchfeed("replay", "--source", "flashinfer-bench", "--strict")
    assert everything(db) == before


def test_a_poll_goes_on_from_an_imported_checkout(benchfeed, db, tmp_path):
    dataset = FlashinferSite()
    benchfeed("import", dataset.check_out(tmp_path), "--revision", dataset.revision)
    dataset.add_trace("norm_h128", "model-a")
    dataset.commit()
    done = benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.start())
    dataset.stop()
    assert (done.cycle["new"], db.count("manifests WHERE kind = 'ImplementationRevision'")) == (1, 4)


def test_takes_single_files_of_the_dataset_by_their_content(benchfeed, db, tmp_path):
    dataset = FlashinferSite(definitions=1)
    checkout, revision = dataset.check_out(tmp_path / "checkout"), ["--revision", dataset.revision]
    traces = (checkout / dataset.traces_path("norm_h128", "baseline")).rename(tmp_path / "download")
    assert "import it first" in benchfeed("import", traces, *revision).logs("row.rejected")[0]["reason"]
    solution = checkout / dataset.solution_path("norm_h128", "baseline")
    benchfeed("import", traces, solution.name, checkout / "definitions", *revision, "--strict", cwd=solution.parent)
    assert (db.count("runs"), db.count("rejects WHERE resolved_at IS NULL")) == (2, 0)
    assert db.column("SELECT manifest #>> '{metadata,labels,role}' FROM manifests"
                     " WHERE kind = 'ImplementationRevision'") == ["baseline"]


@pytest.mark.parametrize("date", [["--fetched-at", "2026-11-24"], []], ids=["dated", "by file time"])
def test_real_saved_boards_have_the_ranks_of_their_files(benchfeed, db, conformance, date):
    replies = conformance / "sol-execbench" / "replies"
    benchfeed("import", replies, *date, "--strict")
    files = list(replies.glob("board-*-2026-11-24.json"))
    assert len(files) == 4
    for file in files:
        data = json.loads(file.read_text())["data"]
        name = data.get("kernel_name") or data["collection_name"]
        shown = benchfeed("board", name, "--json").json["standings"]
        assert sorted([row["rank"], row["submission_id"]] for row in shown if not row["is_reference"]) == ranks_in(file)
    older = replies / "board-kernel-10-2026-09-06.json"
    name = json.loads(older.read_text())["data"]["kernel_name"]
    first = db.value("SELECT min(valid_from) FROM standings WHERE board = %s", name)
    assert ranks_at(db, first, name) == ranks_in(older)
