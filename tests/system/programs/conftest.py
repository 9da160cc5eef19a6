import json

import pytest
from support.pages import serve
from support.sol_site import made_up_kernel
from support.traces import traces_of


@pytest.fixture
def address(benchfeed):
    return serve(benchfeed)


@pytest.fixture
def traces(tmp_path):
    """A file of traces of the first kernel, which score 0.71875."""
    path = tmp_path / "traces.jsonl"
    path.write_text("".join(json.dumps(each) + "\n" for each in traces_of(made_up_kernel(1), [0.01, 0.16, 0.24, 0.08])))
    return path


@pytest.fixture
def many_events(db, rows):
    """Far more bytes than the sockets hold, so that an export has to wait for its reader."""
    db.rows("""INSERT INTO benchfeed.event (id, source_id, at, kind, subject, detail)
               SELECT 1000000 + n, (SELECT min(id) FROM benchfeed.source), now(), 'run.new', repeat('x', 8000), '{}'
               FROM generate_series(1, 3000) n""")
