"""Fits detectors, on simulated wood or on a lab's own outlines."""
