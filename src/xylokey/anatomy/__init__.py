"""Structures become measurements, IAWA features and traits. Pure functions: no images, no models."""

from xylokey.anatomy.features.feature import Feature, State
from xylokey.anatomy.records import MEASUREMENT_VERSION, PATTERNS, Measurements, Pattern, pool
from xylokey.anatomy.statistics import Figure, Summary

__all__ = [
    "MEASUREMENT_VERSION",
    "PATTERNS",
    "Feature",
    "Figure",
    "Measurements",
    "Pattern",
    "State",
    "Summary",
    "pool",
]
