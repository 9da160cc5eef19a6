"""A GPU has its real vendor, and --gpu finds it however a source spells it."""
import pytest
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import BO, GpuModeSite

SPELLINGS = ["NVIDIA B200", "NVIDIA GB200", "NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-80GB", "NVIDIA A10",
             "Intel(R) Arc(TM) B580 Graphics", "AMD Instinct MI300X", "NVIDIA GeForce RTX 4090", "Apple M3"]


@pytest.fixture
def both_sources(benchfeed, rows):
    with FlashinferSite(definitions=2, workloads=0) as dataset:
        for gpu in SPELLINGS:
            dataset.add_trace("norm_h128", "model-a")["evaluation"]["environment"]["hardware"] = gpu
        dataset.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url)


def test_runs_are_found_by_model_and_keep_their_spelling(benchfeed, db, both_sources):
    wishes = {"B200": ["NVIDIA B200"], "b200": ["NVIDIA B200"], "NVIDIA_B200": ["NVIDIA B200"], "A10": ["NVIDIA A10"],
              "H100": ["NVIDIA H100 80GB HBM3"], "A100": ["NVIDIA A100-SXM4-80GB"], "200": [], "NVIDIA": [], "%": [],
              **dict.fromkeys(["B580", "Arc B580", "intel arc b580"], ["Intel(R) Arc(TM) B580 Graphics"]),
              "MI300": ["AMD Instinct MI300X"], "rtx4090": ["NVIDIA GeForce RTX 4090"],
              **{gpu: [gpu] for gpu in SPELLINGS}}
    for wish, found in wishes.items():
        groups = benchfeed("runs", "norm_h128", "--gpu", wish, "--json").json["groups"]
        assert [group["gpu"] for group in groups] == found, wish
    assert set(db.column("SELECT gpu FROM runs")) == {"B200", *SPELLINGS}


def test_boards_of_every_source_are_found_by_either_spelling(benchfeed, both_sources):
    for wish in ("B200", "NVIDIA B200"):
        boards = {board["board"]: board for board in benchfeed("boards", "--gpu", wish, "--json").json["boards"]}
        assert "001_rms_norm" in boards and "norm_h256" not in boards
        assert boards["norm_h128"]["comparison_groups"] == 1
        assert benchfeed("board", "001_rms_norm", "--gpu", wish, "--json").json["gpu"] == "B200"
    assert [board["board"] for board in benchfeed("boards", "--gpu", "H100", "--json").json["boards"]] == ["norm_h128"]
    assert "stack v1.1 on B200" in benchfeed("board", "001_rms_norm", "--gpu", "H100", code=1).stderr


def hardware_by_gpu(db, source):
    runs = db.rows("SELECT gpu, digest FROM runs WHERE source = %s", source)
    return {run["gpu"]: db.spec(db.spec(run["digest"])["environmentDigest"])["hardware"] for run in runs}


def test_a_trace_has_its_real_vendor_and_the_published_product(db, both_sources):
    vendors = {"NVIDIA": "nvidia", "AMD": "amd", "Intel(R)": "intel", "Apple": "unknown"}
    assert hardware_by_gpu(db, "flashinfer-bench") == {
        gpu: {"vendor": vendors[gpu.split()[0]], "product": gpu, "architecture": "unknown"} for gpu in SPELLINGS}


def test_a_runner_has_its_machine(benchfeed, db):
    machines = {"MI250": ("amd", "AMD Instinct MI250", "gfx90a"), "MI300x8": ("amd", "AMD Instinct MI300X", "gfx942"),
                "L4x4": ("nvidia", "NVIDIA L4", "sm_89"), "NVIDIA": ("nvidia", "NVIDIA", "unknown"),
                "B200_Nebius": ("nvidia", "NVIDIA B200", "sm_100"), "Other": ("unknown", "Other", "unknown")}
    with GpuModeSite() as site:
        site.submit(1, BO, **dict.fromkeys(machines, 0.001))
        benchfeed("backfill", "--source", "gpu-mode", "--base-url", site.url)
    stored = hardware_by_gpu(db, "gpu-mode")
    for runner, (vendor, product, architecture) in machines.items():
        assert stored[runner] == {"vendor": vendor, "product": product, "architecture": architecture,
                                  "formFactor": f"runner:{runner}"}


def store_with_an_unknown_vendor(db):
    """As the last release stored the one run that is there."""
    db.rows("""
        CREATE TEMP TABLE wrong AS
        SELECT *, replace(body, '"amd"', '"unknown"') AS text FROM manifest WHERE kind = 'ExecutionEnvironment';
        INSERT INTO wrong
        SELECT m.*, replace(m.body, digest_text(e.digest), digest_text(sha256(convert_to(e.text, 'UTF8'))))
        FROM manifest m, wrong e WHERE m.kind = 'BenchmarkRun';
        INSERT INTO manifest SELECT sha256(convert_to(text, 'UTF8')), cursor, kind, text, metadata FROM wrong;
        INSERT INTO comparison_group
        SELECT (jsonb_populate_record(g, jsonb_build_object('key', sha256(key),
                                                            'environment', sha256(convert_to(text, 'UTF8'))))).*
        FROM comparison_group g JOIN wrong ON wrong.digest = g.environment;
        UPDATE run SET (digest, comparison_key, definition_name, basis) =
          (sha256(convert_to(text, 'UTF8')), sha256(comparison_key), NULL, fingerprint)
        FROM wrong WHERE wrong.digest = run.digest;
        DELETE FROM comparison_group WHERE key NOT IN (SELECT comparison_key FROM run);
        DELETE FROM manifest WHERE digest IN (SELECT digest FROM wrong);
        DELETE FROM reply_cache;
        DROP TABLE wrong""")


def test_a_backfill_corrects_a_vendor_and_an_old_snapshot_does_not_undo_that(benchfeed, db, other_db, tmp_path):
    live = "SELECT digest FROM runs WHERE state = 'live'"
    with GpuModeSite() as site:
        site.runs.clear()
        site.submit(1, BO, MI250=0.001)
        backfill = ("backfill", "--source", "gpu-mode", "--base-url", site.url)
        benchfeed(*backfill)
        right = db.column(live)
        store_with_an_unknown_vendor(db)
        assert len(right) == 1 and db.column(live) != right
        benchfeed("snapshot", tmp_path / "old")
        benchfeed(*backfill)
        assert db.column(live) == right
        benchfeed(*backfill, "--database", other_db.url)
    benchfeed("import", tmp_path / "old", "--database", other_db.url)
    assert other_db.column(live) == right
