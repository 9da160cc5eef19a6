"""Seeded random lives of each source, and the archives that watch them. All of those must agree.

Each day some things happen at the source, and then it is polled. On some days it is down, or one kind of its replies
fails or comes from a cache. The last days are quiet, so that everything can heal.
"""
import copy
import random
import threading
from contextlib import ExitStack
from datetime import datetime, timezone

from .database import Database
from .flashinfer_site import AUTHORS, FlashinferSite
from .gpu_mode_site import GpuModeSite
from .snapshots import views
from .sol_site import SolSite

RUN_COLUMNS = "digest, external_id, benchmark, participant, comparison_key, state"


class Life:
    """`changes` lists what may happen. `truth` maps each result that should be live to its latency in ns."""

    def __init__(self, site, seed):
        self.site, self.pick = site, random.Random(seed)
        self.deleted, self.story = set(), []

    def live_a_day(self):
        for change in self.pick.choices(self.changes(), k=3):
            self.story.append(change.__name__)
            change()

    def is_definition(self, path):
        return False


class SolLife(Life):
    source = "sol-execbench"

    def __init__(self, seed):
        super().__init__(SolSite(kernels=1, rows=6, seed=seed), seed)
        self.kernel, self.rows = self.site.kernels[1], self.site.rows[1]
        self.workloads = copy.deepcopy(self.kernel["workloads"])

    def changes(self):
        return [self.submit, self.submit, self.withhold, self.publish, self.judge, self.rescore, self.measure_again,
                self.delete, self.rename_user, self.rename_kernel, self.change_workloads, self.change_operation]

    def submit(self, **fields):
        user = self.pick.randrange(100, 104)
        name = next((row["username"] for row in self.rows if row["user_id"] == user), f"Entrant {user}")
        self.site.submit(1, user_id=user, username=name, **fields)

    def withhold(self):
        self.submit(**self.pick.choice([{"status": "PENDING_RESULT"}, {"submission_mode": "private"}]))

    def publish(self):
        for row in self.rows:
            row.update(status="COMPLETED", submission_mode="release")

    def judge(self):
        self.pick.choice(self.rows)["is_disqualified"] ^= True

    def rescore(self):
        self.pick.choice(self.rows)["sol_score"] = self.pick.choice([0.25, 0.75])

    def measure_again(self):
        self.pick.choice(self.rows)["latency_ms"] = self.pick.choice([0.11, 0.12])

    def delete(self):
        if len(self.deleted) < 3:
            self.deleted.add(f"submission/{self.rows.pop(self.pick.randrange(len(self.rows)))['id']}")

    def rename_user(self):
        self.site.rename(self.pick.choice(self.rows)["user_id"], f"Renamed {len(self.story)}")

    def rename_kernel(self):
        self.kernel["name"] = f"001_norm_{len(self.story)}"
        for row in self.rows:
            row["kernel_name"] = self.kernel["name"]

    def change_workloads(self):
        self.kernel["workloads"] = self.workloads[:self.pick.randint(2, 4)]

    def change_operation(self):
        self.kernel["inputs"]["weight"]["dtype"] = self.pick.choice(["float16", "float32", "int8"])

    def is_definition(self, path):
        return path.endswith("/kernels/1")

    def truth(self):
        return {f"submission/{row['id']}": round(row["latency_ms"] * 1e6) for row in self.site.public(1)
                if row["status"] == "COMPLETED" and not row["is_disqualified"]}


class GpuModeLife(Life):
    source = "gpu-mode"

    def __init__(self, seed):
        super().__init__(GpuModeSite(), seed)

    def changes(self):
        return [self.submit, self.submit, self.submit, self.delete_user, self.rename_user, self.change_cases]

    def user(self):
        return self.pick.choice([run["user_id"] for run in self.site.runs if run["board"] == 1])

    def submit(self):
        user = self.pick.choice([self.user(), str(1000 + len(self.story))])
        self.site.submit(1, user, H100=self.pick.randrange(1000, 9000) / 1e6)

    def delete_user(self):
        before = set(self.truth())
        if len({run["user_id"] for run in self.site.runs if run["board"] == 1}) > 2:
            self.site.delete(board=1, user_id=self.user())
        self.deleted |= before - set(self.truth())

    def rename_user(self):
        self.site.users[self.user()] = f"Renamed {len(self.story)}"

    def change_cases(self):
        self.site.boards[1]["benchmarks"] = [{"size": 1024 * self.pick.randint(1, 3)}]

    def truth(self):
        return {f"submission/{run['submission_id']}/{run['gpu_type']}": round(run["score"] * 1e9)
                for run in self.site.runs}


class FlashinferLife(Life):
    source = "flashinfer-bench"
    name = "norm_h128"

    def __init__(self, seed):
        super().__init__(FlashinferSite(definitions=1), seed)

    def changes(self):
        return [self.add_trace, self.add_trace, self.correct_trace, self.change_code, self.change_definition]

    def live_a_day(self):
        super().live_a_day()
        self.site.commit()

    def traces(self):
        return [trace for author in AUTHORS for trace in self.site.files[self.site.traces_path(self.name, author)]]

    def add_trace(self):
        self.site.add_trace(self.name, self.pick.choice(AUTHORS), batch_size=4 + len(self.story))

    def correct_trace(self):
        self.pick.choice(self.traces())["evaluation"]["performance"]["latency_ms"] = self.pick.choice([0.25, 0.5])

    def change_code(self):
        solution = self.site.files[self.site.solution_path(self.name, self.pick.choice(AUTHORS))]
        solution["sources"][0]["content"] = f"# version {len(self.story)}"

    def change_definition(self):
        self.site.files[self.site.definition_path(self.name)]["axes"]["hidden_size"]["value"] += 64

    def truth(self):
        """A trace's id is the adapter's own, so these go by their place."""
        return dict(enumerate(round(trace["evaluation"]["performance"]["latency_ms"] * 1e6) for trace in self.traces()))


