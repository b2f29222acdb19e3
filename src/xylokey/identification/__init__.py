"""Evidence becomes a ranking, a conclusion and a verdict."""
