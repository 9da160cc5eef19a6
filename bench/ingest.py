"""How fast and how frugal a pass is."""
import json
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

from private_postgres import Postgres, program
from rig import ROWS, USUAL_KERNELS, Database, Verdicts, generated_site, measure

DELAY = 0.1
IDLE_SECONDS = 10
Samples = dict[str, list[float]]


def measure_passes(db: Database, site: Any, samples: Samples) -> None:
    db.empty()
    for name in ("cold", "unchanged"):
        wal_before = db.wal_bytes()
        done = db.benchfeed(site, "backfill")
        samples[name].append(done.seconds)
        samples[f"{name} wal"].append(db.wal_bytes() - wal_before)
        samples["backfill"].append(done.peak_mib)
        if name == "cold":
            samples["bytes"].append(int(db.sql("SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
                                               "WHERE relnamespace = 'benchfeed'::regnamespace AND relkind = 'r'")))
    for command in ("replay", "export", "verify"):
        samples[command].append(db.benchfeed(site, command).peak_mib)


def measure_restore(db: Database) -> float:
    dump = db.server.folder / "dump"
    subprocess.run([program("pg_dump"), "-Fc", "-f", dump, db.url], check=True)
    db.empty()
    return measure(program("pg_restore"), "-d", db.url, str(dump)).seconds


def ingest(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    db = Database(server, "ingest")
    usual_site, large_site = generated_site(USUAL_KERNELS), generated_site(10 * USUAL_KERNELS)
    usual: Samples = defaultdict(list)
    large: Samples = defaultdict(list)
    for site in (usual_site, large_site):
        db.benchfeed(site, "backfill", "--dry-run")
    for _ in range(rounds):
        measure_passes(db, usual_site, usual)
        usual["restore"].append(measure_restore(db))
        measure_passes(db, large_site, large)

    cold, restore, unchanged, wal = (median(usual[name]) for name in ("cold", "restore", "unchanged", "cold wal"))
    verdicts.add("cold backfill / pg_restore", cold / restore, 1.5, "times", f"{cold:.2f} s / {restore:.2f} s")
    verdicts.add("unchanged pass / cold: time", unchanged / cold, 0.1, "times", f"{unchanged:.3f} s")
    verdicts.add("unchanged pass / cold: WAL", 100 * median(usual["unchanged wal"]) / wal, 1, "%",
                 f"{median(usual['unchanged wal']) / 1024:.0f} KiB / {wal / 2**20:.1f} MiB")
    verdicts.add("ten times the size", median(large["cold"]) / cold, 12, "times", f"{median(large['cold']):.1f} s")
    for command in ("backfill", "replay", "export", "verify"):
        verdicts.add(f"peak memory of {command}", max(usual[command] + large[command]), 32, "MiB",
                     f"{max(usual[command]):.1f} at the usual size, {max(large[command]):.1f} at ten times")
    verdicts.add("tables and indexes per run", median(usual["bytes"]) / (USUAL_KERNELS * ROWS) / 1024, 4.5, "KiB")


def delay(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    """The baseline is the delay alone, summed: no client that waits for each reply can be quicker."""
    db, site = Database(server, "delay"), generated_site(USUAL_KERNELS)
    db.benchfeed(site, "backfill", "--dry-run")
    site.intercept = lambda *_: time.sleep(DELAY)
    times, requests = [], 0
    for _ in range(rounds):
        db.empty()
        done = db.benchfeed(site, "backfill", "--json", keep_output=True)
        times.append(done.seconds)
        requests = json.loads(done.output)["requests"]
    verdicts.add("100 ms per reply / one after another", median(times) / (requests * DELAY), 1 / 6, "times",
                 f"{median(times):.1f} s for {requests} requests")


def context_switches(pid: int) -> int:
    return sum(int(count) for status in Path(f"/proc/{pid}/task").glob("*/status")
               for count in re.findall(r"ctxt_switches:\s+(\d+)", status.read_text()))


def idle(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    db, site = Database(server, "idle"), generated_site(USUAL_KERNELS)
    command = db.command(site, "daemon", "--interval", f"{rounds * IDLE_SECONDS + 60}s", "--listen", "0")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon:
        next(line for line in daemon.stderr or () if "cycle.done" in line)
        time.sleep(1)  # the pass's last steps
        wake_ups = []
        for _ in range(rounds):
            before = context_switches(daemon.pid)
            time.sleep(IDLE_SECONDS)
            wake_ups.append(context_switches(daemon.pid) - before)
        daemon.terminate()
    verdicts.add("wake-ups between ticks", sum(wake_ups), 0, "", f"in {rounds * IDLE_SECONDS} s, over all threads")
