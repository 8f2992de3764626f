"""The table of imports becomes that of uploads, so every import and batch search keeps its id."""

from django.conf import settings
from django.db import migrations, models

OF_IMPORTS = ["source", "in_place", "is_reading"]


def parent_link() -> tuple[str, models.OneToOneField]:
    return "upload_ptr", models.OneToOneField(
        "recognition.upload",
        models.CASCADE,
        auto_created=True,
        parent_link=True,
        primary_key=True,
        serialize=False,
    )


class Migration(migrations.Migration):
    dependencies = [("recognition", "0016_records_from_columns")]

    operations = [
        migrations.RemoveIndex("importfile", "open_conflicts"),
        migrations.RemoveIndex("importfile", "recognition_run_id_1dce79_idx"),
        migrations.RenameField("importfile", "run", "in_import"),
        migrations.RenameModel("Import", "Upload"),
        migrations.AlterField(
            "upload",
            "collection",
            models.ForeignKey("recognition.collection", models.CASCADE, related_name="+"),
        ),
        migrations.AlterField(
            "upload",
            "created_by",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
            ),
        ),
        migrations.AlterField(
            "upload",
            "job",
            models.ForeignKey("recognition.job", models.SET_NULL, null=True, blank=True, related_name="+"),
        ),
        # A model may not have a field of the same name as its parent's.
        *(migrations.RenameField("upload", name, f"old_{name}") for name in OF_IMPORTS),
        migrations.CreateModel("BatchSearch", [parent_link()], bases=("recognition.upload",)),
        migrations.CreateModel(
            "Import",
            [
                parent_link(),
                (
                    "source",
                    models.TextField(
                        blank=True, help_text="The path on the server. Empty if the files were sent."
                    ),
                ),
                ("in_place", models.BooleanField(default=False, help_text="The files stay where they are.")),
                (
                    "is_reading",
                    models.BooleanField(default=False, help_text="Stays set if a file crashes the process."),
                ),
            ],
            bases=("recognition.upload",),
        ),
        migrations.RunSQL(
            [
                "INSERT INTO recognition_batchsearch (upload_ptr_id) "
                "SELECT id FROM recognition_upload WHERE is_search",
                "INSERT INTO recognition_import (upload_ptr_id, source, in_place, is_reading) "
                "SELECT id, old_source, old_in_place, old_is_reading FROM recognition_upload WHERE NOT is_search",
            ]
        ),
        *(migrations.RemoveField("upload", f"old_{name}") for name in OF_IMPORTS),
        migrations.RemoveField("upload", "is_search"),
        migrations.AlterField(
            "importfile",
            "in_import",
            models.ForeignKey(
                "recognition.import", models.CASCADE, related_name="files", verbose_name="import"
            ),
        ),
        migrations.AddIndex(
            "importfile", models.Index(fields=["in_import", "outcome"], name="files_by_outcome")
        ),
        migrations.AddIndex(
            "importfile",
            models.Index(fields=["in_import"], condition=models.Q(is_open=True), name="open_conflicts"),
        ),
    ]
