import pytest
from support.flashinfer_site import FlashinferSite


@pytest.fixture
def site():
    with FlashinferSite() as running:
        yield running


@pytest.fixture
def benchfeed(benchfeed):
    benchfeed.env.update(BENCHFEED_SOURCE="flashinfer-bench", BENCHFEED_RETRIES="0", HF_TOKEN="")
    return benchfeed
