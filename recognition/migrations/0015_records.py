import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recognition", "0014_sharing"),
    ]

    operations = [
        migrations.AddField(
            model_name="imageclass",
            name="cover",
            field=models.ForeignKey(
                blank=True,
                db_constraint=False,
                db_index=False,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="recognition.image",
            ),
        ),
        migrations.CreateModel(
            name="RecordField",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("text", "Text"),
                            ("number", "Number"),
                            ("money", "Money"),
                            ("date", "Date"),
                            ("link", "Link"),
                        ],
                        default="text",
                        max_length=6,
                    ),
                ),
                (
                    "public",
                    models.BooleanField(default=False, help_text="Shown to people who are not members."),
                ),
                (
                    "is_title",
                    models.BooleanField(default=False, help_text="Its values name the classes and images."),
                ),
                ("is_barcode", models.BooleanField(default=False)),
                (
                    "decimal_comma",
                    models.BooleanField(default=False, help_text="1,299 is a little over one."),
                ),
                ("day_first", models.BooleanField(default=True, help_text="03/04/2026 is in April.")),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fields",
                        to="recognition.collection",
                    ),
                ),
            ],
            options={
                "verbose_name": "field",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="FieldValue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField(help_text="As it was written.")),
                (
                    "number",
                    models.FloatField(
                        blank=True, help_text="Read from the text, to filter and sort by.", null=True
                    ),
                ),
                (
                    "date",
                    models.DateField(
                        blank=True, help_text="Read from the text, to filter and sort by.", null=True
                    ),
                ),
                (
                    "image",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="field_values",
                        to="recognition.image",
                    ),
                ),
                (
                    "image_class",
                    models.ForeignKey(
                        blank=True,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="field_values",
                        to="recognition.imageclass",
                    ),
                ),
                (
                    "field",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="values",
                        to="recognition.recordfield",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="recordfield",
            constraint=models.UniqueConstraint(fields=("collection", "name"), name="one_field_a_name"),
        ),
        migrations.AddConstraint(
            model_name="recordfield",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_title", True)), fields=("collection",), name="one_title_field"
            ),
        ),
        migrations.AddIndex(
            model_name="fieldvalue",
            index=models.Index(fields=["field", "number"], name="recognition_field_i_cf77ff_idx"),
        ),
        migrations.AddIndex(
            model_name="fieldvalue",
            index=models.Index(fields=["field", "date"], name="recognition_field_i_087f5f_idx"),
        ),
        migrations.AddConstraint(
            model_name="fieldvalue",
            constraint=models.UniqueConstraint(fields=("image_class", "field"), name="one_value_a_class"),
        ),
        migrations.AddConstraint(
            model_name="fieldvalue",
            constraint=models.UniqueConstraint(fields=("image", "field"), name="one_value_an_image"),
        ),
        migrations.AddConstraint(
            model_name="fieldvalue",
            constraint=models.CheckConstraint(
                condition=models.Q(("image_class__isnull", True), ("image__isnull", True), _connector="XOR"),
                name="value_has_one_owner",
            ),
        ),
    ]
