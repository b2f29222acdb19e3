"""Pixels become vessels, rays, ray cells, parenchyma and unusable area."""

from xylokey.segmentation.structures import Section
from xylokey.segmentation.structures import Cells, Detector, Directions, Layer, Outline, Structures

__all__ = ["Cells", "Detector", "Directions", "Layer", "Outline", "Section", "Structures"]
