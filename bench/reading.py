"""Whether reading slows down with a million runs stored."""
import re
import subprocess
import time
from contextlib import ExitStack
from statistics import median
from typing import Any, Callable
from urllib.request import ProxyHandler, build_opener

from private_postgres import Postgres
from rig import ROWS, USUAL_KERNELS, Database, Verdicts, generated_site

LARGE_KERNELS, LARGE_GROUP = 1000, 1000
CALLS_PER_ROUND = 10
Readers = dict[str, Callable[[], object]]


def fill(db: Database, site: Any, rows_per_kernel: int) -> None:
    """By real passes, each over pages that share one row with the last, so boards and events have a history too."""
    db.benchfeed(site, "backfill")
    for stored in range(ROWS, rows_per_kernel, ROWS - 1):
        for kernel, rows in site.rows.items():
            for _ in range(min(ROWS - 1, rows_per_kernel - stored)):
                site.submit(kernel)
            # Each user's best stays, or the board would contradict the stored runs.
            best = {row["id"] for row in site.best_per_user(kernel, "v1.1").values()}
            rows[:-ROWS] = [row for row in rows[:-ROWS] if row["id"] in best]
        site.rendered.clear()
        db.benchfeed(site, "backfill")
    db.sql("VACUUM ANALYZE")


def readers(db: Database, site: Any, servers: ExitStack) -> Readers:
    """All are about the slowest run of one kernel, which has the most runs ranked before it."""
    name = site.kernels[7]["name"]
    digest, user = db.sql(f"SELECT digest, participant_id FROM benchfeed.runs WHERE benchmark = '{name}' "
                          "ORDER BY latency_ns DESC LIMIT 1").split("|")
    server = servers.enter_context(subprocess.Popen(db.command(site, "serve", "--listen", "0"), text=True,
                                                    stderr=subprocess.PIPE))
    servers.callback(server.terminate)
    address = next(found[1] for line in server.stderr or () if (found := re.search(r"listening url=(\S+)", line)))
    opener = build_opener(ProxyHandler({}))

    def command(*arguments: str) -> Callable[[], object]:
        return lambda: subprocess.run(db.command(site, *arguments), check=True, capture_output=True)

    def page(path: str) -> Callable[[], object]:
        return lambda: opener.open(address + path).read()

    return {"show": command("show", digest), "board": command("board", name),
            "runs": command("runs", name, "--limit", str(ROWS)), "status": command("status"),
            "find, one kernel": command("find", "rmsnorm", "896", "bf16"), "find, many": command("find", "attention"),
            "find, nothing": command("find", "987654321"),
            "overview page": page("/"),
            "board page": page(f"/boards/{name}"), "run page": page(f"/runs/{digest}"),
            "comparison page": page(f"/compare/{digest}"), "participant page": page(f"/users/id:{user}"),
            "feed": page("/feed.atom"),
            "list of boards": page("/boards"), "list of events": page("/events"),
            "list of runs": page(f"/benchmarks/{name}")}


def seconds(reader: Callable[[], object]) -> float:
    started = time.perf_counter()
    reader()
    return time.perf_counter() - started


def reading(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    sizes = []
    with ExitStack() as servers:
        for name, kernels, group in (("usual", USUAL_KERNELS, ROWS), ("large", LARGE_KERNELS, LARGE_GROUP)):
            db, site = Database(server, name), generated_site(kernels)
            fill(db, site, group)
            sizes.append(readers(db, site, servers))
        runs = int(db.sql("SELECT count(*) FROM benchfeed.runs"))
        for case in sizes[0]:
            pairs = [[seconds(size[case]) for size in sizes] for _ in range(rounds * CALLS_PER_ROUND)]
            usual, large = (median(times) * 1000 for times in zip(*pairs))
            verdicts.add(f"{case} at {runs:,} runs / usual", large / usual, 3, "times", f"{large:.1f} / {usual:.1f} ms")
