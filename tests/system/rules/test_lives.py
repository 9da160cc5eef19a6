"""Whether an archive polled, replayed, imported or merged a source's random life, it ends the same."""
import os

import pytest
from support.lives import LIVES, check_life

SEEDS = range(int(os.environ.get("BENCHFEED_SEEDS", 2)))
DAYS = int(os.environ.get("BENCHFEED_DAYS", 6))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("source", LIVES)
def test_all_archives_agree(benchfeed, server, tmp_path, source, seed):
    check_life(benchfeed, server, tmp_path, source, seed, DAYS)
