import os
from pathlib import Path

import pytest
from private_postgres import Postgres
from support.database import Database
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.pages import set_up_contest
from support.program import Benchfeed
from support.sol_site import SolSite


@pytest.fixture(scope="session")
def server():
    with Postgres({"fsync": "off", "shared_buffers": "32MB"}) as running:
        yield running


@pytest.fixture
def db(server, request):
    with Database(server, empty="empty_database" in request.keywords) as database:
        yield database


@pytest.fixture
def other_db(server, request):
    """To compare with: the same data, stored another way."""
    with Database(server, empty="empty_database" in request.keywords) as database:
        yield database


@pytest.fixture
def site():
    """Three made-up kernels with three submissions each."""
    with SolSite() as running:
        yield running


@pytest.fixture
def benchfeed(db, site):
    program = Benchfeed(db.url, site.url)
    yield program
    program.close()


@pytest.fixture
def rows(benchfeed, site):
    """The stored rows of the made-up contest."""
    submitted = set_up_contest(site)
    benchfeed("backfill")
    return submitted


@pytest.fixture
def all_sources(benchfeed):
    benchfeed("backfill")
    for name, site in (("flashinfer-bench", FlashinferSite()), ("gpu-mode", GpuModeSite())):
        with site:
            benchfeed("backfill", "--source", name, "--base-url", site.url)


@pytest.fixture(scope="session")
def conformance():
    """The folder of reference data, which is not part of this repository."""
    folder = os.environ.get("BENCHFEED_CONFORMANCE_DIR")
    if not folder:
        pytest.skip("BENCHFEED_CONFORMANCE_DIR is not set")
    return Path(folder)
