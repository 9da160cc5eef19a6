"""How much memory a GPU MODE board with 100,000 runs takes."""
from private_postgres import Postgres
from rig import Database, Verdicts
from support.gpu_mode_site import GpuModeSite

RUNS = 100_000
SOURCE = ("--source", "gpu-mode")


def site_with_large_board(users: int) -> GpuModeSite:
    """Every tenth run is its user's best so far, and so could be on a board."""
    site = GpuModeSite(filled=False)
    site.add_board(1, "large")
    for run in range(RUNS // users):
        for user in range(users):
            site.submit(1, str(10**18 + user), H100=(2 if run % 10 else 1) - run / RUNS + user / 10**9)
    return site


def large_board(server: Postgres, rounds: int, verdicts: Verdicts) -> None:
    """Once, whatever the rounds: peak memory hardly varies."""
    db = Database(server, "large_board")
    for users in (1000, 25):
        db.empty()
        with site_with_large_board(users) as site:
            for case, command in (("backfill", "backfill"), ("unchanged", "backfill"), ("replay", "replay")):
                done = db.benchfeed(site, command, *SOURCE)
                if int(db.sql("SELECT count(*) FROM benchfeed.run")) != RUNS:
                    raise RuntimeError(f"{command} did not store all {RUNS} runs")
                verdicts.add(f"100,000 runs of {users} users: {case}", done.peak_mib, 64, "MiB",
                             f"{done.seconds:.1f} s")
