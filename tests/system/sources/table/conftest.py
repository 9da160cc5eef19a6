import pytest
from support.tables import Lab, TableSite


@pytest.fixture
def lab(benchfeed, db, tmp_path):
    return Lab(benchfeed, db, tmp_path)


@pytest.fixture
def published(benchfeed):
    """A table's address comes from its section."""
    del benchfeed.env["BENCHFEED_BASE_URL"]
    with TableSite() as running:
        yield running
