"""Imports what an optional extra brings, or says how to install it."""

import importlib
from typing import Any

from xylokey.errors import InputError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cure = f'In xylokey\'s folder, run: pip install ".[{extra}]"'
        raise InputError(f"{purpose} needs the extra {extra} ({error}). {cure}") from error
