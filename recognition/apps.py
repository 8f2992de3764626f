from django.apps import AppConfig
from django.db.models.signals import post_migrate


class RecognitionConfig(AppConfig):
    name = "recognition"

    def ready(self) -> None:
        from recognition import fulltext

        # SQLite alters a table by copying it, which loses its triggers.
        post_migrate.connect(lambda **_: fulltext.install(), sender=self, weak=False)
