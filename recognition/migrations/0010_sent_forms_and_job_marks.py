from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recognition", "0009_class_ids"),
    ]

    operations = [
        migrations.CreateModel(
            name="SentForm",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("browser", models.CharField(max_length=64)),
                (
                    "answer",
                    models.JSONField(
                        blank=True, help_text="Its redirect and cookies, once it has one.", null=True
                    ),
                ),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.AddField(
            model_name="copyscan",
            name="compared",
            field=models.JSONField(
                default=list, help_text="The sets of look-alikes that these were found in."
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="is_overtaken",
            field=models.BooleanField(default=False, help_text="A later request goes before its result."),
        ),
        migrations.AddField(
            model_name="job",
            name="took_effect",
            field=models.BooleanField(default=False, help_text="Once set, it can only end as done."),
        ),
    ]
