"""A file becomes pixels, with µm per pixel and where that figure came from."""

from xylokey.imaging.pixels import ArrayPixels, Box, Pixels

__all__ = ["ArrayPixels", "Box", "Pixels"]
