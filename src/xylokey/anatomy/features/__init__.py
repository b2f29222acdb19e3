"""The rules for the IAWA features, by number."""
