"""A lab's collection becomes measured specimens, which learning and evaluation share."""

from xylokey.collection.measuring import Collection, MeasureOptions, measure_collection
from xylokey.collection.output import Output
from xylokey.collection.specimen import Measured, measured

__all__ = ["Collection", "MeasureOptions", "Measured", "Output", "measure_collection", "measured"]
