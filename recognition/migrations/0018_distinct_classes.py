from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def split_findings(apps: Any, schema_editor: Any) -> None:
    """Stored reports kept real and simulated unknown things in one list, and only counts of boxes."""
    reports = apps.get_model("recognition", "Report").objects.using(schema_editor.connection.alias)
    for pk, source in list(reports.values_list("pk", "source")):
        findings = reports.get(pk=pk).findings
        known, unknown, method = findings["known"], findings["unknown"], findings.pop("unknown_method", "")
        # The real ones came first. Beside classes left out of a second model, their number was not kept.
        hidden = sum(bool(each["result"].get("with_class_hidden")) for each in known)
        real = 0 if "One more model" in method else len(unknown) - hidden * ("class hidden" in method)
        findings |= dict.fromkeys(["source", "unknown_source", "box_source"], source)
        findings |= {"unknown": unknown[:real], "simulated": unknown[real:], "box_method": findings["method"]}
        findings["boxed"] = [boxed(each) for each in known if each["result"].get("boxes")]
        reports.filter(pk=pk).update(findings=findings)


def boxed(query: dict[str, Any]) -> dict[str, Any]:
    right, found, true = query["result"]["boxes"]
    kinds = ["hit"] * right + ["false"] * (found - right) + ["miss"] * (true - right)
    result = {"matches": [{"kind": kind, "class_id": query["truth"]} for kind in kinds], "ranked": []}
    return {"name": query["name"], "image": query["image"], "group": query["group"], "result": result}


class Migration(migrations.Migration):
    dependencies = [
        ("recognition", "0017_batch_searches"),
    ]

    operations = [
        migrations.AlterField(
            model_name="report",
            name="source",
            field=models.CharField(
                choices=[
                    ("held_out", "Held-out photos"),
                    ("test_set", "The test set"),
                    ("folder", "A folder of queries"),
                    ("none", "Nothing to test on"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="DistinctClasses",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="recognition.imageclass",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="recognition.imageclass",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "distinct classes",
                "constraints": [
                    models.UniqueConstraint(fields=("first", "second"), name="distinct_classes_once")
                ],
            },
        ),
        migrations.RunPython(split_findings),
    ]