LIVES = {life.source: life for life in (SolLife, GpuModeLife, FlashinferLife)}


class Watchers:
    """One archive polls on every day. Three partial ones share the days, and one imports what the first was sent."""

    def __init__(self, benchfeed, server, folder, life):
        self.benchfeed, self.server, self.folder, self.life = benchfeed, server, folder, life
        self.stack, self.lock = ExitStack(), threading.Lock()
        self.whole, self.importer, *self.partial = (self.new_archive() for _ in range(5))
        self.fault, self.saved, self.old_copies = None, {}, {}
        life.site.intercept = self.answer

    def new_archive(self):
        return self.stack.enter_context(Database(self.server))

    def run(self, archive, *arguments, **options):
        return self.benchfeed(*arguments, "--database", archive.url, **options)

    def answer(self, path, handler):
        if self.fault == "outage" or (self.fault == "no definition" and self.life.is_definition(path)):
            return handler.answer(503, b"{}")
        if self.fault == "stale definition" and self.life.is_definition(path):
            return handler.answer(200, self.old_copies[path], {"Age": 3600})
        status, body = self.life.site.reply(path)
        if status == 200:
            with self.lock:
                self.saved[path] = body
                self.old_copies.setdefault(path, body)
        return False

    def poll(self, archive):
        self.run(archive, "backfill", "--source", self.life.source, "--base-url", self.life.site.url, "--retries", 0,
                 code=None if self.fault else 0)

    def import_saved(self, day):
        folder, arguments = self.folder / f"day-{day}", ["--fetched-at", datetime.now(timezone.utc).isoformat()]
        folder.mkdir()
        if isinstance(self.life, FlashinferLife):
            self.life.site.check_out(folder)
            arguments += ["--revision", self.life.site.revision]
        else:
            for number, body in enumerate(self.saved.values()):
                (folder / f"{number}.json").write_bytes(body)
        self.run(self.importer, "import", folder, "--source", self.life.source, *arguments)

    def watch(self, day, partial):
        self.saved = {}
        self.poll(self.whole)
        if self.fault != "outage":
            self.import_saved(day)
        self.poll(partial)

    def snapshot(self, archive):
        self.run(archive, "snapshot", path := self.folder / f"{archive.name}.jsonl.zst")
        return path

    def merged(self, files):
        archive = self.new_archive()
        self.run(archive, "import", *files)
        return archive


def latencies(archive):
    return {run["external_id"]: run["latency_ns"] for run in archive.rows("SELECT * FROM runs WHERE state = 'live'")}


def runs_of(archive, but=()):
    runs = archive.rows(f"SELECT {RUN_COLUMNS} FROM runs ORDER BY digest")
    return [run for run in runs if run["external_id"] not in but]


def check_life(benchfeed, server, folder, source, seed, days):
    life = LIVES[source](seed)
    watchers = Watchers(benchfeed, server, folder, life)
    with life.site, watchers.stack:
        whole, restored = watchers.whole, None
        for day in range(days + 2):
            is_quiet = day >= days
            if 0 < day and not is_quiet:
                life.live_a_day()
            may_fail = 0 < day and not is_quiet
            watchers.fault = life.pick.choice([None, None, "outage", "no definition", "stale definition"]
                                              if may_fail else [None])
            life.story.append(f"| day {day}: {watchers.fault} |")
            watchers.watch(day, watchers.partial[min(day * 3 // days, 2)])
            if restored:
                watchers.poll(restored)
            elif day == days // 2:
                restored = watchers.merged([watchers.snapshot(whole)])
        story = f"seed {seed}: {' '.join(life.story)}"

        truth, stored = life.truth(), latencies(whole)
        assert sorted(stored.values()) == sorted(truth.values()), story
        assert source == "flashinfer-bench" or stored == truth, story
        assert not whole.count("gaps") and not whole.count("rejects WHERE resolved_at IS NULL"), story

        before = views(whole), whole.count("events")
        watchers.run(whole, "replay", "--source", source)
        assert (views(whole), whole.count("events")) == before, story
        assert runs_of(restored) == runs_of(whole), story
        # An import withdraws nothing.
        assert runs_of(watchers.importer, life.deleted) == runs_of(whole, life.deleted), story

        files = [watchers.snapshot(archive) for archive in watchers.partial]
        in_order, shuffled = watchers.merged(files), watchers.merged(life.pick.choice(
            [files[::-1], files[1:] + files[:1], [files[2], files[0], files[1]], [files[0], files[2], files[1]]]))
        assert views(shuffled) == views(in_order), story
        watchers.poll(shuffled)
        if source == "flashinfer-bench":
            # An archive that began later has dated unchanged code by a later commit.
            assert latencies(shuffled) == stored, story
        else:
            assert runs_of(shuffled, life.deleted) == runs_of(whole, life.deleted), story
            assert latencies(shuffled) == stored, story
        watchers.run(shuffled, "verify")
