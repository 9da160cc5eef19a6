"""Several benchmarks in one reply, through an adapter in tests/adapters."""
import pytest
from support import program
from support.loopback import encode
from support.sources import ToySource


@pytest.fixture
def site():
    with ToySource() as running:
        running.reply = lambda path: (200, encode(running.pages))
        yield running


def test_each_is_stored_and_a_repeated_reply_is_a_reading_of_each(benchfeed, db, site, monkeypatch):
    monkeypatch.setattr(program, "BINARY", program.BINARY.with_name("benchfeed-nested"))
    benchfeed("backfill", "--source", "bundled-board", "--strict")
    assert db.column("SELECT benchmark FROM runs ORDER BY 1") == ["large", "large", "small", "small"]
    first = db.column("SELECT definition_at FROM checked")
    benchfeed("backfill", "--source", "bundled-board", "--strict")
    assert len(first) == 2 and min(db.column("SELECT definition_at FROM checked")) > max(first)
