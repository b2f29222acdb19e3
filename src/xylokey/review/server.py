"""Serves the app on the loopback address until it is interrupted."""

import logging
import webbrowser
from collections.abc import Callable
from threading import Thread

from waitress.server import TcpWSGIServer

from xylokey.errors import InputError
from xylokey.review.app import create_app
from xylokey.review.guards import LOOPBACK
from xylokey.review.shelf import Shelf

THREADS = 12
"""A browser opens six connections, and progress must still be reported while two tabs wait."""
MAX_UPLOAD_BYTES = 64 * 2**30


def serve(shelf: Shelf, *, port: int = 0, browser: bool = True, announce: Callable[[str], None] = print) -> None:
    """`announce` is told the address. Port 0 stands for any free one."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server = TcpWSGIServer(
            create_app(shelf), host=LOOPBACK, port=port, threads=THREADS, max_request_body_size=MAX_UPLOAD_BYTES
        )
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}. Choose another, or leave --port out") from None
    address = f"http://{LOOPBACK}:{server.effective_port}/"
    announce(address)
    if browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
    server.close()
    shelf.close()
