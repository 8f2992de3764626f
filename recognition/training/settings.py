"""The settings that a collection is trained with: the defaults, the site's switches, then its own choices."""

from django.conf import settings as site

from recognition.models import Collection
from recognition.vision.settings import TrainingSettings


def settings_for(collection: Collection) -> TrainingSettings:
    defaults = TrainingSettings().model_dump()
    if site.USE_LEARNED:
        defaults["descriptors"] = (*defaults["descriptors"], "learned")
    chosen = TrainingSettings.model_validate(defaults | collection.training_settings)
    return chosen if site.USE_SURF else chosen.without("surf")
