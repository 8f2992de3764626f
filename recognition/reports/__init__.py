"""How good a model is, what it gets wrong, and what to fix."""
