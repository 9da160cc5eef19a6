"""The pages in Chromium, without JavaScript."""
import os
import shutil

import pytest
from support.pages import serve, set_up_contest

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


def test_from_the_overview_to_a_board_a_run_and_its_comparison_on_a_phone(benchfeed, site, browser):
    set_up_contest(site)
    benchfeed("backfill")
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False})
    browser.get(serve(benchfeed))
    for link, expected in (("001_rms_norm", "Best score over time"), ("100.0 µs", "3 of 3 stored"),
                           ("Compare with rank 1", "(Ada) is faster")):
        browser.find_element("link text", link).click()
        assert browser.find_element("xpath", f"//main//*[contains(text(), '{expected}')]").is_displayed()
        assert browser.execute_cdp_cmd("Page.getLayoutMetrics", {})["cssContentSize"]["width"] <= 390

    def background(scheme):
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        return browser.find_element("tag name", "body").value_of_css_property("background-color")
    assert background("dark") != background("light")
    assert not browser.get_log("browser")
