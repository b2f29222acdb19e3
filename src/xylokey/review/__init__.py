"""The review app: a local web page in which a case is examined, corrected and exported."""

from xylokey.review.app import create_app
from xylokey.review.server import serve
from xylokey.review.shelf import Shelf

__all__ = ["Shelf", "create_app", "serve"]
