"""A file's encoding is that of its byte order mark, or else UTF-8. The time zone changes nothing."""
import json
import socket
from datetime import datetime, timezone

import pytest
from support.catalog import catalog_lines
from support.faults import open_rejects
from support.flashinfer_site import FlashinferSite
from support.loopback import encode

INVALID = {
    "Windows-1252": ('{\n"a": "é"}'.encode("cp1252"), "not valid UTF-8 at line 2, byte 9 of the file: save it"),
    "cut": ('{\n\n"é'.encode()[:-1], "not valid UTF-8 at line 3, byte 5 of the file"),
    "lone surrogate": ('\ufeff{\n"\ud800"}'.encode("utf-16-le", "surrogatepass"),
                       "not valid UTF-16LE at line 2, byte 9 of the file: it is damaged"),
    "odd length": ("\ufeff{}".encode("utf-16-be") + b"\0", "not valid UTF-16BE at line 1, byte 7"),
}


@pytest.fixture
def exported(benchfeed, site):
    """A manifest with characters of two, three and four bytes, as a line of `export`."""
    site.submit(1, user_id=7, username="Zoë 名前 🚀")
    benchfeed("backfill")
    lines = [json.dumps(row, ensure_ascii=False) for row in benchfeed("export").json_lines]
    return next(line for line in lines if "Zoë 名前 🚀" in line)


def test_the_mark_names_the_encoding(benchfeed, exported, tmp_path):
    file = tmp_path / "manifest"
    for encoding in "utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be":
        file.write_bytes(("\ufeff" + exported).encode(encoding))
        assert benchfeed("digest", file).stdout.strip() == json.loads(exported)["digest"], encoding
    file.write_bytes(exported.encode("utf-16-le"))
    assert "not valid UTF-8 at line 1" in benchfeed("digest", file, code=1).stderr


def test_standard_input_may_be_a_socket(benchfeed, exported):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(exported.encode())
        ours.shutdown(socket.SHUT_WR)
        assert benchfeed("digest", "-", stdin=theirs).stdout.strip() == json.loads(exported)["digest"]


@pytest.mark.parametrize("fault", INVALID)
def test_an_invalid_file_is_named_with_the_cause_and_place(benchfeed, db, site, tmp_path, fault):
    content, message = INVALID[fault]
    bad, kernel, rows = tmp_path / "bad", tmp_path / "kernel", tmp_path / "rows"
    bad.write_bytes(content)
    kernel.write_bytes(site.reply("/api/kernels/1")[1])
    rows.write_bytes(site.reply("/api/submissions?kernel_id=1")[1])
    for arguments, code in (("digest", bad), 1), (("status", "--config", bad), 2), (("import", bad, kernel, rows), 1):
        said = benchfeed(*arguments, code=code).stderr
        assert any(str(bad) in line and message in line for line in said.splitlines()), said
    assert db.count("runs") == 3


def test_a_saved_reply_in_another_encoding_stores_no_garbled_name(benchfeed, db, site, tmp_path):
    site.submit(1, username="Zoë")
    (tmp_path / "kernel").write_bytes(site.reply("/api/kernels/1")[1])
    rows = json.loads(site.reply("/api/submissions?kernel_id=1")[1])
    (tmp_path / "rows").write_bytes(json.dumps({"url": "u", "reply": rows}, ensure_ascii=False).encode("cp1252"))
    assert "not valid UTF-8 at line 1" in benchfeed("import", tmp_path, code=1).stderr
    assert db.count("runs") == 0


@pytest.mark.parametrize("log", ["", "x" * 1_500_000], ids=["small", "streamed"])
def test_a_bad_byte_among_traces_costs_only_its_line(benchfeed, db, tmp_path, log):
    dataset = FlashinferSite(definitions=1, workloads=3)
    path = dataset.traces_path("norm_h128", "model-a")
    for trace, text in zip(dataset.files[path], (log, "BAD", log)):
        trace["evaluation"]["log"] = text
    dataset.files[path] = encode(dataset.files[path]).replace(b"BAD", b"\xe9")
    dataset.commit()
    benchfeed("import", dataset.check_out(tmp_path), "--revision", dataset.revision)
    benchfeed("replay", "--source", "flashinfer-bench")
    (reason,) = open_rejects(db).values()
    assert reason.startswith("line 2: not valid UTF-8") and db.count("runs") == 5


def test_a_bad_byte_in_a_catalog_costs_only_its_line(benchfeed, other_db, exported, tmp_path):
    lines = catalog_lines(benchfeed)
    lines.insert(1, {"table": "projects", "row": {"name": "BAD"}})
    (tmp_path / "catalog").write_bytes(encode(lines).replace(b"BAD", b"\xe9"))
    done = benchfeed("import", tmp_path / "catalog", "--database", other_db.url, code=1)
    assert "line 2: not valid UTF-8" in done.stderr and other_db.count("runs") == 10


def test_a_zone_with_leap_seconds_moves_no_time(benchfeed, db, site, tmp_path):
    kernel, rows = tmp_path / "kernel", tmp_path / "rows"
    kernel.write_bytes(site.reply("/api/kernels/1")[1])
    rows.write_bytes(site.reply("/api/submissions?kernel_id=1")[1])
    benchfeed("import", kernel, rows, "--fetched-at", "2026-10-01", env={"TZ": "right/UTC"})
    assert db.column("SELECT DISTINCT first_seen_at FROM runs") == [datetime(2026, 10, 1, tzinfo=timezone.utc)]
