"""A stand-in for the SOL-ExecBench API, as docs/reference/sources/sol-execbench.md describes it.

Every kernel, user and figure here is made up.
"""
import copy
import json
import math
import random
import threading
from datetime import datetime, timedelta, timezone
from urllib.parse import parse_qsl, urlsplit

from .loopback import LoopbackSite, encode

WINDOW = 50
COLLECTIONS = {1: "L1", 2: "L2", 3: "Quant", 4: "FlashInfer-Bench"}
OPERATIONS = ["rms_norm", "gated_mlp", "paged_attention", "rotary_embedding", "expert_routing", "causal_conv"]
FIRST_ID = 1000
FIRST_TIME = datetime(2026, 9, 1)


def geomean(values):
    return math.exp(sum(map(math.log, values)) / len(values))


def naive_utc(text):
    moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment


def made_up_kernel(kernel_id, workloads=4):
    operation = OPERATIONS[(kernel_id - 1) % len(OPERATIONS)]
    name = f"{kernel_id:03}_{operation}"
    tensor = {"shape": ["batch_size", "seq_len", "hidden_size"], "dtype": "bfloat16"}
    return {
        "id": kernel_id, "name": name, "title": name, "description": f"A made-up {operation.replace('_', ' ')}.",
        "gpu_types": ["B200"], "tags": [operation.split("_")[-1], "L1" if kernel_id % 2 else "L2", "model:example"],
        "axes": {"batch_size": {"type": "var"}, "seq_len": {"type": "var"},
                 "hidden_size": {"type": "const", "value": 128 * kernel_id},
                 "half_size": {"type": "expr", "expression": "hidden_size // 2"}},
        "inputs": {"hidden_states": dict(tensor), "weight": {"shape": ["half_size", "2"], "dtype": "float32"},
                   "eps": {"shape": None, "dtype": "float32"}},
        "outputs": {"output": dict(tensor)},
        "baseline": "# made-up baseline source, which must never be passed on", "sol_is_dummy": False,
        "workloads": [{"axes": {"batch_size": 1 + n % 4, "seq_len": 256 * (n + 1)},
                       "baseline_latency_ms": round(0.08 * (n + 1), 6), "sol_ms": round(0.01 * (n + 1), 6)}
                      for n in range(workloads)]}


