"""Runs the commands, the script and the sections of docs/how-to/own-benchmarks.md."""
import re
import subprocess

from support.program import BINARY, ROOT
from support.receivers import Slack

MANUAL = (ROOT / "docs/how-to/own-benchmarks.md").read_text()
# Stand-ins for a machine with a GPU. A call gives its own time in ms.
MODULES = {
    "torch.py": "import types\n__version__, bfloat16 = '2.9', None\nrandn = lambda m, n, **_: n\n"
                "softmax = lambda x, dim: x / 1e5\ncuda = types.SimpleNamespace(get_device_name=lambda: 'NVIDIA H100')",
    "triton/testing.py": "do_bench = lambda call, return_mode: call()",
    "my_kernels.py": "import os\n__version__ = os.environ['VERSION']\n"
                     "softmax = lambda x: x / (1e5 if (__version__, x) == ('0.2', 4096) else 2e5)"}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def section(name):
    (found,) = [block for block in blocks("ini") if block.startswith(f"[{name}]")]
    return found


def test_it_leads_from_a_timing_loop_to_a_regression_in_chat(lab, benchfeed):
    (lab.folder / "triton").mkdir()
    for name, text in {**MODULES, "bench.py": blocks("python")[0]}.items():
        (lab.folder / name).write_text(text)

    def run(commands, version):
        env = {**benchfeed.env, "PATH": f"{BINARY.parent}:{benchfeed.env['PATH']}", "VERSION": version}
        return subprocess.run(["sh", "-ec", commands], cwd=lab.folder, env=env, check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    first, nightly, looking, sharing = blocks("sh")
    assert "2.00×" in run(first, "0.1")
    with Slack() as chat:
        lab.configure(re.sub("https://.*", chat.url, section("notify team")))
        run(nightly, "0.2")
        (line,) = chat.lines
    assert all(part in line for part in ("mine", "n=4096", "20.5 µs", "41.0 µs", "0.1", "0.2"))
    assert "0.1" in run(looking, "")
    assert "8 runs" in run(sharing, "")


def test_its_section_polls_a_table(lab, benchfeed, published):
    lab.configure(re.sub("https://.*", published.url, section("source lab")))
    published.publish("a,b,c,,100,2026-09-01", "a,b,c,,106,2026-09-02")
    benchfeed("backfill")
    assert lab.regressions() == [(100, 106)]


def test_its_sections_map_liger_and_cutlass_side_by_side(lab, benchfeed, db):
    lab.configure(section("source liger") + section("source cutlass"))
    lab.write('swiglu,torch,full,speed,ms,T,1024,0.5,"{""B"": 4}",NVIDIA L4,2026-07-05 21:00:19,0.8.0',
              'swiglu,torch,full,memory,MB,T,1024,99,"{""B"": 4}",NVIDIA L4,2026-07-05 21:00:19,0.8.0',
              header="kernel_name,kernel_provider,kernel_operation_mode,metric_name,metric_unit,x_name,x_value,"
                     "y_value_50,extra_benchmark_config_str,gpu_name,timestamp,liger_version")
    lab.write("1,gemm,made_up_128x128,success,64,32,16,f16:row,0.25,9.5", "1,gemm,other,error,64,32,16,f16:row,0,",
              header="Problem,OperationKind,Operation,Status,m,n,k,A,Runtime,GB/s")
    benchfeed("import", *lab.folder.glob("*.csv"), "--strict")
    assert [list(row.values()) for row in db.rows(
        "SELECT source, benchmark, solution, latency_ns, axes FROM runs JOIN workloads USING (source, benchmark) "
        "ORDER BY 1")] == [["cutlass", "gemm", "made_up_128x128", 250000, {"m": 64, "n": 32, "k": 16}],
                           ["liger", "swiglu_full", "torch", 500000, {"t": 1024, "b": 4}]]
