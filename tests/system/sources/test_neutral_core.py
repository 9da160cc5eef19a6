"""Sources stay in their adapters: the core has none of their names, and none of their metrics."""
import json
import re

import pytest
from support.program import ROOT
from support.sources import SOURCES, adapter_folders

# Words of a source's name or title that are also the field's own.
ORDINARY = {"a", "bench", "board", "gpu", "leaderboard", "made", "mode", "up"}
# Sources repeat this one of the core's own figures among their metrics.
LATENCY = "latency_ms"


def words_of(text):
    """Splits at whatever is no letter or digit, and where a capital follows a small letter."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def metrics_of(folder, code):
    """Those that the adapter describes, and those that its fixtures' runs have."""
    described = re.search(r"const bf_metric\b(.*?)\{0\}", code, re.DOTALL)
    keys = set(re.findall(r'(?:\{|\.key = |\.out_of = )"(\w+)"', described[1] if described else ""))
    for file in ROOT.glob(f"tests/fixtures/mapping/{folder}/expected/manifests.jsonl"):
        for line in file.read_text().splitlines():
            keys |= set(json.loads(line)["manifest"]["spec"].get("sourceNative", {}).get("metrics", {}))
    return keys


@pytest.fixture(scope="module")
def traces_of_sources():
    """Finds any spelling of an adapter's name, of a word of its name or title, or of one of its metrics."""
    phrases = set()
    for folder, path in adapter_folders().items():
        code = "".join(file.read_text() for file in path.glob("*.c"))
        title = re.search(r'const bf_adapter .*?\.title = "(.*?)"', code, re.DOTALL)[1]
        phrases |= {folder, *re.findall(r"[a-z0-9]+", f"{folder} {title}".lower()), *metrics_of(folder, code)}
    spellings = [" ?".join("".join(words_of(phrase))) for phrase in sorted(phrases - ORDINARY - {LATENCY})]
    pattern = re.compile(rf"\b(?:{'|'.join(spellings)})\b")
    return lambda text: pattern.findall(" ".join(words_of(text.replace("SOL_SOCKET", ""))))


@pytest.mark.parametrize("text", [
    *(source.name.upper() for source in SOURCES.values()), '"SOL "', "sol_ms", "solScore", "SOL_WINDOW",
    "Sol-ExecBench", "FlashInfer", "flash_infer", "NVIDIA", "m ->> 'fast_1_count'", "solved_total", "avg_speedup",
    "speedup_factor"])
def test_a_name_or_metric_is_noticed(traces_of_sources, text):
    assert traces_of_sources(f"int x; /* {text} */")


def test_ordinary_words_pass(traces_of_sources):
    assert traces_of_sources("resolve a solution on the console: SOL_SOCKET, latency_ms, the benchmark's GPU") == []


def test_the_core_names_no_source(traces_of_sources):
    """But for the table of GPUs, which names their vendors, and migrations, which mend each source's old rows."""
    files = [path.relative_to(ROOT) for folder in ("src", "schema") for path in (ROOT / folder).rglob("*")
             if path.is_file() and path.stem != "gpus" and path.parent.name != "migrations"]
    found = {str(path): traces_of_sources(f"{path} {(ROOT / path).read_text(errors='replace')}") for path in files}
    assert len(found) > 100
    assert {path: traces for path, traces in found.items() if traces} == {}
