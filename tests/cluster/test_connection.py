import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil
import pytest

from tests.training.corpora import write_topics

WATCHED = """
import contextlib, json, psutil, ray, w2v_cli
w2v_cli.run("topics.txt", ray="local", workers=1, lang="en", epochs=2, phrases=True)
hosts, commands = [], {}
for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
    with contextlib.suppress(psutil.NoSuchProcess):
        commands[process.pid] = " ".join(process.cmdline())
        hosts += [end.ip for c in process.net_connections() for end in (c.laddr, c.raddr) if end]
from ray._private.authentication.authentication_utils import validate_request_token
is_open = validate_request_token("Bearer x")
print(json.dumps({"hosts": hosts, "commands": commands, "open": is_open}))
"""


def test_a_local_cluster_serves_every_stage_and_stays_on_loopback(with_ray):
    write_topics()
    Path("numba.py").write_text("raise SystemExit('a file of the user was imported')")
    with tempfile.TemporaryDirectory(prefix="w2v", dir="/tmp") as folder:
        command, env = [sys.executable, "-P", "-c", WATCHED], os.environ | {"RAY_TMPDIR": folder}
        done = subprocess.run(command, capture_output=True, text=True, env=env, timeout=300)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["hosts"] and set(seen["hosts"]) <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert not seen["open"]  # Though Ray was imported first.
    # The dashboard's process is the one that would ask for cloud metadata.
    assert not any("dashboard.py" in command for command in seen["commands"].values())
    [raylet] = [pid for pid, command in seen["commands"].items() if "raylet --" in command]
    assert not psutil.pid_exists(int(raylet))
    assert Path("w2v-data/model.w2v").is_file()


def test_without_the_option_ray_is_never_imported():
    check = "assert not [name for name in sys.modules if name == 'ray' or '.cluster' in name]"
    script = f"import sys, w2v_cli; w2v_cli.run({write_topics()!r}, lang='en', epochs=1); {check}"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("command", ["convert", "segment", "train", "run"])
def test_an_unreachable_cluster_is_named(w2v, command):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        outcome = w2v(command, write_topics(), "--ray", address)
    assert outcome.code == 1 and f"Cannot join a Ray cluster at {address}" in outcome.err


def test_the_port_of_a_web_page_is_not_taken_for_a_cluster(w2v):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        outcome = w2v("train", write_topics(), "--ray", f"127.0.0.1:{server.server_port}")
    assert outcome.code == 1 and "something else answers there" in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("train --shards 4", "--shards is for a cluster"),
        ("run --shards 4", "--shards is for a cluster"),
        ("train --ray local --loss softmax", "--loss softmax runs on one machine"),
        ("train --ray local --device cuda", "--device cuda runs on one machine"),
        ("phrases --ray local", "phrases runs on one machine"),
        ("train --ray=", "HOST:PORT"),
        ("train --ray localhost", "HOST:PORT"),
        ("train --ray localhost:port", "HOST:PORT"),
        ("train --ray ray://localhost:1", "HOST:PORT"),
    ],
)
def test_refusals(w2v, options, message):
    outcome = w2v(*options.split(), write_topics())
    assert outcome.code == 1 and message in outcome.err
