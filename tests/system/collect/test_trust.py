"""Proxies and certificates work as they do for curl."""
from urllib.parse import urlsplit

import pytest
import test_network_faults
from support.loopback import LoopbackSite

secure_site = test_network_faults.secure_site


def test_a_trusted_certificate_for_another_name_is_refused(benchfeed, secure_site):
    renamed = secure_site.url.replace("127.0.0.1", "localhost")
    done = benchfeed("backfill", "--base-url", renamed, "--ca-file", secure_site.ca_file, code=1)
    assert "localhost" in done.logs("fetch.failed")[0]["error"] and not secure_site.requests


@pytest.mark.parametrize("variable", ["CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_ca_can_come_from_curls_variables(benchfeed, secure_site, variable):
    env = {"CURL_CA_BUNDLE": None, "SSL_CERT_FILE": None, variable: str(secure_site.ca_file)}
    assert benchfeed("backfill", "--base-url", secure_site.url, env=env).cycle["new"] == 9


@pytest.fixture
def proxy(site):
    with LoopbackSite() as running:
        running.reply = lambda url: site.reply(urlsplit(url)._replace(scheme="", netloc="").geturl())
        yield running


def test_requests_go_through_the_proxy_unless_the_host_is_exempt(benchfeed, site, proxy):
    assert benchfeed("backfill", env={"http_proxy": proxy.url}).cycle["new"] == 9
    assert f"{site.url}/kernels" in proxy.requests and not site.requests
    proxy.requests.clear()
    benchfeed("backfill", env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"})
    assert site.requests and not proxy.requests


@pytest.mark.parametrize("address", ["http://me:s3cr3t@{}x", "gopher://me:s3cr3t@{}"])
def test_a_mistyped_proxy_keeps_its_password(benchfeed, proxy, address):
    env = {"http_proxy": address.format(urlsplit(proxy.url).netloc)}
    done = benchfeed("backfill", "--retries", "0", env=env, code=1)
    assert "proxy" in done.stderr and "s3cr3t" not in done.stderr + done.stdout
