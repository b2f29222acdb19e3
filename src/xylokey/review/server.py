"""Serves the app on the loopback address until it is interrupted."""

import logging
import socket
import webbrowser
from collections.abc import Callable
from threading import Thread

from waitress.server import create_server

from xylokey.errors import InputError
from xylokey.review.app import create_app
from xylokey.review.guards import LOOPBACK
from xylokey.review.shelf import Shelf

THREADS = 12
"""A browser opens six connections, and progress must still be reported while two tabs wait."""
MAX_UPLOAD_BYTES = 64 * 2**30


def serve(
    shelf: Shelf, *, port: int = 0, browser: bool = True, announce: Callable[[str], None] = print
) -> None:
    """`announce` is told the address. Port 0 stands for any free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        raise InputError(f"port {port}: in use or reserved. Choose another, or leave --port out") from None
    server = create_server(
        create_app(shelf), sockets=[listener], threads=THREADS, max_request_body_size=MAX_UPLOAD_BYTES
    )
    address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/"
    announce(address)
    if browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
    server.close()
    shelf.close()
