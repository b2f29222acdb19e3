"""Scores detectors, features and identifications against what is known to be true."""
