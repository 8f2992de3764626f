"""Measures a model: splits, questions, scores and how sure those are."""
