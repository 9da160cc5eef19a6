"""The manual as a whole: its links, and the example that Concepts walks through."""
import hashlib
import json
import re

from support import rfc8785
from support.program import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md"), ROOT / "tests/fixtures/README.md"])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def links(page):
    for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in target:
            path, _, anchor = target.partition("#")
            yield ((page.parent / path).resolve() if path else page), anchor


def test_every_link_leads_to_a_file_and_a_heading():
    found = [(page, *link) for page in PAGES for link in links(page)]
    broken = [f"{page.relative_to(ROOT)}: {target.name}#{anchor}" for page, target, anchor in found
              if not target.exists() or anchor and anchor not in anchors(target)]
    assert len(found) > 100 and not broken, "\n".join(broken)


def test_the_two_front_pages_list_every_page():
    listed = {target for name in ("README.md", "CONTRIBUTING.md") for target, _ in links(ROOT / name)}
    assert set((ROOT / "docs").rglob("*.md")) - listed == set()


def test_every_page_that_the_code_names_exists():
    files = [path for folder in ("src", "adapters", "schema", "deploy", "scripts", "bench")
             for path in (ROOT / folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    named = {name for path in files for name in re.findall(r"docs/[\w/-]+\.md", path.read_text())}
    assert named and {name for name in named if not (ROOT / name).exists()} == set()


def test_the_example_of_concepts_is_what_benchfeed_stores(benchfeed, db):
    page = (ROOT / "docs/concepts.md").read_text()
    row, manifest = map(json.loads, re.findall(r"```json\n(.*?)```", page, re.S))
    replies = ROOT / "tests/fixtures/mapping/sol_execbench/replies"
    listed = json.loads((replies / "submissions-1.json").read_text())["data"]["submissions"]
    assert any(row.items() <= each.items() for each in listed)

    benchfeed("import", replies, "--source", "sol-execbench", "--fetched-at", "2026-09-03", code=None)
    digest = db.value("SELECT digest FROM runs WHERE external_id = 'submission/101'")
    assert digest == "sha256:" + hashlib.sha256(rfc8785.canonical(manifest).encode()).hexdigest()
    assert f"`{digest}`" in page
