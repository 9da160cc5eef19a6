"""Pins every digest: made-up replies against the files beside them, and the digests that KernelIndex published."""
import json
import shlex

import pytest
from support.program import ROOT
from support.rfc8785 import digest, manifest_digest

FIXTURES = ROOT / "tests" / "fixtures" / "mapping"
ADAPTERS = sorted(file.parent.name for file in ROOT.glob("adapters/*/adapter.c"))

# The protocol and the environment on KernelIndex's run pages for a B200, by stack.
PUBLISHED = {
    "v1.0": ("sha256:2964c5c4ed9cb0dcdc0f74674035bc71bf5e66620939e38441060f76434ed3e5",
             "sha256:5296c820e166474e590abb1beaf7728cdfe0a4bde9bf55f8966a40f4f5401621"),
    "v1.1": ("sha256:6383f62490dad270ad2146a94f67b48fba5cfcbc0b9b180f02665c69cc4433a0",
             "sha256:f304afb2fedab4bbeadf8ac36a990ff517ab6e824dfe5a3ee0fe46259ff5e39f"),
}


def expected(adapter, view):
    with open(FIXTURES / adapter / "expected" / f"{view}.jsonl", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def by_digest(rows):
    return {row["digest"]: row["manifest"] for row in rows}


def comparison_key(run, manifests):
    workload, timing = manifests[run["workloadDigest"]]["spec"], run.get("timing")
    return digest({"v": 1, "operation": workload["operationSpecDigest"], "workload": run["workloadDigest"],
                   "protocol": run["protocolDigest"], "environment": run["environmentDigest"],
                   "correctness": digest({"correctness": workload["correctness"]}),
                   "metric": f"latency:{timing['primaryStatistic']}:ns" if timing else "none"})


def test_every_adapter_has_fixtures():
    assert sorted(file.parent.name for file in FIXTURES.glob("*/arguments.txt")) == ADAPTERS != []


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_the_expected_digests_and_keys_follow_from_the_expected_manifests(adapter):
    manifests = by_digest(expected(adapter, "manifests"))
    assert [manifest_digest(manifest) for manifest in manifests.values()] == list(manifests)
    keys = {name: comparison_key(manifest["spec"], manifests) for name, manifest in manifests.items()
            if manifest["kind"] == "BenchmarkRun"}
    assert {run["digest"]: run["comparison_key"] for run in expected(adapter, "runs")} == keys != {}


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_the_replies_give_what_is_expected_and_no_more(benchfeed, db, adapter):
    benchfeed(*shlex.split((FIXTURES / adapter / "arguments.txt").read_text()), cwd=FIXTURES / adapter)
    assert by_digest(benchfeed("export").json_lines) == by_digest(expected(adapter, "manifests"))
    assert db.rows("SELECT external_id, state, latency_rank, digest, comparison_key FROM runs"
                   " ORDER BY external_id") == expected(adapter, "runs")
    assert db.rows("SELECT item FROM rejects ORDER BY item") == expected(adapter, "rejects")
    benchfeed("verify")


@pytest.mark.parametrize("stack", PUBLISHED)
def test_the_protocol_and_the_environment_have_their_published_digests(benchfeed, db, site, stack):
    row = site.submit(1, gpu_type="B200", evaluation_stack_version=stack)
    benchfeed("backfill")
    run = db.spec(db.run_of(row)["digest"])
    assert (run["protocolDigest"], run["environmentDigest"]) == PUBLISHED[stack]
