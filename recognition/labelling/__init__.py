"""Labelling many images with the model's help."""
