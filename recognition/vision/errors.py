"""Failures whose text is meant for users."""

from recognition.errors import UserError


class ModelError(UserError):
    """A model is damaged, missing or of an unknown format, or lacks something that was asked of it."""


class TrainingError(UserError):
    pass
