import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.vectors.helpers import model_of
from w2v_cli.views import server


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_demo_ends_with_commands_that_work(w2v, monkeypatch):
    checkout = Path(__file__).parents[1]
    steps = subprocess.check_output(["make", "-n", "demo", "VENV=.venv"], cwd=checkout).decode()
    advice = re.findall(r'echo " +\.venv/\w+/w2v (.*)"', steps)
    assert any(command.startswith("explore") for command in advice)
    Path("w2v-data").mkdir()
    model_of(["酒店", "学院", "银行", "足球"], np.eye(4), "w2v-data/demo/model.w2v")
    monkeypatch.setattr(server, "serve", lambda app, port, on_ready: None)
    for command in advice:
        assert w2v(*command.split()).code == 0
