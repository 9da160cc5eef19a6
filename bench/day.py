"""A busy day, played to the real daemon one minute at a time. docs/reference/performance.md has the method."""
import json
import math
import os
import random
import signal
import subprocess
import time
from collections import Counter, defaultdict
from email.utils import formatdate
from pathlib import Path
from typing import Any, Iterator

from private_postgres import Postgres
from rig import Database, Verdicts
from support.loopback import Handler
from support.sol_site import SolSite, made_up_kernel

KERNELS = {"L1": 94, "L2": 82, "Quant": 33, "FlashInfer-Bench": 26}
COLLECTION_SUBMISSIONS, SINGLE_SUBMISSIONS = 12, 600
DAY, COLLECTION_WAIT, LONGEST_SINGLE_WAIT, LONGEST_PLAY = 24 * 60, 6 * 60, 60, 38 * 60  # minutes
WITHHELD = {"unlisted": {"submission_mode": "private"}, "listed in flight": {"status": "PENDING_RESULT"}}


class Clock:
    """The time of day for the database, the daemon and the site. It runs normally between jumps."""

    def __init__(self, folder: Path) -> None:
        self.file, self.offset = folder / "clock", 0
        self.midnight = (int(time.time()) // 86400 + 2) * 86400
        self.environment = {"LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
                            "FAKETIME_TIMESTAMP_FILE": str(self.file), "FAKETIME_NO_CACHE": "1",
                            "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
        self.jump_to(-1)

    def jump_to(self, minute: int) -> None:
        self.offset = self.midnight + 60 * minute + 1 - int(time.time())
        draft = self.file.with_suffix(".new")
        draft.write_text(f"+{self.offset}\n")
        draft.chmod(0o644)
        draft.replace(self.file)


def make_site(clock: Clock) -> Any:
    class Dated(Handler):  # type: ignore[misc]
        def date_time_string(self, timestamp: Any = None) -> str:
            return formatdate(time.time() + clock.offset, usegmt=True)

    site = SolSite(kernels=0)
    for collection, size in KERNELS.items():
        for _ in range(size):
            site.add_kernel({**made_up_kernel(len(site.kernels) + 1, workloads=1), "tags": [collection]}, rows=3)
    site.start()
    site.server.RequestHandlerClass = Dated
    return site


def submissions(seed: int) -> dict[int, list[tuple[int, float]]]:
    """By the minute whose tick first sees them: each kernel that gets a row, and when that is released."""
    pick = random.Random(seed)
    due: dict[int, list[tuple[int, float]]] = defaultdict(list)
    for _ in range(COLLECTION_SUBMISSIONS):
        at = pick.uniform(0, DAY)
        due[math.ceil(at)] += [(kernel, at + COLLECTION_WAIT) for kernel in range(1, KERNELS["L1"] + 1)]
    for _ in range(SINGLE_SUBMISSIONS):
        at = pick.uniform(0, DAY)
        due[math.ceil(at)].append((pick.randint(1, sum(KERNELS.values())), at + pick.uniform(0, LONGEST_SINGLE_WAIT)))
    return due


def passes(daemon: Any, events: Counter[str]) -> Iterator[Any]:
    line = None
    for line in map(json.loads, daemon.stderr):
        events[line["event"]] += 1
        if line["event"] == "cycle.done":
            yield line
    raise RuntimeError(f"the daemon ended with {daemon.wait()}, after: {line}")


def play(db: Database, site: Any, clock: Clock, withheld: dict[str, str], seed: int) -> tuple[list[float], int]:
    """Returns each result's delay in minutes, and how often the budget ran out."""
    due, releases, released, delays = submissions(seed), defaultdict(list), {}, []
    total = sum(map(len, due.values()))
    events: Counter[str] = Counter()
    with subprocess.Popen(db.command(site, "daemon", "--log-format", "json"), stderr=subprocess.PIPE, text=True,
                          env={**os.environ, **clock.environment}) as daemon:
        try:
            ticks = passes(daemon, events)
            next(ticks)
            site.requests.clear()
            for minute in range(LONGEST_PLAY):
                for kernel, release_at in due[minute]:
                    releases[math.ceil(release_at)].append((site.submit(kernel, **withheld), release_at))
                for row, release_at in releases[minute]:
                    row.update(submission_mode="release", status="COMPLETED")
                    released[f"submission/{row['id']}"] = release_at
                clock.jump_to(minute)
                daemon.send_signal(signal.SIGHUP)
                if next(ticks)["new"]:
                    waiting = ",".join(released)
                    stored = db.sql("SELECT external_id FROM benchfeed.run WHERE state = 'live' "
                                    f"AND external_id = ANY ('{{{waiting}}}')")
                    delays += [minute - released.pop(external_id) for external_id in stored.split()]
                if minute >= DAY and len(delays) == total:
                    break
        finally:
            daemon.terminate()
    return sorted(delays) + [math.inf] * (total - len(delays)), events["budget.spent"]


def day(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    """One day for each way of withholding. They are seeded, so more rounds would say the same."""
    del rounds
    for seed, (name, withheld) in enumerate(WITHHELD.items(), 1):
        clock = Clock(server.folder)
        server.stop()
        server.environment = clock.environment
        server.start()
        site = make_site(clock)
        delays, spent = play(Database(server, "day"), site, clock, withheld, seed)
        site.stop()
        kinds = Counter("index" if path.endswith("/kernels") else path.split("?")[0].split("/")[2]
                        for path in site.requests)
        verdicts.add(f"a day, {name}: not stored", delays.count(math.inf), 0, "", f"of {len(delays)} results")
        verdicts.add(f"a day, {name}: 95% within", delays[math.ceil(0.95 * len(delays)) - 1], 30, "min",
                     f"median {delays[len(delays) // 2]:.0f}, longest {delays[-1]:.0f}")
        verdicts.add(f"a day, {name}: requests", len(site.requests) / 1000, 15, "1,000",
                     f"{len(site.requests)}: {dict(kinds)}; budget spent {spent} times")
