"""Finds where in a picture known kinds of things are."""
