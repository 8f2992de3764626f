"""Renames the keys of stored reports."""

from typing import Any

from django.db import migrations

TOP = {"outcomes": "known", "strangers": "unknown", "stranger_method": "unknown_method"}
QUERY = {
    "marks": "result",
    "reply": "prediction",
    "guess": "class_id",
    "offered": "nameable",
    "precision": "average_precision",
    "right_after": "top1_by_stage",
    "if_unknown": "with_class_hidden",
}
ADVICE = {
    "thin": "needs_photos",
    "plain": "little_detail",
    "guess": "predicted",
    "lead": "log_odds",
    "crossed": "confused",
}


def renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {names.get(key, key): renamed(each, names) for key, each in value.items()}
    return [renamed(each, names) for each in value] if isinstance(value, list) else value


def upgrade(apps: Any, schema_editor: Any) -> None:
    reports = apps.get_model("recognition", "Report").objects.using(schema_editor.connection.alias)
    for pk in list(reports.values_list("pk", flat=True)):
        findings = {TOP.get(key, key): each for key, each in reports.get(pk=pk).findings.items()}
        for key, names in (("known", QUERY), ("unknown", QUERY), ("advice", ADVICE)):
            findings[key] = renamed(findings[key], names)
        reports.filter(pk=pk).update(findings=findings | {"format": 2})


class Migration(migrations.Migration):
    dependencies = [("recognition", "0011_shared_collection_names")]
    operations = [migrations.RunPython(upgrade)]
