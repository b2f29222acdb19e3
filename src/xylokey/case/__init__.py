"""Loads and saves what cannot be derived: inputs, settings, the machine's outlines and corrections."""

from xylokey.case.corrections import (
    Correction,
    Drawn,
    Edit,
    FeatureEdit,
    OutlineEdit,
    ScaleEdit,
    SectionEdit,
    SetAside,
    TextEdit,
    Undo,
    in_force,
    latest_values,
)
from xylokey.case.detections import Detection
from xylokey.case.folder import CaseFolder, StaleError
from xylokey.case.record import (
    FORMAT_VERSION,
    Case,
    ChangedError,
    Identifiers,
    Input,
    Item,
    Settings,
    Task,
    digest,
)
from xylokey.case.replay import Corrected, replay

__all__ = [
    "FORMAT_VERSION",
    "Case",
    "CaseFolder",
    "ChangedError",
    "Corrected",
    "Correction",
    "Detection",
    "Drawn",
    "Edit",
    "FeatureEdit",
    "Identifiers",
    "Input",
    "Item",
    "OutlineEdit",
    "ScaleEdit",
    "SectionEdit",
    "SetAside",
    "Settings",
    "StaleError",
    "Task",
    "TextEdit",
    "Undo",
    "digest",
    "in_force",
    "latest_values",
    "replay",
]
