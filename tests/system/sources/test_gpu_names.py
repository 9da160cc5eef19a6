"""--gpu finds a GPU however a source spells it."""
import pytest
from support.flashinfer_site import FlashinferSite

SPELLINGS = ["NVIDIA B200", "NVIDIA GB200", "NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-80GB", "NVIDIA A10"]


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
