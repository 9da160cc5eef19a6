"""What `snapshot` may replace, and files that are made to take long."""
import gzip
import json
import os
import shlex

import pytest
from support.operating import run
from support.sol_site import made_up_kernel
from support.tables import HEADER
from support.traces import traces_of


def test_a_snapshot_with_more_runs_is_replaced_only_when_told(benchfeed, other_db, site, tmp_path):
    path, link = tmp_path / "archive.jsonl.zst", tmp_path / "latest"
    benchfeed("backfill")
    benchfeed("snapshot", path, umask=0o022)
    assert path.stat().st_mode & 0o777 == 0o644
    path.chmod(0o600)
    link.symlink_to(path)
    site.submit(1)
    benchfeed("backfill")
    for _ in range(2):
        assert benchfeed("snapshot", link, "--json", umask=0o022).json["runs"] == 10
    full = path.read_bytes()

    for content, cause in (full, "has 10 runs, and the new snapshot would have 0"), (full[:-20], "cannot be counted"):
        path.write_bytes(content)
        error = benchfeed("snapshot", link, "--database", other_db.url, code=1).stderr
        assert cause in error and "--force" in error and path.read_bytes() == content
    assert benchfeed("snapshot", link, "--force", "--json", "--database", other_db.url).json["runs"] == 0
    assert path.stat().st_mode & 0o777 == 0o600 and link.is_symlink() and len(os.listdir(tmp_path)) == 2


def write_bomb(benchfeed, folder, filler, packer):
    """4 GiB, as 128 frames of 32 MiB."""
    benchfeed("snapshot", folder / "empty")
    run("sh", "-c", f"zstd -dc <empty | head -n 1 | {packer} >start; "
                    f"yes {shlex.quote(filler)} | head -c {32 << 20} | {packer} >frame", cwd=folder)
    (folder / "bomb").write_bytes((folder / "start").read_bytes() + (folder / "frame").read_bytes() * 128)


@pytest.mark.parametrize("packer", ["zstd", "gzip"])
def test_a_bomb_of_short_lines_is_not_searched_to_its_end(benchfeed, tmp_path, packer):
    write_bomb(benchfeed, tmp_path, "{}", packer)
    assert "line 2" in benchfeed("import", tmp_path / "bomb", code=1).stderr


@pytest.mark.parametrize("filler, packer", [("", "zstd"), ("", "gzip"), (" " * 4000, "gzip"),
                                            ('{"record":"source","name":"sol-execbench"' + " " * 4000 + "}", "zstd")],
                         ids=["blank", "blank-gzip", "spaces", "inner-spaces"])
def test_a_bomb_is_refused_at_its_start(benchfeed, db, tmp_path, filler, packer):
    write_bomb(benchfeed, tmp_path, filler, packer)
    done = benchfeed("import", tmp_path / "bomb", code=1)
    assert "the limit of" in done.stderr + done.stdout and db.count("runs") == 0
    if packer == "zstd":
        with open(tmp_path / "bomb", "rb") as piped:
            done = benchfeed("import", "-", stdin=piped, code=1)
        assert "times its size" in done.stderr + done.stdout


TRACE = json.dumps(traces_of(made_up_kernel(1), [1.0] * 4)[0])
FIRST_LINES = {"catalog": '{"table":"sources","row":{}}', "traces": TRACE, "table": HEADER}


@pytest.mark.parametrize("kind, filler", [("catalog", "{}"), ("catalog", "x" * 40), ("traces", "{}"),
                                          ("traces", '{"a":"%s"}' % ("x" * 40)), ("table", ""), ("table", ",,")])
def test_endless_lines_that_say_nothing_are_refused(benchfeed, db, tmp_path, kind, filler):
    """It ends in damage, which only a reader that goes on to the end reports."""
    frame = gzip.compress(f"{filler}\n".encode() * ((8 << 20) // (len(filler) + 1)))
    (tmp_path / "bomb").write_bytes(gzip.compress(f"{FIRST_LINES[kind]}\n".encode()) + frame * 3 + frame[:100])
    done = benchfeed("import", tmp_path / "bomb", *(() if kind == "catalog" else ("--source", "lab")), code=1)
    assert "the limit of" in done.stderr + done.stdout and db.count("runs") == 0
