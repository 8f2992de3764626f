"""Reads folders, zips, tables and annotations into a plan of what to import. Knows nothing of Django."""
