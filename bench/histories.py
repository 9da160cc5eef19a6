"""What it costs to merge two archives that have read one board in turns."""
import os
import random
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from private_postgres import Postgres
from rig import BINARY, Database, Measurement, Verdicts, measure
from support.snapshots import write

ENTRANTS, FEW, MANY = 100, 500, 5000


def write_snapshots(files: list[Path], count: int) -> None:
    """Each reading goes to the next file in turn, and in each an entrant has improved."""
    pick, start = random.Random(1), datetime(2026, 1, 1)
    entries: list[dict[str, Any]] = [
        {"participant_id": str(user), "participant": f"Entrant {user}", "submission_id": user, "latency_ns": 1000,
         "score": 0.1 + user / 1000, "metrics": {}} for user in range(ENTRANTS)]
    readings = []
    for number in range(count):
        entry = pick.choice(entries)
        entry.update(submission_id=ENTRANTS + number, score=round(entry["score"] + pick.uniform(0, 0.01), 6))
        entries.sort(key=lambda each: -float(each["score"]))
        readings.append({"read_at": [f"{start + timedelta(minutes=number):%FT%TZ}"],
                         "fingerprint": f"sha256:{number + 1:064x}",
                         "entries": [{**each, "rank": rank} for rank, each in enumerate(entries, 1)]})
    for turn, file in enumerate(files):
        own: list[dict[str, Any]] = readings[turn::len(files)]
        last = own[-1]["read_at"][0]
        board = {"record": "board", "key": "kernel/1", "gpu": "B200", "stack": "v1.1", "name": "gemm",
                 "last_read_at": last}
        write(file, [{"format": "benchfeed-snapshot", "version": 1},
                     {"record": "source", "name": "sol-execbench", "title": "SOL-ExecBench"},
                     *({**board, **reading} for reading in own),
                     {"record": "end", "runs": 0, "newest_reading_at": last}])


def merge(server: Postgres, rounds: int, count: int) -> list[Measurement]:
    db = Database(server, "histories")
    files = [server.folder / f"{name}.jsonl" for name in ("ours", "theirs")]
    write_snapshots(files, count)
    merges = []
    for _ in range(rounds):
        db.empty()
        imports = [measure(BINARY, "import", str(file), "--database", db.url, "--config", os.devnull)
                   for file in files]
        merges.append(imports[-1])
        if int(db.sql("SELECT count(*) FROM benchfeed.board_span")) != count:
            raise RuntimeError("the merge did not store every reading")
    return merges


def histories(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    few, many = (merge(server, rounds, count) for count in (FEW, MANY))
    seconds = [median(done.seconds for done in each) for each in (few, many)]
    verdicts.add("merging ten times a board's readings", seconds[1] / seconds[0], 15, "times",
                 f"{seconds[1]:.1f} s for {MANY} / {seconds[0]:.2f} s for {FEW}")
    verdicts.add("peak memory of that merge", max(done.peak_mib for done in many), 48, "MiB")
