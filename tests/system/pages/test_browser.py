"""The pages in Chromium, without JavaScript."""
import os
import shutil

import pytest
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.operating import not_sanitized
from support.pages import BO, CHEN, serve, set_up_contest
from support.program import wait_until
from support.sol_site import WINDOW, made_up_kernel

pytestmark = not_sanitized
FLAGS = ("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync "
         "--disable-component-update --disable-dev-shm-usage --no-proxy-server").split()


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not chromium or not driver:
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # No name is looked up, so nothing can leave this machine. Its sandbox refuses to run as root.
    for flag in [*FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 *(["--no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"profile.managed_default_content_settings.javascript": 2})
    with webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options) as running:
        running.implicitly_wait(30)
        yield running


def set_width(browser, width):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False})


def text_of(browser):
    return browser.find_element("tag name", "main").text


def follow(browser, element):
    """Clicks it, and waits until the page that it leads to has loaded."""
    before = browser.current_url
    element.click()
    wait_until(lambda: browser.current_url != before, "the next page")
    wait_until(lambda: browser.execute_script("return document.readyState") == "complete", "the page's end")


def submit(browser, **fields):
    """Fills in the form that has these fields, presses its button, and returns the new page's text."""
    for name, value in fields.items():
        field = browser.find_element("css selector", f"[name={name}]:not([type=hidden])")
        if field.tag_name == "select":
            field.find_element("css selector", f"option[value='{value}']").click()
        else:
            field.clear()
            field.send_keys(value)
    follow(browser, field.find_element("xpath", "ancestor::form//button"))
    return text_of(browser)


def value_of(browser, name):
    return browser.find_element("css selector", f"main [name={name}]").get_property("value")


@pytest.fixture
def archive(benchfeed, db, site):
    """The address of all three sources, last read a month ago. The first kernel's oldest runs had scrolled out."""
    set_up_contest(site)
    site.fill(1, WINDOW, **CHEN, latency_ms=0.2, sol_score=0.3)
    site.submit(1, **BO, latency_ms=0.055, sol_score=0.85)
    site.add_kernel({**made_up_kernel(4), "name": "004_" + "fused_residual_projection_" * 3})
    site.submit(4, user_id=9, username="AnUnbrokenNameOfSomeFortyCharactersOrSo")
    benchfeed("backfill")
    with FlashinferSite() as dataset, GpuModeSite() as contests:
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url)
        benchfeed("backfill", "--source", "gpu-mode", "--base-url", contests.url)
    db.rows("UPDATE source SET last_success_at = now() - interval '30 days'")
    return serve(benchfeed)


def test_a_stale_and_incomplete_archive_says_so_along_the_way(archive, browser):
    browser.get(archive)
    follow(browser, browser.find_element("link text", "What is missing or out of date"))
    assert browser.find_element("xpath", "//h1[. = 'Status']") and "001_rms_norm" in text_of(browser)
    browser.get(archive + "/boards")
    for link in ("001_rms_norm", "Runs by latency", "55.0 µs", "Compare with the next best"):
        follow(browser, browser.find_element("partial link text", link))
        warnings = " ".join(each.text for each in browser.find_elements("css selector", "p.warning"))
        assert "may be out of date" in warnings and "history is incomplete" in warnings
        assert ("50.0 µs by Ada" in warnings) == (link != "001_rms_norm")


def test_the_forms_keep_their_values_and_take_a_mistake_back(archive, browser, db):
    browser.get(archive)
    assert "norm_h128" in submit(browser, q=" norm 128 ")

    browser.get(archive + "/boards")
    assert "001_rms_norm" not in submit(browser, q="gated")

    browser.get(archive + "/boards/001_rms_norm")
    assert "Standings" in submit(browser, at="5 July", user="Bo")
    assert (value_of(browser, "at"), value_of(browser, "user")) == ("5 July", "Bo")
    assert browser.find_element("css selector", "[aria-invalid]").get_attribute("name") == "at"
    assert "before this board was first read" in submit(browser, at="2026-07-05") and value_of(browser, "user") == "Bo"

    browser.get(archive + "/events")
    found = submit(browser, since="7d", kind="run.new", user="Bo", benchmark="gated", historic="1")
    assert "by Bo on 002_gated_mlp" in found and "001_rms_norm" not in found and value_of(browser, "kind") == "run.new"

    browser.get(archive + "/benchmarks/norm_h128")
    submit(browser, shape="batch_size=2")
    assert [each.text for each in browser.find_elements("tag name", "h2") if "=" in each.text] == ["batch_size=2"]

    best, other = db.column("SELECT digest FROM runs WHERE benchmark = '001_rms_norm' ORDER BY latency_ns LIMIT 2")
    browser.get(f"{archive}/compare/{other}")
    assert "o run matches" in submit(browser, **{"with": "submission-9"})
    assert value_of(browser, "with") == "submission-9"
    assert "(Bo) is faster" in submit(browser, **{"with": f" {archive}/runs/{best} "})


