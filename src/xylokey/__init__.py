"""Identifies timber from micrographs of wood thin sections, and shows why."""
