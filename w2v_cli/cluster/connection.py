"""Joins a cluster, or starts one that stays on this machine. Once for the whole process."""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from w2v_cli.base.errors import W2VError, import_extra

LOCAL = "local"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SECONDS_TO_ANSWER = 5
_HTTP2_GREETING, _HTTP2_SETTINGS_FRAME = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"\x04"
# Without it, Ray asks the route to a public DNS server for its address, and listens on them all.
_ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Under `uv run`, Ray would upload the current folder, corpus and all.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}

# For each address that was given, the one that Ray knows that cluster by.
_joined: dict[str, str] = {}


def connect(address: str, cores: int) -> Any:
    """Returns the `ray` module. `cores` is the size of a local cluster."""
    ray = sys.modules.get("ray")
    if ray is None or not ray.is_initialized():
        os.environ.update(_ALWAYS)
        ray = _start_local(cores) if address == LOCAL else _join(address)
        _joined[address] = ray.get_runtime_context().gcs_address
    if (current := ray.get_runtime_context().gcs_address) not in (address, _joined.get(address)):
        raise W2VError(f"This process is already in the Ray cluster at {current}. Use that one.")
    return ray


@contextmanager
def kept_to_this_machine() -> Iterator[Any]:
    """The `ray` module. Nodes that start in this block never reach beyond loopback."""
    os.environ.update(_ALWAYS | _ON_LOOPBACK)
    ray = import_extra("ray", "ray", "--ray")
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False  # In case it was imported before.
    # Even with the dashboard and usage reporting off, Ray starts their server, which then asks
    # the cloud providers' metadata services where it is. No option prevents that.
    with _switched_off(ray._private.node.Node, "start_api_server"):
        yield ray


@contextmanager
def _switched_off(owner: Any, function: str) -> Iterator[None]:
    """For two private functions that no setting reaches. They are why Ray's version is bounded."""
    original = getattr(owner, function)
    setattr(owner, function, lambda *_, **__: None)
    try:
        yield
    finally:
        setattr(owner, function, original)


def _start_local(cores: int) -> Any:
    # Loopback is open to the machine's other users, so Ray asks for a token. Without this one,
    # it would make another and leave that in the home folder.
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())
    with kept_to_this_machine() as ray:
        # A TPU, once found, would be looked up in the metadata service too.
        _init(ray, LOCAL, num_cpus=cores, num_gpus=0, resources={"TPU": 0}, include_dashboard=False)
    return ray


def _join(address: str) -> Any:
    host, port = _host_and_port(address)
    if fault := _fault_on_knocking(host, port):
        raise _unreachable(address, fault)
    if not any(p.info["name"] in ("raylet", "raylet.exe") for p in psutil.process_iter(["name"])):
        raise W2VError(
            "This machine is not part of a Ray cluster. Run w2v on one that is, "
            f"or first run: ray start --address {address}"
        )
    if host in _LOOPBACK:
        os.environ.update(_ON_LOOPBACK)
    os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "1")  # Or it tries for minutes.
    ray = import_extra("ray", "ray", "--ray")
    try:
        _init(ray, address)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        reason = str(error.__cause__ or error).strip().splitlines()[-1]
        raise _unreachable(address, reason.rstrip(".")) from error
    return ray


def _fault_on_knocking(host: str, port: int) -> str | None:
    """Why no cluster answers there, or None if one may.

    Ray itself takes most of a minute to give up on a wrong port, such as its dashboard's.
    """
    try:
        with socket.create_connection((host, port), _SECONDS_TO_ANSWER) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return None
            connection.sendall(_HTTP2_GREETING)
            is_grpc = connection.recv(4)[3:] == _HTTP2_SETTINGS_FRAME
            return None if is_grpc else "something else answers there"
    except OSError as error:
        return error.strerror or str(error)


def _init(ray: Any, address: str, **options: Any) -> None:
    on_termination = signal.getsignal(signal.SIGTERM)
    try:
        with (
            # Workers import from the current folder, where a user's random.py would hide Python's.
            chdir(Path(__file__).parents[2]),
            # It prints the cluster's mishaps to standard output, in the middle of our results.
            _switched_off(ray._private.worker, "listen_error_messages"),
        ):
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_termination)  # Ray's own would skip the checkpoint.


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise W2VError(
        f"--ray takes `local` or the HOST:PORT that `ray start --head` prints, not {address!r}."
    )


def _unreachable(address: str, reason: str) -> W2VError:
    return W2VError(
        f"Cannot join a Ray cluster at {address} ({reason}). "
        "Give the address that `ray start --head` printed, or use --ray local."
    )
