from django.db import migrations


class Migration(migrations.Migration):
    """Any migration ends with `fulltext.install`. This one makes sure that every site runs one."""

    dependencies = [("recognition", "0019_labelling")]
