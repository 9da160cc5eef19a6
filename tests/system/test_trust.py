"""Proxies and certificates work as they do for curl."""
import ssl
from urllib.parse import urlsplit

import pytest
from support.loopback import LoopbackSite
from support.operating import run


@pytest.fixture
def certificate(site, tmp_path):
    """Switches the site to HTTPS, with a certificate for 127.0.0.1 that no system trusts."""
    path, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test",
        "-addext", "subjectAltName=IP:127.0.0.1", "-out", path, "-keyout", key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path, key)
    accept = site.server.get_request

    def accept_with_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address
    site.server.get_request = accept_with_tls
    site.url = site.url.replace("http:", "https:")
    return str(path)


def test_an_unknown_certificate_and_one_for_another_name_are_refused(benchfeed, site, certificate):
    assert "certificate" in benchfeed("backfill", "--base-url", site.url, code=1).logs("fetch.failed")[0]["error"]
    renamed = site.url.replace("127.0.0.1", "localhost")
    assert "localhost" in benchfeed("backfill", "--base-url", renamed, "--ca-file", certificate,
                                    code=1).logs("fetch.failed")[0]["error"]
    assert not site.requests


@pytest.mark.parametrize("variable", ["BENCHFEED_CA_FILE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_private_ca_can_be_trusted(benchfeed, site, certificate, variable):
    env = {"CURL_CA_BUNDLE": None, "SSL_CERT_FILE": None, variable: certificate}
    assert benchfeed("backfill", "--base-url", site.url, env=env).cycle["new"] == 9


@pytest.fixture
def proxy(site):
    running = LoopbackSite()
    running.reply = lambda url: site.reply(urlsplit(url)._replace(scheme="", netloc="").geturl())
    running.start()
    yield running
    running.stop()


def test_requests_go_through_the_proxy_unless_the_host_is_exempt(benchfeed, site, proxy):
    assert benchfeed("backfill", env={"http_proxy": proxy.url}).cycle["new"] == 9
    assert f"{site.url}/kernels" in proxy.requests and not site.requests
    proxy.requests.clear()
    benchfeed("backfill", env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"})
    assert site.requests and not proxy.requests


@pytest.mark.xfail(reason="libcurl's message is passed on whole")
@pytest.mark.parametrize("address", ["http://me:s3cr3t@{}x", "gopher://me:s3cr3t@{}"])
def test_a_mistyped_proxy_keeps_its_password(benchfeed, proxy, address):
    env = {"http_proxy": address.format(urlsplit(proxy.url).netloc)}
    done = benchfeed("backfill", "--retries", "0", env=env, code=1)
    assert "proxy" in done.stderr and "s3cr3t" not in done.stderr + done.stdout
