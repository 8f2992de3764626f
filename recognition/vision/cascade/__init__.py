"""Gathers evidence stage by stage, weighs it, and stops as soon as it is sure."""
