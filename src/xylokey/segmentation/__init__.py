"""Pixels become vessels, rays, ray cells, parenchyma and unusable area."""

from xylokey.imaging import Section
from xylokey.segmentation.segmenter import Segmenter
from xylokey.segmentation.structures import Cells, Detector, Directions, Layer, Outline, Structures

__all__ = ["Cells", "Detector", "Directions", "Layer", "Outline", "Section", "Segmenter", "Structures"]