class SolSite(LoopbackSite):
    """Change `kernels` and `rows` between polls; hold `lock` for a change that takes several steps."""

    prefix = "/api"

    def __init__(self, kernels=3, rows=3, workloads=4, date_filter="ignored", seed=1, user_filter="ignored"):
        super().__init__()
        self.kernels, self.rows = {}, {}
        self.date_filter, self.user_filter = date_filter, user_filter  # or "honoured" or "rejected"
        self.stack = "v1.1"
        self.lock = threading.RLock()
        self._random = random.Random(seed)
        self._next_id = FIRST_ID
        for kernel_id in range(1, kernels + 1):
            self.add_kernel(made_up_kernel(kernel_id, workloads), rows)

    def frozen(self):
        """A site that goes on answering as this one does now. It serves nothing itself."""
        with self.lock:
            past = copy.copy(self)
            past.kernels, past.rows = copy.deepcopy((self.kernels, self.rows))
            return past

    def add_kernel(self, kernel, rows=0):
        with self.lock:
            self.kernels[kernel["id"]], self.rows[kernel["id"]] = kernel, []
            self.fill(kernel["id"], rows)

    def load(self, saved):
        """Adds `kernels` and their `submissions` as they are."""
        for kernel in saved["kernels"]:
            self.add_kernel(kernel)
        for row in saved["submissions"]:
            self.rows[row["kernel_id"]].append(row)

    def fill(self, kernel_id, count, **fields):
        """Submits that many rows at once, and returns them."""
        with self.lock:
            return [self.submit(kernel_id, **fields) for _ in range(count)]

    def submit(self, kernel_id, **fields):
        """Adds a passing submission, newer than all before, and returns its row. After a poll it finishes now."""
        with self.lock:
            kernel, pick = self.kernels[kernel_id], self._random
            self._next_id += 1
            moment = FIRST_TIME + timedelta(minutes=self._next_id - FIRST_ID, microseconds=pick.randrange(1, 10**6))
            if self.polled:
                moment = datetime.now(timezone.utc).replace(tzinfo=None) - timedelta(seconds=20)
            baseline = geomean([workload["baseline_latency_ms"] for workload in kernel["workloads"]])
            latency = fields.pop("latency_ms", round(baseline * pick.uniform(0.3, 2), 6))
            user = fields.pop("user_id", pick.randrange(100, 130))
            row = {"id": self._next_id, "type": "kernel", "user_id": user, "username": f"Entrant {user}",
                   "kernel_id": kernel_id, "kernel_name": kernel["name"], "kernel_title": kernel["name"],
                   "collection_id": None, "collection_submission_id": None, "collection_title": None,
                   "submission_mode": "release", "status": "COMPLETED", "is_correct": True,
                   "sol_score": round(baseline / (baseline + latency), 6), "latency_ms": latency,
                   "benchmark_results": None, "fast_1_count": pick.randint(0, len(kernel["workloads"])),
                   "fast_1_total": len(kernel["workloads"]), "avg_speedup": round(baseline / latency, 4),
                   "gpu_type": "B200", "worker_id": "made-up-worker-1", "evaluation_stack_version": self.stack,
                   "is_disqualified": False, "disqualification_reason": None, "disqualification_source": None,
                   "disqualified_at": None, "submitted_at": moment.isoformat(),
                   "finished_at": (moment + timedelta(seconds=20)).isoformat(), "error_log": None,
                   "original_filename": None, **fields}
            self.rows[kernel_id].append(row)
            return row

    def rename(self, user_id, name):
        with self.lock:
            for row in self.all_rows():
                if row.get("user_id") == user_id:
                    row["username"] = name

    def all_rows(self):
        return [row for rows in self.rows.values() for row in rows]

    def public(self, kernel_id):
        rows = [row for row in self.rows[kernel_id] if row.get("submission_mode") != "private"]
        return sorted(rows, key=lambda row: row["id"], reverse=True)

    def best_per_user(self, kernel_id, stack):
        best = {}
        for row in reversed(self.public(kernel_id)):
            counts = (row.get("status") == "COMPLETED" and row.get("is_correct") is True
                      and not row.get("is_disqualified") and row.get("evaluation_stack_version") == stack)
            score, user = row.get("sol_score"), row.get("user_id")
            if counts and isinstance(score, float) and score > best.get(user, {"sol_score": -1})["sol_score"]:
                best[user] = row
        return best

    def board(self, entries, stack, bound=None, **head):
        references = [{"username": "SOL Bound", "sol_score": 1.0, **({"latency_ms": bound} if bound else {})},
                      {"username": "Scoring Baseline", "sol_score": 0.5}]
        ranked = [{"rank": rank, **entry}
                  for rank, entry in enumerate(sorted(entries, key=lambda entry: -entry["sol_score"]), 1)]
        mixed = ranked + [{**entry, "rank": None, "is_reference": True} for entry in references]
        return {**head, "gpu_type": "B200", "evaluation_stack_version": stack, "sol_entry": references[0],
                "reference_entries": references, "rankings": sorted(mixed, key=lambda entry: -entry["sol_score"])}

    def kernel_board(self, kernel_id, stack):
        fields = "user_id username sol_score latency_ms fast_1_count fast_1_total avg_speedup submitted_at".split()
        entries = [{"submission_id": row["id"], **{name: row.get(name) for name in fields}}
                   for row in self.best_per_user(kernel_id, stack).values()]
        kernel = self.kernels[kernel_id]
        bounds = [workload.get("sol_ms") for workload in kernel.get("workloads") or []]
        return self.board(entries, stack, round(geomean(bounds), 6) if bounds and all(bounds) else None,
                          kernel_name=kernel["name"], kernel_title=kernel["name"], kernel_id=kernel_id)

    def collection_board(self, collection_id, stack):
        tag, users = COLLECTIONS[collection_id], {}
        members = [kernel["id"] for kernel in self.kernels.values() if tag in kernel["tags"]]
        for kernel_id in members:
            for user_id, row in self.best_per_user(kernel_id, stack).items():
                users.setdefault(user_id, []).append(row)
        entries = [{"submission_id": rows[-1]["id"], "user_id": user_id, "username": rows[-1].get("username"),
                    "sol_score": round(sum(row["sol_score"] for row in rows) / len(members), 6),
                    "solved_count": len(rows), "solved_total": len(members),
                    "submitted_at": rows[-1].get("submitted_at")} for user_id, rows in users.items()]
        return self.board(entries, stack, collection_name=tag.lower(), collection_id=collection_id,
                          collection_title=tag)

    def submissions(self, query):
        rows, before = self.public(int(query["kernel_id"])), query.get("submitted_before_utc")
        if before and self.date_filter == "rejected":
            raise ValueError
        if before and self.date_filter == "honoured":
            rows = [row for row in rows if naive_utc(row["submitted_at"]) < naive_utc(before)]
        if "user_id" in query and self.user_filter == "rejected":
            raise ValueError
        if "user_id" in query and self.user_filter == "honoured":
            rows = [row for row in rows if row.get("user_id") == int(query["user_id"])]
        rows, offset, limit = rows[:WINDOW], int(query.get("offset", 0)), min(int(query.get("limit", 20)), WINDOW)
        return {"submissions": rows[offset:offset + limit], "total": len(rows), "offset": offset, "limit": limit}

    def index(self):
        return {"kernels": [{**{name: kernel[name] for name in ("id", "name", "title", "gpu_types", "tags")},
                             "submission_count": len(self.rows[kernel["id"]])} for kernel in self.kernels.values()]}

    def leaderboards(self):
        return {"kernel_leaderboards": [{"type": "kernel", "name": kernel["name"], "kernel_id": kernel["id"],
                                         "gpu_type": "B200"} for kernel in self.kernels.values()],
                "collection_leaderboards": [{"type": "collection", "name": tag.lower(), "collection_id": number,
                                             "gpu_type": "B200"} for number, tag in COLLECTIONS.items()]}

    def data(self, path):
        """What the reply to a path with its query has under `data`."""
        url = urlsplit(path)
        query = dict(parse_qsl(url.query))
        stack = query.get("evaluation_stack_version", self.stack)
        match url.path.split("/")[2:]:
            case ["kernels"]:
                return self.index()
            case ["kernels", kernel_id]:
                return self.kernels[int(kernel_id)]
            case ["submissions"]:
                return self.submissions(query)
            case ["leaderboards"]:
                return self.leaderboards()
            case ["leaderboard", "kernel", kernel_id, "B200"]:
                return self.kernel_board(int(kernel_id), stack)
            case ["leaderboard", "collection", collection_id, "B200"]:
                return self.collection_board(int(collection_id), stack)
        raise KeyError

    def reply(self, path):
        with self.lock:
            try:
                return 200, encode({"data": self.data(path)})
            except KeyError:
                return 404, encode({"detail": "Not Found"})
            except ValueError:
                return 422, encode({"detail": "Invalid parameter"})

    def edit_replies(self, part, change):
        """From now on, passes the `data` of each reply whose path has this part through `change`, in place."""
        def intercept(path, handler):
            if part not in path:
                return False
            document = json.loads(self.reply(path)[1])
            change(document["data"])
            return handler.answer(200, encode(document))
        self.intercept = intercept
