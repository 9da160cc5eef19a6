"""What the shared adapter tests need of each source: a site, and a few things to do to it. All is made up."""
from .flashinfer_site import FlashinferSite
from .gpu_mode_site import BO, GpuModeSite
from .loopback import LoopbackSite, encode
from .program import ROOT
from .sol_site import SolSite


def adapter_folders():
    """Every folder that defines one source, by name. The type `table` has tests of its own."""
    files = [*ROOT.glob("adapters/*/*.c"), *ROOT.glob("docs/internals/example/*/*.c")]
    return {file.parent.name: file.parent for file in files
            if f"const bf_adapter bf_{file.parent.name}_adapter" in file.read_text() and file.parent.name != "table"}


class SolSource(SolSite):
    name, binary, results = "sol-execbench", "benchfeed", 9
    results_request = "submissions?kernel_id=1&"

    def add_result(self, latency_ms):
        with self.lock:
            self.submit(1)["latency_ms"] = latency_ms

    def save(self, folder):
        """Writes what a user could import after a poll, and returns the arguments that it needs."""
        # A poll also tries a past stack, on which nobody has entered here.
        for number, path in enumerate({path for path in self.requests if "evaluation_stack_version" not in path}):
            (folder / f"{number}.json").write_bytes(self.reply(path)[1])
        return []


class FlashinferSource(FlashinferSite):
    name, binary, results = "flashinfer-bench", "benchfeed", 8
    results_request = FlashinferSite.traces_path("norm_h128", "model-a")

    def add_result(self, latency_ms):
        self.add_trace("norm_h128", "model-a", performance={"latency_ms": latency_ms})
        self.commit()

    def save(self, folder):
        self.check_out(folder)
        return ["--revision", self.revision]


class GpuModeSource(GpuModeSite):
    name, binary, results = "gpu-mode", "benchfeed", 7
    results_request = "/leaderboard/1/user_trend"
    latency_field = "score"
    save = SolSource.save

    def add_result(self, latency_ms):
        self.submit(1, BO, H100=latency_ms / 1000 if isinstance(latency_ms, float) else latency_ms)


class ToySource(LoopbackSite):
    """The source of docs/internals/adapters.md."""

    name, binary, results = "toy-board", "benchfeed-example", 4
    results_request = "/results"
    save = None

    def __init__(self):
        super().__init__()
        self.kernels = {"small": [], "large": []}
        for name in self.kernels:
            self.add_result(0.5, name)
            self.add_result(0.25, name)

    def add_result(self, latency_ms, kernel="small"):
        results = self.kernels[kernel]
        results.append({"id": f"{kernel}/{len(results)}", "kernel": kernel, "user": f"user {len(results)}", "n": 8,
                        "ms": latency_ms, "at": "2026-09-01T12:00:00Z"})

    def reply(self, path):
        """The paths below /kernels are for tests/adapters/nested_board."""
        if path == "/kernels":
            return 200, encode({name: str(len(results)) for name, results in self.kernels.items()})
        everything = sum(self.kernels.values(), [])
        return 200, encode({"results": self.kernels.get(path.removeprefix("/kernels/"), everything)})


SOURCES = {"sol_execbench": SolSource, "flashinfer_bench": FlashinferSource, "gpu_mode": GpuModeSource,
           "toy_board": ToySource}