# The texts of links that are too small to hit, and the times and dates that take more than one line.
SMALL_OR_BROKEN = r"""
  const found = [...document.querySelectorAll('a, button, select, input:not([type=hidden])')].filter(each => {
    const box = each.getBoundingClientRect();
    return box.width && !each.closest('svg') && box.height < 24;
  }).map(each => each.textContent);
  const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
  while (texts.nextNode())
    for (const figure of texts.currentNode.data.matchAll(/\b(\d+\.\d+( [nµm]?s\b)?|\d{4}-\d\d-\d\d)/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, figure.index);
      range.setEnd(texts.currentNode, figure.index + figure[0].length);
      if (range.getClientRects().length > 1 && !texts.currentNode.parentElement.closest('pre, svg'))
        found.push(figure[0]);
    }
  return found;
"""


def test_on_a_small_phone_nothing_overflows_breaks_or_is_too_small(archive, browser, db):
    runs = db.column("SELECT DISTINCT ON (source, benchmark) digest FROM runs ORDER BY source, benchmark, latency_ns")
    paths = ["/", "/?q=norm", "/status", "/boards", "/boards?user=id:9", "/events?historic=1", "/why/1001", "/runs/9",
             "/boards/00", "/boards/kernel/1?user=Bo&source=sol-execbench", "/users/id:9", "/users/id:007",
             "/runs?user=id:9",
             *(f"/{kind}/{name}" for kind in ("boards", "benchmarks") for name in ("004_", "norm_h128", "prefix_sum")),
             *(f"/{kind}/{run}" for kind in ("runs", "compare") for run in runs), f"/compare/{runs[0]}?with={runs[-1]}"]
    set_width(browser, 320)
    browser.implicitly_wait(0)
    faults = []
    for path in paths:
        browser.get(archive + path)
        # A table that scrolls within its frame hides its last column just as well.
        faults += [(path, box.text[:40]) for box in browser.find_elements("css selector", "html, .table")
                   if box.get_property("scrollWidth") > box.get_property("clientWidth")]
        faults += [(path, text) for text in browser.execute_script(SMALL_OR_BROKEN)]
    assert not faults, "\n".join(map(str, faults))


def is_in_view(browser, selector):
    top = browser.execute_script("return arguments[0].getBoundingClientRect().top",
                                 browser.find_element("css selector", selector))
    return 0 <= top < 760


def test_on_a_phone_a_tap_lands_on_its_result_or_its_error(archive, browser, benchfeed, site):
    for user in range(200, 260):
        site.submit(2, user_id=user)
        if user % 40 == 0:
            benchfeed("backfill")
    benchfeed("backfill")
    set_width(browser, 390)
    browser.get(archive + "/boards/002_gated_mlp")
    assert is_in_view(browser, "tbody tr")
    follow(browser, browser.find_element("partial link text", "Next page"))
    assert is_in_view(browser, "tbody tr") and browser.execute_script("return scrollY") > 0
    submit(browser, at="5 July")
    assert is_in_view(browser, "p.warning") and "5 July" in browser.find_element("css selector", "p.warning").text

    for path in "/", "/users/Bo?source=sol-execbench":
        browser.get(archive + path)
        follow(browser, browser.find_element("link text", "Most to gain"))
        assert is_in_view(browser, "tbody tr")
    browser.get(archive + "/events")
    submit(browser, historic="1")
    assert is_in_view(browser, ".timeline li:nth-child(4)")


def test_from_the_overview_to_a_board_a_run_and_its_comparison_on_a_phone(benchfeed, site, browser):
    set_up_contest(site)
    benchfeed("backfill")
    set_width(browser, 390)
    browser.get(serve(benchfeed))
    for link, expected in (("001_rms_norm", "Best score over time"), ("100.0 µs", "3 of 3 stored"),
                           ("Compare with latency rank 1", "(Ada) is faster")):
        follow(browser, browser.find_element("link text", link))
        assert browser.find_element("xpath", f"//main//*[contains(text(), '{expected}')]").is_displayed()
        assert browser.execute_cdp_cmd("Page.getLayoutMetrics", {})["cssContentSize"]["width"] <= 390

    def background(scheme):
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        return browser.find_element("tag name", "body").value_of_css_property("background-color")
    assert background("dark") != background("light")
    assert not browser.get_log("browser")
