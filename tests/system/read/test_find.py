"""Searching, and names as people type them."""
import random
from urllib.parse import quote

import pytest
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.pages import ADA, BO, fetch, line_with, serve
from support.program import ROOT
from support.sol_site import made_up_kernel
from support.tables import Lab, night


def found(benchfeed, *words):
    return {each["benchmark"]: each["results"] for each in benchfeed("find", *words, "--json").json["benchmarks"]}


def import_dataset(benchfeed, folder):
    dataset = FlashinferSite(workloads=11)
    dataset.check_out(folder)
    benchfeed("import", folder, "--revision", dataset.revision)


def test_every_word_fits_a_name_a_tag_a_dtype_or_an_axis_value(benchfeed, site, rows):
    site.add_kernel({**made_up_kernel(4), "name": "040_Écart", "tags": ["model:Llama-3.1"]})
    benchfeed("backfill")
    for words, names in (("rmsnorm 128 bf16", ["001_rms_norm"]), ("  RMS norm ", ["001_rms_norm"]),
                         ("gated bfloat16 hidden_size=256", ["002_gated_mlp"]), ("rms_norm 768", ["001_rms_norm"]),
                         ("llama", ["040_Écart"]), ("llama-3.1 éCART", ["040_Écart"]), ("kernel/2", ["002_gated_mlp"]),
                         ("rmsnorm 12", []), ("rmsnorm fp8", []), ("rms llama", []),
                         ("%", []), ("(['\\", []), ("_", []), ('"', []), ("[", [])):
        assert list(found(benchfeed, words)) == names, words
    assert "Nothing was found" in benchfeed("find", "nothing").stdout
    assert "Ada" in line_with(benchfeed("find", "rms", "norm").stdout, "50.0 µs")
    assert "at most 300" in benchfeed("find", "a " * 200, code=2).stderr


def test_the_best_result_may_be_a_board_entry_but_no_retracted_run(benchfeed, site):
    site.rows[1].clear()
    fastest = site.submit(1, **ADA, latency_ms=0.04, sol_score=0.9)
    for n in range(60):
        site.submit(1, **BO, latency_ms=0.06 + n / 1000, sol_score=0.5)
    benchfeed("backfill")
    (best,) = found(benchfeed, "rms")["001_rms_norm"]
    assert (best["from"], best["submission_id"], best["latency_ns"]) == ("board", fastest["id"], 40000)
    text = benchfeed("find", "rms").stdout
    assert "on the board only" in line_with(text, "Ada") and "history is incomplete" in text

    faster = site.submit(1, **BO, latency_ms=0.035, sol_score=0.95)
    benchfeed("backfill")
    assert [each["external_id"] for each in found(benchfeed, "rms")["001_rms_norm"]] == [f"submission/{faster['id']}"]
    benchfeed("retract", faster["id"], "--reason", "It caches")
    assert [each["latency_ns"] for each in found(benchfeed, "rms")["001_rms_norm"]] == [40000]


def test_a_kernel_is_found_by_its_saved_board_alone(benchfeed, site, tmp_path):
    fastest = site.submit(2, **ADA, latency_ms=0.03, sol_score=0.9)
    (tmp_path / "board.json").write_bytes(site.reply("/api/leaderboard/kernel/2/B200")[1])
    benchfeed("import", tmp_path / "board.json")
    assert [(each["from"], each["submission_id"]) for each in found(benchfeed, "gated", "2")["002_gated_mlp"]] == [
        ("board", fastest["id"])]
    assert list(found(benchfeed, "gated", "bf16")) == ["002_gated_mlp"] and found(benchfeed, "gated", "3") == {}
    assert "No result is known on T4 with stack v1.1." in benchfeed(
        "find", "gated", "--gpu", "T4", "--stack", "v1.1").stdout


def test_it_never_ranks_across_comparison_keys(benchfeed, db, site, rows, tmp_path):
    site.submit(1, **BO, latency_ms=0.07, evaluation_stack_version="v1.0")
    benchfeed("backfill")
    import_dataset(benchfeed, tmp_path)
    results = found(benchfeed, "norm")
    assert [(each["stack"], each["latency_ns"]) for each in results["001_rms_norm"]] == [
        ("v1.1", 50000), ("v1.0", 70000)]
    shapes = results["norm_h128"]
    assert len({each["comparison_key"] for each in shapes}) == 3 and shapes[0]["rankings"] == 11
    assert {each["digest"] for each in shapes} <= set(db.column("SELECT digest FROM runs WHERE latency_rank = 1"))
    sizes = sorted(map(int, db.column("SELECT axes ->> 'batch_size' FROM workloads WHERE benchmark = 'norm_h128'")))
    assert [each["axes"]["batch_size"] for each in shapes] == sizes[:3]
    assert found(benchfeed, "h128", sizes[-1])["norm_h128"][0]["axes"]["batch_size"] == sizes[-1]
    page = fetch(serve(benchfeed) + "/?q=norm+128")
    assert "11 separate rankings" in page.text and "001_rms_norm" in page.text


