"""How much memory a table of 100,000 rows takes, and whether its time grows in step with its size."""
import os
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Callable

from private_postgres import Postgres
from rig import BINARY, Database, Measurement, Verdicts, measure

ROWS, SOLUTIONS = 100_000, 5
# How many nights a table of so many rows has. None is a table without times.
FORMS: dict[str, Callable[[int], int | None]] = {
    "many nights": lambda rows: rows // 100, "one night": lambda rows: 1, "no times": lambda rows: None}


def write_table(file: Path, rows: int, nights: int | None) -> None:
    """In no order, with a regression now and then."""
    noise, lines = random.Random(1), []
    for row in range(rows):
        series, night = divmod(row, nights or 1)
        shape, solution = divmod(series, SOLUTIONS)
        time = f",{datetime(2020, 1, 1) + timedelta(days=night)}" if nights else ""
        lines.append(f'kernel_{shape % 20},solution_{solution},H100,"n={shape}, dtype=bf16",'
                     f"{noise.gauss(100, 3):.3f},0.{night // 30}{time}\n")
    noise.shuffle(lines)
    file.write_text("benchmark,solution,gpu,shape,latency_us,version" + ",time" * bool(nights) + "\n" + "".join(lines))


def import_table(db: Database, file: Path, rows: int) -> Measurement:
    done = measure(BINARY, "import", str(file), "--source", "lab", "--database", db.url, "--config", os.devnull)
    if int(db.sql("SELECT count(*) FROM benchfeed.run")) != rows:
        raise RuntimeError(f"the import did not store just its {rows} rows")
    return done


def table(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    """The sizes take turns, and medians count: an import is slower if the server happens to vacuum beside it."""
    db = Database(server, "tables")
    with tempfile.TemporaryDirectory() as folder:
        files = {rows: Path(folder) / f"{rows}.csv" for rows in (ROWS // 4, ROWS)}
        for name, nights in FORMS.items():
            imports: dict[int, list[Measurement]] = {rows: [] for rows in files}
            for rows, file in files.items():
                write_table(file, rows, nights(rows))
            for _ in range(rounds):
                for rows, file in files.items():
                    db.empty()
                    imports[rows].append(import_table(db, file, rows))
            again = import_table(db, files[ROWS], ROWS)
            quarter, whole = (median(done.seconds for done in each) for each in imports.values())
            verdicts.add(f"100,000 rows, {name}: memory", max(done.peak_mib for done in (*imports[ROWS], again)), 64,
                         "MiB", f"{whole:.1f} s, and {again.seconds:.1f} s again")
            verdicts.add(f"100,000 rows, {name}: against 25,000", whole / quarter, 5, "times")
