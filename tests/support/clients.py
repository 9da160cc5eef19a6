"""Runs scripts with the official clients of OpenAPI and of the Model Context Protocol, which have a Python of their
own: the one that BENCHFEED_CLIENTS_PYTHON names."""
import json
import os
import subprocess

import pytest

from .program import PATIENCE

PYTHON = os.environ.get("BENCHFEED_CLIENTS_PYTHON")
needs_clients = pytest.mark.skipif(not PYTHON, reason="BENCHFEED_CLIENTS_PYTHON is not set")


def run_client(script, given):
    """The script reads JSON from its standard input, and prints JSON."""
    done = subprocess.run([PYTHON, "-c", script], input=json.dumps(given), capture_output=True, text=True,
                          timeout=3 * PATIENCE)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
