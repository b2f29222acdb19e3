"""Pixels become vessels, rays, ray cells, parenchyma and unusable area."""

from xylokey.segmentation.structures import Cells, Detector, Directions, Layer, Outline, Section, Structures

__all__ = ["Cells", "Detector", "Directions", "Layer", "Outline", "Section", "Structures"]
