"""Serves the explorer to this machine alone."""

import logging
import os
import socket
from collections.abc import Callable

from flask import Flask
from waitress.server import create_server

from w2v_cli.base.errors import W2VError

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8642


def serve(app: Flask, port: int | None, on_ready: Callable[[str], None]) -> None:
    """Runs until Ctrl-C. With no `port`, takes the usual one, or any if that is in use."""
    # It warns whenever a request waits its turn, as happens to anyone who types fast.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with listen(port) as listener:
        server = create_server(app, sockets=[listener])
        on_ready(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        server.run()


def listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise W2VError(f"--port must be from 0 to 65535, not {port}.")
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise W2VError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Choose another --port, or leave it out."
        ) from error
