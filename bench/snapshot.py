"""What it costs to write an archive as one file, and to merge that."""
import os
from statistics import median

from private_postgres import Postgres
from rig import BINARY, ROWS, USUAL_KERNELS, Database, Measurement, Verdicts, generated_site, measure


def snapshot(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    db, site = Database(server, "snapshot"), generated_site(10 * USUAL_KERNELS)
    file = server.folder / "archive.jsonl.zst"

    def benchfeed(command: str) -> Measurement:
        return measure(BINARY, command, str(file), "--database", db.url, "--config", os.devnull)

    db.benchfeed(site, "backfill", "--dry-run")
    cold, written, replaced, merged, again = [], [], [], [], []
    for _ in range(rounds):
        db.empty()
        cold.append(db.benchfeed(site, "backfill").seconds)
        file.unlink(missing_ok=True)
        written.append(benchfeed("snapshot"))
        replaced.append(benchfeed("snapshot"))  # which also checks the file that it replaces
        db.empty()
        merged.append(benchfeed("import"))
        if int(db.sql("SELECT count(*) FROM benchfeed.run")) != 10 * USUAL_KERNELS * ROWS:
            raise RuntimeError("the import did not store every run")
        again.append(benchfeed("import"))

    seconds = [median(done.seconds for done in each) for each in (written, merged, again, replaced)]
    verdicts.add("snapshot / cold backfill", seconds[0] / median(cold), 0.6, "times",
                 f"{seconds[0]:.1f} s / {median(cold):.1f} s")
    verdicts.add("the same over an earlier snapshot", seconds[3] / median(cold), 0.6, "times", f"{seconds[3]:.1f} s")
    verdicts.add("peak memory of snapshot", max(done.peak_mib for done in written + replaced), 32, "MiB",
                 f"for a file of {file.stat().st_size / 2**20:.1f} MiB")
    verdicts.add("peak memory of its import", max(done.peak_mib for done in merged + again), 32, "MiB")
    verdicts.add("its import / cold backfill", seconds[1] / median(cold), 1.5, "times",
                 f"{seconds[1]:.1f} s / {median(cold):.1f} s; a second import {seconds[2]:.1f} s")
