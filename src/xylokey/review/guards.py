"""Keeps other sites out. Any page in the same browser can send requests to the loopback address."""

from flask import Response, request
from werkzeug.exceptions import Forbidden

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refuse_strangers() -> None:
    """Another Host is a site that has pointed its own name at this computer."""
    host, port = request.headers.get("Host", ""), request.environ["SERVER_PORT"]
    if (host if ":" in host else f"{host}:80") not in (f"{LOOPBACK}:{port}", f"localhost:{port}"):
        raise Forbidden(f"The review app answers only at http://{LOOPBACK}:{port}")
    own = f"http://{host}"
    # Browsers leave Origin out of requests for pictures and scripts, but say where those come from.
    site = request.headers.get("Sec-Fetch-Site", "none")
    if request.headers.get("Origin", own) != own or site not in ("same-origin", "none"):
        raise Forbidden(f"The review app refuses requests from other sites. Type {own} into the address bar")


def seal(response: Response) -> Response:
    response.headers.update(_HEADERS)
    # Pictures of evidence are not left behind in the browser's cache.
    response.headers["Cache-Control"] = "no-store"
    return response
