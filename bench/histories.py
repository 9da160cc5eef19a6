"""What it costs to merge two archives that have read one board in turns."""
import json
import os
import random
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

from private_postgres import Postgres
from rig import BINARY, Database, Measurement, Verdicts, measure

ENTRANTS, FEW, MANY = 100, 500, 5000


def save_readings(folders: list[Path], count: int) -> None:
    """Each goes to the next folder in turn, and in each an entrant has improved."""
    pick, start = random.Random(1), datetime(2026, 1, 1)
    entries: list[dict[str, Any]] = [
        {"user_id": user, "username": f"Entrant {user}", "submission_id": user, "latency_ms": 1.0,
         "sol_score": 0.1 + user / 1000} for user in range(ENTRANTS)]
    for number in range(count):
        entry = pick.choice(entries)
        entry.update(submission_id=ENTRANTS + number, sol_score=round(entry["sol_score"] + pick.uniform(0, 0.01), 6))
        entries.sort(key=lambda each: -each["sol_score"])
        board = {"kernel_id": 1, "kernel_name": "gemm", "gpu_type": "B200", "evaluation_stack_version": "v1.1",
                 "rankings": [{**each, "rank": rank} for rank, each in enumerate(entries, 1)]}
        saved = {"retrieved_at": f"{start + timedelta(minutes=number):%FT%TZ}", "response": {"data": board}}
        (folders[number % len(folders)] / f"{number:05}.json").write_text(json.dumps(saved))


def merge(server: Postgres, rounds: int, count: int) -> list[Measurement]:
    db = Database(server, "histories")

    def benchfeed(command: str, path: Path) -> Measurement:
        return measure(BINARY, command, str(path), "--database", db.url, "--config", os.devnull)

    folders = [server.folder / f"{name}-{count}" for name in ("ours", "theirs")]
    ours, theirs = (folder.with_suffix(".jsonl.zst") for folder in folders)
    for folder in folders:
        folder.mkdir()
    save_readings(folders, count)
    for folder, file in zip(folders, (ours, theirs)):
        db.empty()
        benchfeed("import", folder)
        benchfeed("snapshot", file)
    merges = []
    for _ in range(rounds):
        db.empty()
        benchfeed("import", ours)
        merges.append(benchfeed("import", theirs))
        if int(db.sql("SELECT count(*) FROM benchfeed.board_span")) != count:
            raise RuntimeError("the merge did not store every reading")
    return merges


def histories(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    few, many = (merge(server, rounds, count) for count in (FEW, MANY))
    seconds = [median(done.seconds for done in each) for each in (few, many)]
    verdicts.add("merging ten times a board's readings", seconds[1] / seconds[0], 15, "times",
                 f"{seconds[1]:.1f} s for {MANY} / {seconds[0]:.2f} s for {FEW}")
    verdicts.add("peak memory of that merge", max(done.peak_mib for done in many), 48, "MiB")
