"""Keeps each specimen's figures, so that a collection that has grown costs only its new specimens."""

import hashlib
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel, ValidationError

from xylokey.anatomy import MEASUREMENT_VERSION
from xylokey.collection.specimen import Measured


class _Stored(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    measured: Measured


def default_cache() -> Path:
    return Path(os.environ.get("XYLOKEY_CACHE") or Path.home() / ".xylokey" / "cache")


def remembered(cache: Path, conditions: object, measure: Callable[[], Measured]) -> Measured:
    """What `measure` gives, where `conditions` is all that it depends on, apart from this software."""
    key = repr((conditions, MEASUREMENT_VERSION, version("xylokey")))
    file = cache / "specimens" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
    try:
        return _Stored.model_validate_json(file.read_bytes()).measured
    except (OSError, ValidationError):
        measured = measure()
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{uuid4().hex}")
    draft.write_text(_Stored(measured=measured).model_dump_json(), encoding="utf-8")
    draft.replace(file)
    return measured