@pytest.fixture
def namesakes(benchfeed, site, rows):
    for user_id, name in ((7, "Émile_Z"), (8, "Sam"), (9, "Sam")):
        site.submit(2, user_id=user_id, username=name)
    site.rename(2, "Robin")
    benchfeed("backfill")
    return serve(benchfeed)


def test_names_ignore_case_outer_spaces_and_underscores(benchfeed, db, namesakes):
    assert db.value("SELECT lower('É')") == "É"
    for typed in ("émile z", " ÉMILE_Z ", "e\u0301mile_z", " id:7 "):
        assert benchfeed("boards", "--user", typed, "--json").json["participant_id"] == "7"
        assert "Émile_Z id:7" in line_with(fetch(f"{namesakes}/?q={quote(typed)}").text, "id:7 sol")
    for typed in (" 001 RMS norm ", "rms norm", " kernel/1"):
        assert benchfeed("board", typed, "--json").json["benchmark"] == "001_rms_norm"


def test_namesakes_and_former_names_are_told_apart(benchfeed, namesakes):
    text = benchfeed("find", "sam").stdout
    assert "Sam" in line_with(text, "id:8") and "Sam" in line_with(text, "id:9")
    assert line_with(benchfeed("find", "bo").stdout, "Robin") == "Robin id:2 sol-execbench Bo"


def test_an_ambiguous_address_links_its_candidates(namesakes):
    for path, wanted in (("/users/Sam", "/users/id:"), ("/boards/00?at=0s", "/boards/kernel/"),
                         ("/events?user=sam&since=7d", "/events?user=id:")):
        links = [link for link in fetch(namesakes + path, 400).links if wanted in link]
        assert len(links) >= 2 and all(path.split("&")[-1].partition("?")[2] in link for link in links)
        for link in links:
            fetch(link)
    assert [each["label"][:9] for each in fetch(namesakes + "/api/users/Sam", 400).json["candidates"]] == [
        "Sam (id:8", "Sam (id:9"]
    assert namesakes + "/?q=Emil" in fetch(namesakes + "/users/Emil", 404).links


def test_a_misspelt_benchmark_gets_the_closest_names_everywhere(benchfeed, rows):
    meant = "001_rms_norm (kernel/1 of sol-execbench)"
    for command in ["board", "01_rms_nrom"], ["runs", "NormRMS"], ["events", "--benchmark", "rmsnrom"]:
        assert benchfeed(*command, code=1).logs()[-1]["error"].endswith(f"'; it could be {meant}")
    for name in "nonesuch", "zz", "'; --", "x" * 5000:
        assert "could be" not in benchfeed("board", name, code=1).stderr
    address = serve(benchfeed)
    candidate, = fetch(address + "/api/boards/rmsnrom", 404).json["candidates"]
    assert candidate["label"] == meant and fetch(address + candidate["link"]).json["benchmark"] == "001_rms_norm"
    for path in "/boards/rmsnrom", "/events?benchmark=rmsnrom":
        page = fetch(address + path, 404)
        assert "Nothing is called 'rmsnrom'" in page.text and meant in page.text and "ambiguous" not in page.text


@pytest.mark.parametrize("path, wrong, status", [
    ("/boards?gpu=B200&collection=nonesuch", "collection", 404), ("/boards?gpu=B200&source=nonesuch", "source", 400),
    ("/beat/rms?stack=v1.1&rank=99", "rank", 404), ("/beat/gated?stack=v1.1&rival=Ada", "rival", 404),
    ("/boards/rms?gpu=H100", "gpu", 404), ("/benchmarks/rms?gpu=B200&solution=nonesuch", "solution", 404),
    ("/compare/{run}?with=999", "with", 404)])
def test_a_mistake_names_the_parameter_at_fault_and_no_other(benchfeed, rows, path, wrong, status):
    address, path = serve(benchfeed), path.format(run=rows["ada"]["id"])
    assert fetch(f"{address}/api{path}", status).json["parameter"] == wrong
    assert fetch(address + path, status).text.count("The page below is shown without it") == 1


