"""Failures whose text is meant for users."""


class ModelError(Exception):
    """A model is damaged, missing or of an unknown format, or lacks something that was asked of it."""


class TrainingError(Exception):
    pass
