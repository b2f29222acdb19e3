"""Hardwood sections, simulated cell by cell, with exact truth."""

from xylokey.simulation.described import described_wood, random_wood, softwood
from xylokey.simulation.scene import Scene, simulate
from xylokey.simulation.wood import Wood, vary

__all__ = ["Scene", "Wood", "described_wood", "random_wood", "simulate", "softwood", "vary"]
