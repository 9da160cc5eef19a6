"""The mapping's rules on made-up kernels, for what the reference data does not show."""
import hashlib
import json

from support import rfc8785


def specs(db, kind):
    return db.column("SELECT manifest -> 'spec' FROM manifests WHERE kind = %s ORDER BY digest", kind)


def only_kernel(site, **changes):
    del site.kernels[2], site.kernels[3]
    site.kernels[1].update(changes)


def test_an_operation_converts_names_types_and_shapes(benchfeed, db, site):
    only_kernel(site, op_type="Fused  MoE!", reference="def run(): ...",
                axes={"M": {"type": "var"}, "K": {"type": "const", "value": 6},
                      "Half": {"type": "expr", "expression": "(K + M) // 4 - Rest"},
                      "rest": {"type": "expr", "expression": "-M % 2"}},
                inputs={"z.In": {"shape": ["M", "Half", "7", 3], "dtype": "float8_e4m3fn"},
                        "2nd": {"shape": [], "dtype": "Odd-Type"}},
                outputs={"out": {"shape": ["K"], "dtype": "half"}},
                workloads=[{"axes": {"M": 7, "K": 99}, "sol_ms": 0.001}] * 2)
    benchfeed("backfill", "--strict")
    (operation,), (case,), (suite,) = (specs(db, kind) for kind in ("OperationSpec", "WorkloadCase", "WorkloadSuite"))
    assert (operation["family"], operation["reference"]) == ("fused-moe", {"language": "python"})
    assert operation["axes"]["half"] == {"type": "integer", "role": "derived", "expression": "(k + m) // 4 - rest"}
    assert operation["inputs"] == [{"name": "z_in", "tensor": {"shape": ["m", "half", 7, 3], "dtype": "fp8_e4m3"}},
                                   {"name": "x_2nd", "scalar": {"dtype": "odd_type"}}]
    assert case["axes"] == {"m": 7, "k": 99}
    assert case["tensors"] == {"z_in": {"shape": [7, 2, 7, 3], "dtype": "fp8_e4m3"}}
    assert len(suite["cases"]) == 2
    assert specs(db, "ImplementationRevision")[0]["support"]["dtypes"] == ["fp8_e4m3", "odd_type"]


def test_a_case_key_orders_names_as_spelled_and_not_by_code_unit(benchfeed, db, site):
    in_order = {"a": 1, "A_b": 2, "a1": 3, "ab": 4, "B": 5, "batch_size": 1, "seq_len": 2}
    only_kernel(site, workloads=[{"axes": dict(reversed(in_order.items()))}])
    benchfeed("backfill", "--strict")
    key = hashlib.sha256(json.dumps(in_order, separators=(",", ":")).encode()).hexdigest()[:12]
    assert specs(db, "WorkloadSuite")[0]["cases"][0]["externalId"] == key


def test_a_detail_without_tags_takes_those_of_the_index(benchfeed, db, site):
    only_kernel(site, tags=["L1", "model:x", "Sampling"])
    site.edit_replies("/kernels/1", lambda detail: detail.pop("tags"))
    benchfeed("backfill")
    assert specs(db, "OperationSpec")[0]["family"] == "sampling"


def test_a_run_rounds_cuts_and_leaves_out(benchfeed, db, site):
    row = site.submit(1, latency_ms=0.0312505, gpu_type="RTX_9000", evaluation_stack_version=None, finished_at=None,
                      submitted_at="2026-09-02T10:00:00.999999", avg_speedup=None, worker_id=None)
    del row["user_id"]
    benchfeed("backfill", "--strict")
    run = db.run_of(row)
    manifest = db.value("SELECT manifest FROM manifests WHERE digest = %s", run["digest"])
    spec = manifest["spec"]
    assert (run["latency_ns"], run["stack"], run["participant_id"]) == (31251, "unknown", None)
    assert spec["observedAt"] == "2026-09-02T10:00:00.999Z"
    assert "avg_speedup" not in run["metrics"] and "labels" not in manifest["metadata"]
    assert db.value("SELECT manifest #> '{spec,hardware}' FROM manifests WHERE digest = %s",
                    spec["environmentDigest"]) == {"vendor": "nvidia", "product": "RTX 9000", "architecture": "unknown"}

    suite = db.spec(spec["workloadDigest"])
    assert run["comparison_key"] == rfc8785.digest({
        "v": 1, "operation": suite["operationSpecDigest"], "workload": spec["workloadDigest"],
        "protocol": spec["protocolDigest"], "environment": spec["environmentDigest"],
        "correctness": rfc8785.digest({"correctness": suite["correctness"]}), "metric": "latency:mean:ns"})


def test_ranks_are_dense_within_a_comparison_key(benchfeed, db, site):
    site.rows[1].clear()
    rows = [site.submit(1, latency_ms=latency) for latency in (0.3, 0.1, 0.1, 0.2)]
    rows.append(site.submit(1, latency_ms=0.4, evaluation_stack_version="v1.0"))
    benchfeed("backfill")
    assert [db.run_of(row)["latency_rank"] for row in rows] == [3, 1, 1, 2, 1]
