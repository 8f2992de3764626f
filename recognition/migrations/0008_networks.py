"""A chosen list of descriptors now says which networks are wanted. Lists from before they were offered get both."""

from typing import Any

from django.db import migrations, models

NETWORKS = ["learned", "siglip"]


def add_networks(apps: Any, schema_editor: Any) -> None:
    for collection in apps.get_model("recognition", "Collection").objects.all():
        offered = False
        declined = set()
        for version in collection.versions.order_by("number"):
            # To go without DINOv2 after a version had it was somebody's decision.
            if offered and "learned" not in version.choices.get("descriptors", NETWORKS):
                declined.add(version.pk)
            else:
                _complete(version, "choices")
            offered |= "learned" in version.settings.get("descriptors", ())
        if collection.active_version_id not in declined:
            _complete(collection, "training_settings")


def _complete(row: Any, field: str) -> None:
    if names := getattr(row, field).get("descriptors"):
        names += [name for name in NETWORKS if name not in names]
        row.save(update_fields=[field])


class Migration(migrations.Migration):
    dependencies = [("recognition", "0007_image_hash_index")]

    operations = [
        migrations.AddField(
            model_name="trainingstate",
            name="gains_tried",
            field=models.JSONField(
                blank=True, default=list, help_text="The networks and formats that a retrain was started for."
            ),
        ),
        migrations.RunPython(add_networks, migrations.RunPython.noop),
    ]
