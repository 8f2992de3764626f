"""Evaluates a model: splits, metrics, the label audit, and the papers' experiments."""
