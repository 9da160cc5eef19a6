"""A made-up site with the API that docs/reference/sources/gpu-mode.md describes."""
import itertools
import re
from collections import Counter
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime
from urllib.parse import parse_qsl, urlsplit

from .loopback import LoopbackSite, encode

RUNNING, ENDED = "2999-01-01T00:00:00+00:00", "2026-01-01T00:00:00+00:00"
ADA, BO, CY = "007", "9007199254740993", "314159265358979323"
LONGEST_REQUEST_LINE = 4094
VALIDATION = [f"validation_{name}" for name in ("status", "checked_at", "contract_version", "fully_validated",
                                                "geomean_speedup", "shapes_passed", "shapes_total")]


def matches(search, name):
    """As PostgreSQL's ILIKE '%search%'."""
    parts = re.findall(r"\\?.", search, re.DOTALL)
    pattern = "".join({"%": ".*", "_": "."}.get(part, re.escape(part[-1])) for part in parts)
    return not search or (name is not None and re.search(pattern, name, re.IGNORECASE | re.DOTALL))


class GpuModeSite(LoopbackSite):
    """Board 1 is running and has five runs on two GPUs. Board 2 has ended, and has two."""

    prefix = "/api"

    def __init__(self, filled=True):
        super().__init__()
        self.boards, self.users, self.runs = {}, {}, []
        self.failed_tries = Counter()  # by board, user and GPU
        self.validations = {}  # by submission
        self._ids, self._clock = itertools.count(101), itertools.count()
        if filled:
            self.users.update({ADA: "Ada", BO: "Bo", CY: "Cy"})
            self.add_board(1, "prefix_sum")
            self.add_board(2, "histogram", deadline=ENDED)
            self.submit(1, ADA, H100=0.004, MI300=0.005)
            self.submit(1, ADA, H100=0.003)
            self.submit(1, BO, H100=0.002)
            self.submit(1, CY, H100=0.006)
            self.submit(2, ADA, H100=0.00004)
            self.submit(2, BO, H100=0.00005)

    def add_board(self, board_id, name, **fields):
        self.boards[board_id] = {
            "name": name, "deadline": RUNNING, "visibility": "public", "gpu_types": ["H100", "MI300", "T4"],
            "description": f"A made-up problem, {name}.", "reference": "def made_up_reference(data): ...",
            "benchmarks": [{"seed": 11, "size": 1024}, {"seed": 12, "size": 65536}], **fields}

    def submit(self, board_id, user_id, at=None, **scores):
        """Adds one submission with a score for each GPU, and returns its id."""
        submission = next(self._ids)
        if self.polled and not at:
            at = datetime.now(timezone.utc)
        at = at or datetime(2025, 9, 1, 0, 0, 0, 123456, timezone.utc) + timedelta(minutes=submission)
        self.users.setdefault(user_id, f"user {user_id}")
        self.runs += [{"board": board_id, "user_id": user_id, "gpu_type": gpu, "score": score,
                       "submission_id": submission, "submission_time": at.isoformat()} for gpu, score in scores.items()]
        return submission

    def delete(self, **fields):
        self.runs = [run for run in self.runs if not fields.items() <= run.items()]

    def _series(self, board_id):
        """The runs by GPU and user."""
        series = {}
        for run in self.runs:
            if run["board"] == board_id:
                series.setdefault(run["gpu_type"], {}).setdefault(run["user_id"], []).append(run)
        return series

    def rankings(self, board_id):
        rankings = {}
        for gpu, users in self._series(board_id).items():
            entries = []
            for user, runs in users.items():
                timed = [run for run in runs if isinstance(run["score"], float)]
                best = min((run["score"] for run in timed), default=None)
                entries += [{"user_name": self.users[user], "file_name": "kernel.py", "line_count": 80,
                             **dict.fromkeys(VALIDATION), **self.validations.get(run["submission_id"], {}),
                             "submission_count": len(runs) + self.failed_tries[board_id, user, gpu],
                             **{key: run[key] for key in ("score", "submission_id", "submission_time")}}
                            for run in timed if run["score"] == best]
            entries.sort(key=lambda entry: entry["score"])
            rankings[gpu] = [{"rank": rank, **entry} for rank, entry in enumerate(entries, 1)]
        return rankings

    def _point(self, run):
        return {**{key: value for key, value in run.items() if key != "board"}, "score": str(run["score"]),
                "user_name": self.users[run["user_id"]] or run["user_id"]}

    def _top_users(self, board_id):
        entries = self.rankings(board_id).get("H100", [])[:3]
        return [{key: entry[key] for key in ("rank", "score", "user_name")} for entry in entries] or None

    def _summaries(self):
        now = datetime(2026, 2, 1, tzinfo=timezone.utc) + timedelta(seconds=next(self._clock))
        return {"now": format_datetime(now, usegmt=True), "leaderboards": [
            {"id": board_id, **{key: board[key] for key in ("name", "deadline", "visibility", "gpu_types")},
             "priority_gpu_type": "H100", "top_users": self._top_users(board_id)}
            for board_id, board in list(self.boards.items())]}

    def _board(self, board_id):
        return {**{key: value for key, value in self.boards[board_id].items() if key != "visibility"},
                "time_left": f"{next(self._clock)} hours remaining", "rankings": self.rankings(board_id)}

    def _users(self, board_id, query):
        names = {user: self.users[user] for users in self._series(board_id).values() for user in users}
        found = sorted((user for user, name in names.items() if matches(query.get("q", "").strip(), name)),
                       key=lambda user: (names[user] is None, (names[user] or "").lower()))
        return {"users": [{"user_id": user, "username": names[user] or user} for user in found[:100]]}

    def _user_trend(self, board_id, query):
        wanted = query["user_id"].split(",")
        return {"user_ids": wanted, "time_series": {
            gpu: {user: [self._point(run) for run in runs] for user, runs in users.items() if user in wanted}
            for gpu, users in self._series(board_id).items() if users.keys() & wanted}}

    def _fastest_trend(self, board_id, _query):
        records = {}
        for run in self.runs:
            held = records.get(run["gpu_type"])
            if run["board"] == board_id and (not held or run["score"] < held[-1]["score"]):
                records.setdefault(run["gpu_type"], []).append(run)
        return {"time_series": {gpu: {"fastest": [self._point(run) for run in runs]} for gpu, runs in records.items()}}

    def reply(self, path):
        url = urlsplit(path)
        board = re.fullmatch(r"/api/leaderboard/(\d+)(?:/(users|user_trend|fastest_trend))?", url.path)
        if len(f"GET {path} HTTP/1.1") > LONGEST_REQUEST_LINE:
            return 400, b"Request Line is too large"
        if url.path == "/api/leaderboard-summaries":
            data = self._summaries()
        elif not board:
            return 200, b"<!doctype html><title>A made-up page</title>"
        elif (board_id := int(board[1])) not in self.boards:
            return 404, encode({"code": 10404, "message": "No such board", "data": None})
        elif board[2]:
            data = {"leaderboard_id": board_id, **getattr(self, f"_{board[2]}")(board_id, dict(parse_qsl(url.query)))}
        else:
            data = self._board(board_id)
        return 200, encode({"code": 0, "message": "Success", "data": data})
