"""Writes a folder of first inputs for each fuzz target: `python3 -m fuzz.seeds FOLDER`, from tests/."""
import gzip
import json
import sys
from datetime import timedelta
from pathlib import Path
from urllib.parse import quote

from support import flashinfer_site
from support.gpu_mode_site import ADA, BO, CY, GpuModeSite
from support.loopback import encode
from support.snapshots import unpack
from support.sol_site import WINDOW, SolSite, naive_utc

PARSERS = {
    "json": [rb'{"a":[1,-0.5e-7,1e21,true,false,null],"\u20ac\ud83d\ude00":"\n\u0000\ud800","":{}}',
             b"\xef\xbb\xbf[NaN,-Infinity,18446744073709551616,\"\xff\"]"],
    "time": [b"2026-07-05T17:49:49.540123", b"2024-02-29 23:59 +05:30", b"0001-01-01t00:00:00z", b"2026-07-05",
             b"2026-07-05 17:49 UTC", b"1.5h", b"250ms", b"36500d", b"Sun, 06 Sep 2026 18:00:00 GMT",
             b"1790000000.5"],
    "table": [b'Title\n\nBenchmark;solution;gpu;shape;latency_us;time\r\n'
              b'a;b;c;"n=1, d=(1,2) e=x";1.234,5;1 Oct 2026\r\n'
              b'a;"b""\n";c;{"k": [1], "K": null};2,000;1790000000\n#\na;b;c;{\'n\':1};1 ms;2026/10/01\n',
              b"benchmark,solution,gpu,latency,unit,baseline,statistic,version\n"
              b"a,b,c,1e3,ns,b,p50,1\na,b,c,2,s,yes,,\n",
              b'[{"benchmark": "a", "solution": "b", "gpu": "c", "latency_ms":1,"shape":{"n":{"m":0.5}}}, 7,\n{}]',
              b'x\n{"benchmark":"a","solution":"\\u00e9","gpu":"c","latency_s":1,"time":"20261001T010000Z"}\n{"a":\n'],
    "expression": [b"(a + 12) * -b // c % 7 - 9007199254740991", b"d * e - f // g"],
    "config": [b"database = postgresql://u:p%40@h:5/d?sslmode=disable # note\r\nlisten = [::1]:80\n",
               b"[source x]\nbase_url = 'http://u:p@127.0.0.1:1/a'\nrate = 0.5\nmax-reply-size = 32MiB\n",
               b"keep-replies = forever\njson = yes\ntimeout = \"1.5s\" ; note\ndatabase = host='a #b' port=1\n"],
    "parts": [rb'{"url":"a\"}","reply":{"b":[1,{}]}}', b'[{"a":"]"}, 1 ,[null]]',
              b'{"a":1}\n{"b":\n{\n "c":2\n}\nrest'],
    "lines": [b"a\r\n\n  \n" + b"b" * 70 + b"\nc", gzip.compress(b"{}\n" * 9), "é\n{}\n".encode("utf-16")],
    "text": ["é€😀\n\u202e".encode(codec) for codec in ("utf-8-sig", "utf-16", "utf-16-be")]
    + [gzip.compress(b"{}") * 2, gzip.compress("{}".encode("utf-16")), gzip.compress(bytes(70000))],
}


def series(replies):
    """As tests/fuzz/adapter.c reads it."""
    return b"".join(path.encode() + b"\n" + body + b"\f" for path, body in replies)


def sol_execbench():
    site = SolSite(kernels=1, rows=2, workloads=2, date_filter="honoured")
    site.submit(1, is_disqualified=True, disqualification_reason="made up", evaluation_stack_version="v1.0")

    def read(*paths):
        return [(path, site.reply(site.prefix + path)[1]) for path in paths]

    newest = f"/submissions?kernel_id=1&limit={WINDOW}&offset=0"
    kernel = read("/kernels", "/kernels/1")
    rest = read(newest, "/leaderboard/kernel/1/B200", "/leaderboards", "/leaderboard/collection/1/B200")
    rows = site.public(1)
    before = (naive_utc(rows[-1]["submitted_at"]) + timedelta(microseconds=1)).isoformat() + "Z"
    first, second = (encode({"data": {"submissions": page, "total": 3}}) for page in (rows[:2], rows[1:]))
    pages = [(newest, first), (newest[:-1] + "1", second), *read(f"{newest}&submitted_before_utc={quote(before)}")]
    saved = [("saved.json", body) for _, body in kernel + rest[:2]]
    return [series(replies) for replies in (kernel, kernel + rest, kernel + pages, saved)]


def flashinfer_bench():
    site = flashinfer_site.FlashinferSite(definitions=1, workloads=1)
    site.add_trace("norm_h128", "baseline", status="RUNTIME_ERROR", performance=None, correctness=None)
    files = sorted(site.commits[site.commit()].items())
    pages = [f"{flashinfer_site.TREE}{site.revision}/{folder}?recursive=true"
             for folder in ("definitions", "solutions", "traces")]
    index = [(path, site.reply(path)[1]) for path in (flashinfer_site.INDEX, *pages)]
    polled = [(f"{flashinfer_site.DATASET}/resolve/{site.revision}/{path}", body) for path, body in files]
    return [series(index + polled), series(files), series(("saved.json", body) for _, body in files)]


def gpu_mode():
    site = GpuModeSite()
    board = "/leaderboard/1"
    paths = ["/leaderboard-summaries", board, f"{board}/users?q=&limit=100",
             f"{board}/user_trend?user_id={','.join(sorted([ADA, BO, CY]))}", board]
    polled = [(path, site.reply(site.prefix + path)[1]) for path in paths]
    return [series(polled), series(("saved.json", body) for _, body in polled)]


def snapshots():
    """One small file for each kind of record, since a fault ends the reading."""
    for file in sorted(Path(__file__).parents[1].glob("fixtures/snapshot/*/archive.jsonl.zst")):
        header, source, *records = unpack(file).splitlines(keepends=True)
        for record in {json.loads(line)["record"]: line for line in records}.values():
            yield header + source + record + records[-1]


def main(folder):
    adapters = {"adapter-sol-execbench": sol_execbench(), "adapter-flashinfer-bench": flashinfer_bench(),
                "adapter-gpu-mode": gpu_mode()}
    for target, inputs in {**PARSERS, **adapters, "snapshot": snapshots()}.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            (folder / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
