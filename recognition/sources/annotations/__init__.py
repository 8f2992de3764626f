"""Boxes and classes from labelling tools. Each module reads the files of its format, and leaves the rest."""
