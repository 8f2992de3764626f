"""Pages: each module is a thin door onto the use cases of one area."""
