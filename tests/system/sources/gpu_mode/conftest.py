import pytest
from support.gpu_mode_site import GpuModeSite


@pytest.fixture
def site():
    with GpuModeSite() as running:
        yield running


@pytest.fixture
def benchfeed(benchfeed):
    benchfeed.env["BENCHFEED_SOURCE"] = "gpu-mode"
    return benchfeed