def test_every_link_leads_to_its_benchmark_however_that_is_named(benchfeed, db, tmp_path):
    names = ["softmax", "Softmax", "..", "a/../b", "b"]
    Lab(benchfeed, db, tmp_path).add(*(night(1, 10).replace("softmax", name) for name in names))
    links = [link for link in fetch(serve(benchfeed) + "/boards").links if "/boards/" in link]
    reached = [fetch(link.replace("/boards/", "/api/boards/", 1)).json["benchmark"] for link in links]
    assert sorted(reached) == sorted(names)
    assert "ambiguous" in benchfeed("board", "SOFTMAX", code=2).stderr


def test_a_search_is_paged(benchfeed, site):
    for number in range(70):
        site.submit(1 + number % 2, user_id=1000 + number, username=f"Heron {number}")
    benchfeed("backfill")
    first = fetch(serve(benchfeed) + "/?q=heron")
    second = fetch(next(link for link in first.links if "page=2" in link))
    assert len({link for link in first.links + second.links if "/users/" in link}) == 70
    assert "--limit 0 shows all" in benchfeed("find", "heron").stdout


@pytest.fixture
def field(benchfeed, site):
    """Kernels with the names of the field, and boards that state no dtype."""
    site.kernels.clear()
    site.rows.clear()
    for number, (name, dtype, tags) in enumerate((
            ("gqa_paged_decode", "bfloat16", []), ("mla_prefill", "bfloat16", []), ("FlashAttn", "float16", []),
            ("gemm_n2048_k4096", "float16", []), ("gemm_n4096_k4096", "float16", []), ("hgemm_add", "bfloat16", []),
            ("gemma_mlp", "bfloat16", ["model:gemma-3"]), ("depthwise_conv1d", "bfloat16", []),
            ("convnext_block", "bfloat16", []), ("Écart_łuk", "float8_e4m3fn", [])), 1):
        tensor = {"shape": ["batch_size"], "dtype": dtype}
        site.add_kernel({**made_up_kernel(number, 1), "name": name, "tags": tags, "inputs": {"x": tensor},
                         "outputs": {"y": tensor}}, 1)
    benchfeed("backfill")
    with GpuModeSite() as boards:
        for number, name in (7, "matmul"), (8, "amd-fp8-mm"):
            boards.add_board(number, name)
        boards.submit(7, "100", H100=0.5, A100=0.9)
        boards.submit(8, "100", MI300=0.5)
        benchfeed("backfill", "--source", "gpu-mode", "--base-url", boards.url)


def test_it_knows_the_words_of_the_field(benchfeed, field):
    squares = ["gemm_n2048_k4096", "gemm_n4096_k4096"]
    gemms = {*squares, "hgemm_add", "matmul", "amd-fp8-mm"}
    for words, names in (("attention", {"gqa_paged_decode", "mla_prefill", "FlashAttn"}), ("mla", {"mla_prefill"}),
                         ("gemm", gemms), ("matmul", gemms), ("matrix multiplication kernels", gemms),
                         ("gemma", {"gemma_mlp"}), ("convolution", {"depthwise_conv1d"}),
                         ("convn", {"convnext_block"}), ("gemm half", {*squares, "matmul"}),
                         ("f16 GEMM", {*squares, "matmul"}), ("gemm bf16", {"hgemm_add", "matmul"}),
                         ("gemm fp8", {"amd-fp8-mm", "matmul"}), ('"paged decode" kernel', {"gqa_paged_decode"}),
                         ("“gqa”", {"gqa_paged_decode"}), ("ecart LUK float8", {"Écart_łuk"}), ("", set())):
        assert set(found(benchfeed, words)) == names, words
    for words in "gemm_n 4096x4096", "gemm_n 4096 × 4096":
        assert list(found(benchfeed, words))[:2] == squares[::-1]
    assert list(found(benchfeed, "matmul fp16"))[0] == "matmul"
    assert "states no dtype" in benchfeed("find", "matmul", "bf16").stdout
    assert benchfeed("board", "ecart", "--json").json["benchmark"] == "Écart_łuk"


