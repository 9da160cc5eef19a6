"""A stand-in for the dataset on Hugging Face, as docs/reference/sources/flashinfer-bench.md describes it.

Every definition, author and figure here is made up.
"""
import hashlib
import json
import math
import threading
import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

from .loopback import LoopbackSite, encode

DATASET = "/datasets/flashinfer-ai/flashinfer-trace"
INDEX = "/api" + DATASET
TREE, FILES, CACHE = INDEX + "/tree/", DATASET + "/resolve/", "/api/resolve-cache/"
FIRST_REVISION = "0123456789abcdef0123456789abcdef01234567"
FIRST_TIME = datetime(2026, 9, 1)
OP_TYPE = "rmsnorm"
AUTHORS = ["baseline", "model-a"]


def blob_id(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def made_up_definition(name, hidden_size):
    tensor = {"shape": ["batch_size", "hidden_size"], "dtype": "bfloat16"}
    return {"name": name, "op_type": OP_TYPE, "description": "A made-up normalisation.", "tags": ["model:example"],
            "axes": {"batch_size": {"type": "var"}, "hidden_size": {"type": "const", "value": hidden_size}},
            "inputs": {"hidden_states": dict(tensor), "weight": {"shape": ["hidden_size"], "dtype": "float32"},
                       "eps": {"shape": None, "dtype": "float32"}},
            "outputs": {"output": dict(tensor)}, "reference": "# made-up reference source"}


def made_up_solution(definition, author):
    """As in the real dataset, an author's solutions to different definitions can share a name."""
    return {"name": f"{author}_triton", "definition": definition, "author": author, "description": "Made up.",
            "spec": {"language": "triton", "target_hardware": ["B200"], "entry_point": "main.py::run"},
            "sources": [{"path": "main.py", "content": f"# made-up source by {author} for {definition}"}]}


class FlashinferSite(LoopbackSite):
    """Change `files`, a dict from path to what `encode` takes, and then call `commit`.

    As the Hub does, it cuts `siblings` short, lists a folder in pages, redirects each file and limits requests.
    """

    most_siblings = page_size = 1000
    large_size = 10 * 2**20  # from here on a file is in LFS, and comes from `store`, another site, if that is set
    store = None
    quotas, window, token = {"api": 500, "resolvers": 3000}, 300, None  # the token lifts the quotas
    first_wait = None  # if set, the window ends so long after the first refusal, however slowly that came

    def __init__(self, definitions=2, workloads=2, folder=None):
        super().__init__()
        self.files, self.commits, self.revision, self._traces = {}, {}, None, 0
        self.authorizations, self.refused, self._spent, self._reset_at = [], 0, Counter(), 0
        self._lock = threading.Lock()
        if folder:
            self.files = {str(path.relative_to(folder)): path.read_bytes()
                          for path in sorted(Path(folder).rglob("*")) if path.is_file()}
        else:
            self.files = {"README.md": b"Made up.\n", "blob/weights.safetensors": b"\0\1\2",
                          f"workloads/{OP_TYPE}/norm_h128.jsonl": [{"definition": "norm_h128", "workload": {}}]}
            for number in range(1, definitions + 1):
                self.add_definition(f"norm_h{128 * number}", 128 * number, workloads)
        self.commit(FIRST_REVISION)

    @staticmethod
    def definition_path(definition):
        return f"definitions/{OP_TYPE}/{definition}.json"

    @staticmethod
    def solution_path(definition, author):
        return f"solutions/{author}/{OP_TYPE}/{definition}/{author}_triton.json"

    @staticmethod
    def traces_path(definition, author):
        return f"traces/{author}/{OP_TYPE}/{definition}.jsonl"

    def add_definition(self, name, hidden_size, workloads=0):
        """With a solution by each author, and a trace of each for every workload."""
        self.files[self.definition_path(name)] = made_up_definition(name, hidden_size)
        for author in AUTHORS:
            self.files[self.solution_path(name, author)] = made_up_solution(name, author)
            for workload in range(workloads):
                self.add_trace(name, author, batch_size=2 ** workload)

    def add_trace(self, definition, author, batch_size=1, **evaluation):
        """Adds a passing trace, a minute later and a little slower than the one before, and returns it."""
        self._traces += 1
        latency = 0.01 * batch_size + 0.001 * self._traces
        inputs = {"hidden_states": {"type": "random"}, "eps": {"type": "scalar", "value": 1e-6},
                  "weight": {"type": "safetensors", "path": "./blob/weights.safetensors", "tensor_key": "weight"}}
        trace = {"definition": definition, "solution": f"{author}_triton",
                 "workload": {"uuid": f"{batch_size:08}-made-up", "axes": {"batch_size": batch_size}, "inputs": inputs},
                 "evaluation": {
                     "status": "PASSED", "log": "",
                     "timestamp": (FIRST_TIME + timedelta(minutes=self._traces, microseconds=123456)).isoformat(),
                     "environment": {"hardware": "NVIDIA B200",
                                     "libs": {"torch": "2.8.0", "triton": "3.4.0", "cuda": "12.8"}},
                     "correctness": {"max_absolute_error": 0.01, "max_relative_error": 0.02, "extra": None},
                     "performance": {"latency_ms": latency, "reference_latency_ms": 0.5,
                                     "speedup_factor": 0.5 / latency},
                     **evaluation}}
        self.files.setdefault(self.traces_path(definition, author), []).append(trace)
        return trace

    def commit(self, revision=None):
        """Publishes `files` as they are now, and returns the revision. Earlier ones are still served."""
        revision = revision or hashlib.sha1(b"%d" % len(self.commits)).hexdigest()
        self.commits[revision] = {path: encode(content) for path, content in self.files.items()}
        self.revision = revision
        return revision

    def check_out(self, folder):
        """Writes the newest commit's files, leaving those alone that are the same, as git does."""
        for path, content in self.commits[self.revision].items():
            target = Path(folder, path)
            if not target.exists() or target.read_bytes() != content:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
        return folder

    def files_asked(self):
        """The paths of the files that were asked for, without the redirects that followed."""
        return sorted(unquote(path).removeprefix(FILES).partition("/")[2] for path in self.asked(FILES))

    def reply(self, path):
        """What comes at the end of any redirects."""
        return self.page(path)[:2]

    def page(self, address):
        path, query = unquote(urlsplit(address).path), parse_qs(urlsplit(address).query)
        if path == INDEX:
            names = sorted(self.commits[self.revision])[:self.most_siblings]
            return 200, encode({"sha": self.revision, "downloads": len(self.requests),
                                "siblings": [{"rfilename": name} for name in names]}), {}
        revision, _, name = path.removeprefix(TREE).removeprefix(FILES).removeprefix(CACHE).partition("/")
        files = self.commits.get(revision, {})
        if path.startswith(TREE) and (entries := self.tree(files, name, query.get("recursive") == ["true"])):
            start = int(query.get("cursor", ["0"])[0].lstrip("="))
            end, headers = start + self.page_size, {}
            if end < len(entries):
                cursor = quote("=" * 300 + str(end))
                headers["Link"] = f'<{self.url}{quote(path)}?recursive=true&cursor={cursor}>; rel="next"'
            return 200, json.dumps(entries[start:end]).encode(), headers
        return (200, files[name], {}) if name in files else (404, encode({"error": "Entry not found"}), {})

    def tree(self, files, folder, recursive):
        entries = {}
        for path in (path for path in files if path.startswith(folder + "/")):
            content, parts = files[path], path.split("/")
            for depth in range(folder.count("/") + 2, len(parts)):
                entries["/".join(parts[:depth])] = {"type": "directory", "oid": "0" * 40, "size": 0}
            entries[path] = {"type": "file", "oid": blob_id(content), "size": len(content)}
            if len(content) >= self.large_size:
                entries[path]["oid"] = blob_id(b"a pointer to " + hashlib.sha256(content).digest())
                entries[path]["lfs"] = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content)}
        return [{**entry, "path": path} for path, entry in sorted(entries.items())
                if recursive or path.rpartition("/")[0] == folder]

    def seconds_to_wait(self, quota):
        with self._lock:
            now = time.monotonic()
            if now >= self._reset_at:
                self._spent, self._reset_at = Counter(), now + self.window
            self._spent[quota] += 1
            is_over = self._spent[quota] > self.quotas[quota]
            if is_over and self.first_wait and not self.refused:
                self._reset_at = now + self.first_wait
            self.refused += is_over
            return math.ceil(self._reset_at - now) if is_over else 0

    def serve(self, path, handler):
        self.authorizations.append(handler.headers["Authorization"])
        quota = "resolvers" if path.startswith(FILES) else "api" if path.startswith(INDEX) else None
        is_known = self.token and handler.headers["Authorization"] == f"Bearer {self.token}"
        if quota and not is_known and (wait := self.seconds_to_wait(quota)):
            return handler.answer(429, b"{}", {"RateLimit": f'"{quota}";r=0;t={wait}'})
        status, body, headers = self.page(path)
        if status != 200 or quota != "resolvers":
            return handler.answer(status, body, headers)
        target = CACHE + path.removeprefix(FILES)
        if self.store and len(body) >= self.large_size:
            self.store.commits = self.commits
            return handler.answer(302, b"", {"Location": self.store.url + target})
        return handler.answer(307, b"", {"Location": target})
