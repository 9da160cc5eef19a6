"""JSON Lines that are too large to hold, from the network and from files."""
import base64
import gzip
import hashlib
import json
import random
import subprocess

import pytest
from support.faults import open_rejects
from support.flashinfer_site import FlashinferSite
from support.loopback import encode

NORM = "norm_h128"
TRACES = FlashinferSite.traces_path(NORM, "model-a")
LIMIT = ("--max-reply-size", "1MiB")
RUNS = 8 + 12
FORMS = {"plain": lambda text: text, "gzip": gzip.compress,
         "zstd": lambda text: subprocess.run(["zstd"], input=text, capture_output=True, check=True).stdout,
         "pretty": lambda text: "".join(json.dumps(json.loads(line), indent=2, ensure_ascii=False) + "\r\n"
                                        for line in text.splitlines()).encode()}


@pytest.fixture
def site():
    """With a file of 4.6 MiB."""
    with FlashinferSite() as running:
        for batch_size in range(10, 22):
            running.add_trace(NORM, "model-a", batch_size, log="é" * 200_000)
        running.commit()
        yield running


@pytest.fixture(params=["poll", "import"])
def read(request, benchfeed, site, tmp_path):
    def commit_and_read(*arguments, **options):
        site.commit()
        if request.param == "poll":
            return benchfeed("backfill", *LIMIT, *arguments, **options)
        return benchfeed("import", site.check_out(tmp_path / "checkout"), "--revision", site.revision,
                         *arguments, env={"BENCHFEED_MAX_REPLY_SIZE": LIMIT[1]}, **options)
    return commit_and_read


@pytest.mark.parametrize("form", FORMS)
def test_a_file_larger_than_a_reply_is_read_and_replayed(benchfeed, db, site, read, form):
    site.files[TRACES + {"gzip": ".gz", "zstd": ".zst"}.get(form, "")] = FORMS[form](encode(site.files.pop(TRACES)))
    assert read("--strict").cycle["new"] == RUNS
    before = db.snapshot()
    assert benchfeed("replay", "--strict").cycle["unchanged"] == RUNS
    assert db.snapshot() == before


def test_bad_and_long_lines_are_rejected_by_number_until_they_are_gone(benchfeed, db, site, read):
    good = site.files[TRACES]
    site.files[TRACES] = [b"[1]", *good[:8], b"", b'{"log": "' + b"x" * 2**21 + b'"}', b"[2]", *good[8:], b"[3]"]
    done = read()
    assert [done.cycle[count] for count in ("new", "rejected", "failed")] == [RUNS, 4, 0]
    reasons = dict(reason.split(": ", 1) for reason in open_rejects(db).values())
    assert set(reasons) == {"line 1", "line 11", "line 12", "line 19"} and "max-reply-size" in reasons["line 11"]
    benchfeed("replay", env={"BENCHFEED_MAX_REPLY_SIZE": LIMIT[1]})
    assert len(open_rejects(db)) == 4
    site.files[TRACES] = [*good[:8], b"[1]", *good[8:]]
    read()
    assert [reason[:7] for reason in open_rejects(db).values()] == ["line 9:"]


def test_of_two_distant_lines_with_one_id_the_first_counts(db, site, read):
    first = site.files[TRACES][0]
    site.files[TRACES] += [site.files[TRACES][1], {**first, "evaluation": {**first["evaluation"], "log": "other"}}]
    done = read()
    assert (done.cycle["new"], done.cycle["unchanged"], db.count("runs")) == (RUNS, 0, RUNS)
    assert ["an earlier line has another result" in reason for reason in open_rejects(db).values()] == [True]


@pytest.mark.parametrize("form", ["gzip", "zstd"])
def test_nothing_is_taken_from_a_damaged_stream(db, site, read, form):
    site.files[TRACES] = FORMS[form](encode(site.files[TRACES]))[:-3]
    assert "cut short or damaged" in read(code=1).stderr
    assert db.count("runs") == 6


def test_a_higher_limit_brings_a_long_line(benchfeed, db, site):
    site.add_trace(NORM, "model-a", log="x" * 2**21)
    site.commit()
    assert benchfeed("backfill", *LIMIT).cycle["rejected"] == 1
    assert benchfeed("backfill", "--strict").cycle["new"] == 1
    assert open_rejects(db) == {}


def test_a_line_too_large_to_keep_is_stored_and_fetched_again_when_needed(benchfeed, db, site):
    log = base64.encodebytes(random.Random(1).randbytes(7 * 2**20)).decode() + "é\U0001f600" * 2**19
    site.add_trace(NORM, "model-a", log=log)
    site.add_trace(NORM, "model-a")
    site.commit()
    assert benchfeed("backfill", "--strict").cycle["new"] == RUNS + 2
    assert db.value("SELECT count(*) FROM manifests WHERE manifest #>> '{spec,evidence,logs,digest}' = %s",
                    "sha256:" + hashlib.sha256(log.encode()).hexdigest()) == 1
    site.files[site.solution_path(NORM, "model-a")]["description"] = "Reworded."
    site.commit()
    site.requests.clear()
    benchfeed("backfill", "--strict")
    assert TRACES in site.files_asked()


def test_an_unchanged_large_file_is_not_fetched_again(benchfeed, db, site):
    path = site.solution_path(NORM, "model-a")
    solution = site.files.pop(path)
    site.commit()
    benchfeed("backfill", *LIMIT)
    site.files[path] = solution
    site.commit()
    site.requests.clear()
    benchfeed("backfill", *LIMIT, "--strict")
    assert (db.count("runs"), site.files_asked(), open_rejects(db)) == (RUNS, [path], {})


def test_a_large_file_of_several_definitions_can_be_piped(benchfeed, db, site, tmp_path):
    paths = sorted((path for path in site.files if path.startswith("traces/")), key=lambda path: "norm_h256" in path)
    (tmp_path / "all").write_bytes(b"".join(encode(site.files.pop(path)) for path in paths))
    site.commit()
    with open(tmp_path / "all", "rb") as piped:
        done = benchfeed("import", site.check_out(tmp_path / "checkout"), "-", "--revision", site.revision, "--strict",
                         env={"BENCHFEED_MAX_REPLY_SIZE": "512KiB"}, stdin=piped)
    assert done.cycle["new"] == RUNS


def test_a_file_past_the_limit_on_the_whole_is_refused(benchfeed, db, site):
    site.intercept = lambda path, handler: path.endswith(TRACES) and handler.answer(200, b"", {"Content-Length": 2**32})
    assert f"larger than the limit of {2**31} bytes" in benchfeed("backfill", code=1).stderr


def test_a_temporary_folder_that_cannot_be_written_is_named(benchfeed, db, site, tmp_path):
    assert "none (TMPDIR)" in benchfeed("backfill", env={"TMPDIR": f"{tmp_path}/none"}, code=1).stderr
    benchfeed("backfill", "--strict")
    assert db.count("runs") == RUNS
