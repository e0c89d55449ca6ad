import os
import secrets
import tempfile
from importlib.util import find_spec
from unittest.mock import patch

import pytest

from w2v_cli.cluster.connection import kept_to_this_machine

# Ray would take half a minute to believe that a node has gone.
IMPATIENT = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}


@pytest.fixture(scope="session")
def with_ray():
    if not find_spec("ray"):
        pytest.skip("Ray is not installed: it is the `ray` extra.")


@pytest.fixture(scope="module")
def two_nodes(with_ray):
    """A real cluster on loopback, with one core on each node."""
    # pytest's own folders have names too long for Ray's sockets.
    with tempfile.TemporaryDirectory(prefix="w2v", dir="/tmp") as folder:
        settings = {"RAY_TMPDIR": folder, "RAY_AUTH_TOKEN": secrets.token_hex()}
        with patch.dict(os.environ, settings), kept_to_this_machine() as ray:
            from ray.cluster_utils import Cluster

            cluster = Cluster()
            try:
                cluster.add_node(include_dashboard=False, _system_config=IMPATIENT)
                cluster.add_node()
                yield cluster
            finally:
                ray.shutdown()
                cluster.shutdown()