def test_a_gpu_among_the_words_filters_and_the_page_has_a_list_of_them(benchfeed, field):
    def gpus(words):
        return {name: [each["gpu"] for each in results] for name, results in found(benchfeed, words).items()}
    assert gpus("gemm h100") == gpus("NVIDIA H100 matmul") == gpus("matmul on 'h100'") == {"matmul": ["H100"]}
    assert gpus("gemm AMD Instinct MI300X") == {"amd-fp8-mm": ["MI300"]}
    assert gpus("h100 a100 gemm") == {"matmul": ["A100", "H100"]} and gpus("a100")["matmul"] == ["A100"]
    address = serve(benchfeed)
    options = [attributes["value"] for tag, attributes in fetch(address + "/?q=gemm").tags if tag == "option"]
    assert options[0] == "" and {"A100", "B200", "H100", "MI300"} <= set(options)
    text = fetch(address + "/?q=gemm+h100&gpu=A100").text
    assert "900.0 ms" in text and "500.0 ms" not in text and "No result is known on A100." in text
    assert "H100" not in fetch(address + "/?q=gemm&source=sol-execbench").body


def test_a_search_without_results_names_the_word_that_failed(benchfeed, field):
    assert "no kernel has 'zebra' in its name" in benchfeed("find", "gemm zebra half").stdout
    assert "Try without 'fp8'." in benchfeed("find", "paged decode fp8").stdout
    assert "Nothing was found on H100." in benchfeed("find", "attention h100").stdout


def test_the_search_follows_a_renamed_kernel_and_a_changed_definition(benchfeed, site):
    benchfeed("backfill")
    site.kernels[1].update(name="001_swiglu", tags=["model:heron"])
    site.kernels[1]["workloads"][0]["axes"]["seq_len"] = 777
    benchfeed("backfill")
    assert list(found(benchfeed, "swiglu heron 777")) == ["001_swiglu"] and found(benchfeed, "rms") == {}


def test_a_number_without_a_run_gets_the_answer_of_why(benchfeed, site, rows):
    failed = site.submit(1, status="FAILED", is_correct=None)["id"]
    benchfeed("backfill")
    address = serve(benchfeed)
    for typed in failed, f"#{failed}", f"submission/{failed}", 987654:
        why = benchfeed("why", typed, "--json").json
        page = fetch(f"{address}/?q={quote(str(typed))}")
        assert why["verdict"] == benchfeed("find", typed, "--json").json["why"]["verdict"] != "stored"
        (link,) = [link for link in page.links if "/why/" in link]
        assert fetch(link.replace("/why/", "/api/why/")).json["text"] in page.text
    assert "why" not in benchfeed("find", "768", "--json").json


def test_a_pasted_citation_finds_its_run(benchfeed, site, rows):
    old = benchfeed("show", rows["ada"]["id"], "--json").json["digest"]
    rows["ada"]["sol_score"] = 0.75
    benchfeed("backfill")
    citation = benchfeed("show", old, "--json", "--public-url", "https://bench.example").json["citation"]["text"]
    assert len(citation) > 300 and citation.count("sha256:") == 3
    assert benchfeed("find", citation, "--json").json["run"] == old
    assert benchfeed("show", citation, "--json").json["digest"] == old
    address = serve(benchfeed)
    assert f"{address}/runs/{old}" in fetch(f"{address}/?q={quote(citation)}").links


def test_accents_and_quotes_do_not_hide_a_participant(benchfeed, namesakes):
    for typed in "emile", '"Émile Z"':
        assert "id:7" in benchfeed("find", typed).stdout
    assert benchfeed("boards", "--user", "Emile_Z", "--json").json["participant_id"] == "7"


def test_any_text_can_be_searched_for(benchfeed, site):
    site.add_kernel({**made_up_kernel(4), "name": "it's_a\\b:*&|!(x)_" + "长" * 100, "tags": ["x" * 3000, "\x7f"]}, 1)
    benchfeed("backfill")
    address, pick = serve(benchfeed), random.Random(5)
    parts = [*"'\\:*&|!()<->=,\"×x \t\x7f\u0301é长0", "4096", "b200", "gemm", "fp8", "sha256:", "a" * 50, "kernel/"]
    for _ in range(40):
        fetch(f"{address}/?q={quote(''.join(pick.choices(parts, k=pick.randint(1, 6))))}")
    assert len(found(benchfeed, site.kernels[4]["name"])) == len(found(benchfeed, "长长")) == 1


@pytest.mark.empty_database
def test_an_upgraded_archive_can_be_searched(benchfeed, db):
    db.rows((ROOT / "tests/fixtures/upgrade/3771b9d/dump.sql").read_text(encoding="utf-8"))
    benchfeed("migrate")
    for name in db.column("SELECT benchmark FROM benchmarks"):
        assert name in found(benchfeed, name)
    solution = db.value("SELECT min(solution) FROM runs")
    assert solution in [each["solution"] for each in benchfeed("find", solution, "--json").json["solutions"]]
