import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recognition", "0008_networks"),
    ]

    operations = [
        migrations.AddField(
            model_name="importfile",
            name="class_id",
            field=models.BigIntegerField(
                blank=True, help_text="Of a conflict's `label`, unless new.", null=True
            ),
        ),
        migrations.AddField(
            model_name="offer",
            name="class_id",
            field=models.BigIntegerField(blank=True, help_text="Of `label`, unless that is new.", null=True),
        ),
        migrations.CreateModel(
            name="MergedClass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("former_id", models.BigIntegerField(db_index=True)),
                (
                    "into",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="merged",
                        to="recognition.imageclass",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "merged classes",
            },
        ),
    ]
