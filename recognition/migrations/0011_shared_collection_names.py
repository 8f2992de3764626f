from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("recognition", "0010_sent_forms_and_job_marks"),
    ]

    operations = [
        migrations.AlterField(
            model_name="collection",
            name="name",
            field=models.CharField(max_length=200),
        ),
    ]
