"""Tables as people save them: every form gives the same digests, and what is ambiguous says why."""
import csv
import gzip
import io
import json
import subprocess

import pytest
from support.tables import HEADER, UNDATED, night

COLUMNS = ["benchmark", "solution", "gpu", "shape", "latency_us", "time", "note"]
ROWS = [["softmax", "mine", "H100", "n=4096, dtype=bf16", "10.5", "2026-09-01T01:00:00Z", 'a "quoted"\nbreak; here'],
        ["softmax", "törch", "H100", "dtype=bf16,n=4096", "1234.5", "2026-09-01T01:00:00Z", ""],
        ["gemm", "mine", "MI300X", '{"M": 8, "causal": true, "eps": 1e-6, "bias": null}', "2", "2026-09-02", ""]]
OBJECTS = [{**dict(zip(COLUMNS, row)), "latency_us": float(row[4])} for row in ROWS]


def as_csv(rows=ROWS, columns=COLUMNS, **options):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **options}).writerows([columns, *rows])
    return text.getvalue()


def changed(column, *values):
    return [[*row[:column], value, *row[column + 1:]] for row, value in zip(ROWS, values)]


FORMS = {
    "tabs": as_csv(delimiter="\t"),
    "semicolons and decimal commas": as_csv(changed(4, "10,5", "1.234,5", "2,000"), delimiter=";"),
    "thousands": as_csv(changed(4, "10.50", "1,234.50", "2.000")),
    "UTF-16 and CRLF": as_csv(lineterminator="\r\n", delimiter="\t").encode("utf-16"),
    "a byte order mark and quotes": as_csv(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "CR alone": as_csv(lineterminator="\r"),
    "a title and empty rows": 'Nightly "results, 5" GPUs\n[lab],,\n\n' + as_csv([[], ROWS[0], [""] * 7, *ROWS[1:], []]),
    "other spellings": as_csv(columns=[" Benchmark", "SOLUTION ", "GPU", "Shape", "Latency (µs)", "Time", "Note"]),
    "joined tables": as_csv(ROWS[:1]) + "\ufeff" + as_csv([row[::-1] for row in ROWS[1:]], COLUMNS[::-1]),
    "a row twice, newest first": as_csv(ROWS[::-1] + ROWS[:1]).rstrip(),
    "another unit": as_csv(changed(4, "0.0105", "1.2345", "2e-3")).replace("latency_us", "latency_ms"),
    "units in cells": as_csv(changed(4, "10.5 us", "1.2345ms", "2000 ns")).replace("latency_us", "latency"),
    "other times": as_csv(changed(5, "1788224400", "2026/09/01 03:00 +02:00", "2 Sep 2026")),
    "other shapes": as_csv(changed(3, "{'N': 4096, 'dtype': 'bf16'}", "n = 4096.0; dtype=bf16",
                                   "m=8 causal=True eps=0.000001 bias=None")),
    "gzip": gzip.compress(as_csv().encode()),
    "JSON Lines": "warming up\n" + "".join(json.dumps(row) + "\r\n\n" for row in OBJECTS),
    "a JSON array": json.dumps(OBJECTS),
    "an indented array": json.dumps([*OBJECTS[:2], {**OBJECTS[2], "shape": json.loads(ROWS[2][3])}], indent=2),
    "an array in an object": json.dumps({"host": "a", "results": OBJECTS}, indent=1),
}


def save(lab, content):
    file = lab.folder / "table"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def test_every_form_gives_the_same_runs(lab, db):
    assert lab.read(save(lab, as_csv()), "--strict").cycle["new"] == 3
    assert db.column("SELECT latency_ns FROM runs ORDER BY 1") == [2000, 10500, 1234500]
    manifests = db.contents("manifests")
    for name, content in FORMS.items():
        counts = lab.read(save(lab, content), code=None).cycle
        assert [name, *(counts[key] for key in ("new", "unchanged", "rejected", "failed"))] == [name, 0, 3, 0, 0]
    assert db.contents("manifests") == manifests


def test_a_program_feeds_it_through_a_pipe(lab, benchfeed):
    rows = [night(1, 10, shape=f"n={n}") + "," + "x" * 4000 for n in range(800)]
    with subprocess.Popen(["cat", lab.write(*rows, header=HEADER + ",log")], stdout=subprocess.PIPE) as program:
        assert benchfeed("import", "-", "--source", "lab", stdin=program.stdout).cycle["new"] == 800


BAD_ROWS = [
    ("softmax,a,H100,n=1,10,01/02/2026", "column time: '01/02/2026' is ambiguous, since day and month"),
    ("softmax,a,H100,n=1,10,2026-02-30", "column time: '2026-02-30' is not a time"),
    ("softmax,a,H100,n=1,10,", "column time: it is empty"),
    ("softmax,a,H100,n=1,10,2999-01-01", "lies in the future"),
    ("softmax,,H100,n=1,10,2026-09-01", "column solution: it is empty"),
    ("softmax,a,H100,n=1,nan,2026-09-01", "column latency_us: 'nan' is not a number"),
    ("softmax,a,H100,n=1,10x,2026-09-01", "column latency_us: '10x' is not a number"),
    ("softmax,a,H100,n=1,0,2026-09-01", "'0' is not a positive latency"),
    ("softmax,a,H100,n=1,1e305,2026-09-01", "'1e305' is not a positive latency"),
    ('softmax,a,H100,n=1,"1,234",2026-09-01', "'1,234' is ambiguous"),
    ("softmax,a,H100,n=1,10 ms,2026-09-01", "two units, ms and us"),
    ('softmax,a,H100,"n=1,n=2",10,2026-09-01', "column shape: the shape has two different values for n"),
    ("softmax,a,H100,\x1b[32mn=1\x1b[0m,10,2026-09-01", "colour codes"),
    ("softmax,a,H100,n=1,m=2,10,2026-09-01", "it has 7 cells, and the header 6"),
    ("softmax,a,H100,n=1,10", "it ends before the column time"),
    ('softmax,"a,H100,n=1,10,2026-09-01', "a quote is not closed"),
    ("softmax,\udce9,H100,n=1,10,2026-09-01", "not valid UTF-8"),
    ("x" * 141 + ",a,H100,n=1,10,2026-09-01", "longer than the limit of 140"),
    ("softmax,a,H100,n=1,10," + "9" * (3 << 20), "longer than the limit of 1 MiB")]


def test_a_bad_row_names_its_cause_and_costs_only_itself(lab):
    lines = [line for n, (bad, _) in enumerate(BAD_ROWS) for line in (bad, night(1, 10, shape=f'"n={n}"'))]
    file = save(lab, "\n".join([HEADER, *lines]).encode(errors="surrogateescape"))
    assert lab.read(file).cycle["new"] == len(BAD_ROWS)
    reasons = {int(reason.split()[1].rstrip(",:")): reason for reason in lab.reasons()}
    assert len(reasons) == len(BAD_ROWS)
    for n, (_, cause) in enumerate(BAD_ROWS):
        assert cause in reasons[2 + 2 * n]
    lab.read(save(lab, f"{HEADER}\n{night(1, 10)}\n"), "--strict")
    assert lab.reasons() == []


@pytest.mark.parametrize("text, cause", [
    (f'{json.dumps(OBJECTS[0])}\n{{"benchmark": "cu\n{json.dumps(OBJECTS[1])}', "row 2: "),
    (f'[{json.dumps(OBJECTS[0])}, 7, {json.dumps(OBJECTS[1])}]', "row 2: it is not a JSON object"),
    (json.dumps(OBJECTS[:2])[:-1], "row 3: the array ends without its ]")], ids=["cut line", "no object", "cut array"])
def test_damaged_json_costs_only_its_row(lab, text, cause):
    assert lab.read(save(lab, text)).cycle["new"] == 2
    (reason,) = lab.reasons()
    assert reason.startswith(cause)


def test_of_two_figures_for_one_result_neither_is_stored(lab, benchfeed):
    lab.add(night(1, 10), night(2, 12), night(1, 11))
    benchfeed("replay", "--source", "lab")
    assert lab.history() == [(2, 12, True)]
    assert [reason.split(" has a different")[0] for reason in lab.reasons()] == [
        "row 2, column latency_us: it has 10, and row 4", "row 4, column latency_us: it has 11, and row 2"]


@pytest.mark.parametrize("text, cause", [
    (UNDATED.replace("_us", "") + "\nsoftmax,a,H100,n=1,10", "row 2, column latency: 10 has no unit"),
    ("A title\nKernel;Solution;GPU;Time (ms)\na;b;c;1",
     "lacks the columns benchmark, latency; a [source] section can map other names. "
     "Its columns are: Kernel, Solution, GPU, Time (ms)"),
    ('[{"kernel": "a", "gpu": "b"}, {"ms": 1}]', "Its columns are: kernel, gpu, ms"),
    (f"{HEADER}\n".encode("utf-16-le"), "UTF-16 with a byte order mark"),
    ("", "it is empty")], ids=["unit", "columns", "members", "no mark", "empty"])
def test_a_file_that_cannot_be_read_says_why(lab, db, text, cause):
    assert cause in lab.read(save(lab, text), code=1).stdout
    assert db.count("runs") == 0


def test_two_columns_for_the_latency_are_ambiguous(lab):
    lab.add(night(1, 10) + ",0.02", night(2, "") + ",0.02", header=HEADER + ",latency_ms")
    assert lab.history() == [(2, 20, True)]
    assert "both it and an earlier column latency_us" in lab.reasons()[0]


def test_a_dry_run_shows_the_first_rows(lab, db):
    file = lab.write(*(night(day, 10.5, shape='"n=4096,dtype=bf16"') for day in range(1, 9)))
    shown = [line.strip() for line in lab.read(file, "--dry-run").stdout.splitlines() if "softmax" in line]
    assert len(shown) == 5 and db.count("runs") == 0
    assert shown[0] == ("benchmark softmax; solution mine; gpu H100; shape dtype=bf16,n=4096; latency 10.5 µs; "
                        "time 2026-09-01T01:00:00Z")
    assert lab.read(file, "--dry-run", "--json").json["sources"][0]["first_rows"][0]["latency_ns"] == 10500


# ---- Sections ----

def test_a_section_maps_any_table(lab, db):
    lab.configure("""[source lab]
        type = table
        where = Status=success, kind = speed
        benchmark = {op}_{mode}
        solution = {Impl Name}
        latency = {time}
        unit = ms
        statistic = p50
        gpu = NVIDIA L4
        shape = {x}={size}, {K}, {k}, {extra}
        participant = {who}
        baseline = cublas, torch""")
    lab.add('success,speed,top,fwd,torch,0.5,T,8,64,4,"{""pad"": null}",ada', "failed,speed,top,fwd,x,0,T,8,64,4,,ada",
            "success,memory,top,fwd,x,9,T,8,64,4,,ada",
            header="status,kind,op,mode,impl_name,time,x,size,K,k,extra,who", options=["--strict"])
    assert db.rows("SELECT benchmark, solution, gpu, latency_ns, participant, is_baseline FROM runs") == [
        {"benchmark": "top_fwd", "solution": "torch", "gpu": "NVIDIA L4", "latency_ns": 500000, "participant": "ada",
         "is_baseline": True}]
    assert sorted(db.value("SELECT axes FROM workloads").values()) == [4, 8, 64]
    assert db.spec(db.value("SELECT digest FROM runs"))["timing"] == {
        "primaryStatistic": "median", "latencyNs": {"median": 500000}}


def test_a_flat_table_may_have_the_members_of_a_trace(lab, db):
    lab.configure("[source lab]\ntype = table\nbenchmark = {definition}\nshape = {workload}")
    row = {"definition": "norm", "workload": "n=1", "solution": "a", "gpu": "L4", "latency_ms": 1}
    assert [lab.read(save(lab, json.dumps(rows)), "--strict").cycle["new"] for rows in ([], row)] == [0, 1]


def test_a_filter_that_lets_no_row_through_is_reported(lab):
    lab.configure("[source lab]\ntype = table\nwhere = gpu=B200")
    lab.add(night(1, 10), night(2, 10))
    assert lab.reasons() == ["none of the table's 2 rows has gpu=B200"]


@pytest.mark.parametrize("key, cause", [
    ("latency = Runtime", "as in {Runtime}"), ("unit = cycles", "'cycles' is not s, ms"),
    ("gpu = {gpu", "braces go around"), ("shape = m", "neither name=value"), ("where = ok", "not column=value"),
    ("regression = 0.1", "not a percentage")])
def test_a_wrong_key_is_refused(lab, key, cause):
    lab.configure(f"[source lab]\ntype = table\n{key}")
    assert cause in lab.add(night(1, 10), code=2).stderr


def test_a_table_without_a_source_goes_only_where_it_clearly_belongs(lab, benchfeed, db):
    file = lab.write(night(1, 10))
    assert "--source lab" in benchfeed("import", file, code=1).stderr
    lab.configure("[source a]\ntype = table\n[source b]\ntype = table")
    assert "fits both a and b" in benchfeed("import", file, code=2).stderr
    lab.configure("[source a]\ntype = table\nsolution = {impl}\n[source b]\ntype = table")
    benchfeed("import", file)
    assert db.column("SELECT source FROM runs") == ["b"]
