"""Replies that are too large, too deep or without end."""
import gzip
import itertools
import re
from pathlib import Path

import pytest
from support import faults
from support.faults import external_ids, inject, live_ids
from support.loopback import encode

MIB = 2**20
LIST_OF_KERNEL_2 = "kernel_id=2&limit=50&offset=0"


def one_pass_within_256_mib(benchfeed):
    """Through a daemon, whose peak can still be read when the pass is over."""
    daemon = benchfeed.daemon("--retries", 0, interval="1h")
    process = Path(f"/proc/{daemon.popen.pid}")
    peak = int(re.search(r"VmHWM:\s*(\d+) kB", (process / "status").read_text())[1]) * 1024
    assert peak < 256 * MIB or "libasan" in (process / "maps").read_text()
    return daemon.stop()


def endless(handler, body):
    faults.stream(handler, itertools.chain([b'{"data":"'], itertools.repeat(b"x" * MIB)))


def announced(handler, body):
    faults.stream(handler, [b"{"], 2**40)


def gzip_bomb(handler, body):
    handler.answer(200, gzip.compress(b" " * MIB) * 1000 + gzip.compress(body), {"Content-Encoding": "gzip"})


def with_member(text):
    return faults.rewritten(lambda body: b'{"extra":' + text() + b"," + body[1:])


@pytest.mark.parametrize("fault, cause", [
    (endless, "max-reply-size"), (announced, "max-reply-size"), (gzip_bomb, "max-reply-size"),
    (with_member(lambda: b"[" * 64 + b"]" * 64), "nests deeper"), (with_member(lambda: b'{"a":' * MIB), "nests deeper"),
    (with_member(lambda: b"[" + b"{}," * 10 * MIB + b"0]"), "more values")],
    ids=["endless", "announced", "gzip", "65 deep", "far too deep", "values"])
def test_a_reply_past_a_limit_is_refused_alone(benchfeed, db, site, fault, cause):
    inject(site, fault, lambda path: path.endswith(LIST_OF_KERNEL_2))
    (failure,) = one_pass_within_256_mib(benchfeed).logs("fetch.failed")
    assert cause in failure["error"] and "limit" in failure["error"]
    assert live_ids(db) == external_ids(site.rows[1] + site.rows[3])
    assert not benchfeed("backfill", code=1).logs("fetch.retry")


def test_nesting_of_64_is_read(benchfeed, site):
    inject(site, with_member(lambda: b"[" * 63 + b"]" * 63))
    assert benchfeed("backfill").cycle["new"] == 9


def test_the_size_limit_is_a_setting_and_exact(benchfeed, site):
    inject(site, faults.rewritten(lambda body: body.ljust(100_000)))
    assert "99999 bytes" in benchfeed("backfill", "--max-reply-size", 99_999, code=1).logs("fetch.failed")[0]["error"]
    assert benchfeed("backfill", "--max-reply-size", 100_000).cycle["new"] == 9


def test_many_endless_replies_at_once(benchfeed, site):
    faults.grow(site, 20)
    inject(site, endless, lambda path: re.search(r"/leaderboard/kernel/1[2-9]/", path))
    assert one_pass_within_256_mib(benchfeed).cycle["failed"] == 8


def test_many_replies_just_under_the_limit(benchfeed, db, site):
    faults.grow(site, 5)
    padding = b'"' + b"x" * (31 * MIB) + b'"'
    inject(site, with_member(lambda: padding), lambda path: "kernel_id=" in path)
    assert one_pass_within_256_mib(benchfeed).cycle["failed"] == 0
    assert live_ids(db) == external_ids(site.all_rows())


def many_kernels(site):
    return "/kernels", {"kernels": [{"id": n, "gpu_types": list("abcdefghijklmnop")} for n in range(20_000)]}


def many_rows(site):
    row = {key: site.rows[2][0][key] for key in (
        "status", "is_correct", "username", "kernel_name", "gpu_type", "latency_ms", "finished_at")}
    return LIST_OF_KERNEL_2, {"submissions": [{**row, "id": n} for n in range(44_000)]}


def many_null_rows(site):
    return LIST_OF_KERNEL_2, {"submissions": [None] * 390_000}


def long_name(site):
    return "/kernels/2", {**site.kernels[2], "name": "x" * (30 * MIB)}


def many_cases_of_many_tensors(site):
    tensor = {"shape": ["batch_size"] * 8, "dtype": "float32"}
    return "/kernels/2", {**site.kernels[2], "inputs": {f"t{n}": tensor for n in range(60)},
                          "workloads": [{"axes": {"batch_size": n}} for n in range(100_000)]}


@pytest.mark.parametrize("make", [many_kernels, many_rows, many_null_rows, many_cases_of_many_tensors, long_name])
def test_what_comes_of_a_reply_is_bounded_too(benchfeed, site, make):
    ending, data = make(site)
    inject(site, faults.instead(encode({"data": data})), lambda path: path.endswith(ending))
    daemon = one_pass_within_256_mib(benchfeed)
    (refusal,) = daemon.logs("fetch.failed") + daemon.logs("row.rejected")
    assert refusal["url"].endswith(ending) and "limit" in refusal.get("error", refusal.get("reason"))


def test_endless_pages_end(benchfeed, site):
    ids = itertools.count(10**6, -1)
    site.edit_replies("kernel_id=2&", lambda data: data.update(
        submissions=[{**site.rows[2][0], "id": next(ids), "submitted_at": None}], total=10**9))
    benchfeed("backfill")
    assert len(site.asked("kernel_id=2&")) - len(site.asked("user_id=")) == 50


def test_endless_older_pages_end(benchfeed, site):
    pages = itertools.count(1)

    def page(data):
        number = next(pages)
        data.update(total=50, submissions=[{"id": 10**6 - 50 * number - n, "status": "FAILED",
                                            "submitted_at": f"{2025 - number}-01-01T00:00:{59 - n:02}"}
                                           for n in range(50)])
    site.edit_replies("kernel_id=2&", page)
    (failure,) = benchfeed("backfill", code=1).logs("fetch.failed")
    assert "limit of 200" in failure["error"] and len(site.asked("kernel_id=2&")) == 201
