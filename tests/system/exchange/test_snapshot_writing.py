"""How stored text gets into a snapshot: escaped, whole, and not if it is damaged."""
import hashlib
import json

import pytest
from support.snapshots import records, unpack


def store_manifest(db, body):
    db.rows("INSERT INTO manifest (digest, cursor, kind, body, metadata) "
            f"VALUES ('\\x{hashlib.sha256(body.encode()).hexdigest()}', 1, 'BenchmarkProtocol', $${body}$$, '{{}}')")


def test_manifests_of_any_length_and_characters_come_out_whole(benchfeed, db, tmp_path):
    notes = ["plain", "tab\t", "\x7f", "é\u202e", *(letter * 400_000 for letter in "abcd")]
    benchfeed("backfill")
    for note in notes:
        store_manifest(db, json.dumps({"note": note}, ensure_ascii=False, separators=(",", ":")))
    benchfeed("snapshot", tmp_path / "file")
    *lines, end = records(tmp_path / "file")
    assert sorted(line["manifest"]["note"] for line in lines if "note" in line.get("manifest", {})) == sorted(notes)
    content = b"".join(unpack(tmp_path / "file").splitlines(True)[:-1])
    assert end["content"] == "sha256:" + hashlib.sha256(content).hexdigest()
    assert all(escaped.encode() in content for escaped in ('"tab\\u0009"', '"\\u007f"', '"é\\u202e"'))


@pytest.mark.parametrize("damage", ["body = left(body, -9) || '}'", "body = replace(body, 'passed', 'failed')",
                                    "metadata = left(metadata, -1)"])
def test_a_damaged_manifest_is_named_and_no_file_is_written(benchfeed, db, tmp_path, damage):
    benchfeed("backfill")
    db.rows("ALTER TABLE manifest DROP CONSTRAINT digest_matches_body; "
            f"UPDATE manifest SET {damage} WHERE kind = 'BenchmarkRun'")
    said = benchfeed("snapshot", tmp_path / "file", code=1).stderr
    assert any(f"{digest} is damaged" in said for digest in db.column("SELECT digest FROM runs"))
    assert not (tmp_path / "file").exists()
