"""What a person may do with an import's preview: change how the files are read, go back, or go ahead."""

from collections.abc import Mapping

from recognition.importing import uploads
from recognition.importing.preview import ImportPreview
from recognition.models import Import
from recognition.sources.options import ImportOptions, ImportRefused


def waiting_preview(import_: Import) -> ImportPreview | None:
    return (
        ImportPreview.model_validate(import_.preview)
        if import_.preview and import_.state == "asking"
        else None
    )


def revise(import_: Import, values: Mapping[str, str], seen_job: int | None = None) -> None:
    """Makes a new preview. `values` are by option; those that the preview shows already change nothing."""
    with uploads.changing(import_):
        preview = _seen(import_, seen_job)
        _read_again(import_, _revised(preview, values), Import.Pause.ALWAYS)


def go_back(import_: Import, seen_job: int | None = None) -> None:
    with uploads.changing(import_):
        preview = _seen(import_, seen_job)
        _read_again(import_, (preview.earlier or [preview.options])[-1], Import.Pause.ALWAYS)


def confirm(import_: Import, values: Mapping[str, str], seen_job: int | None = None) -> None:
    """Imports what was shown. If `values` differ from that, their outcome is shown first."""
    with uploads.changing(import_):
        preview = _seen(import_, seen_job)
        if (options := _revised(preview, values)) != preview.options:
            _read_again(import_, options, Import.Pause.ALWAYS)
            return
        import_.question = import_.preview = None
        _read_again(import_, options, Import.Pause.NEVER)


def _seen(import_: Import, seen_job: int | None) -> ImportPreview:
    if not (preview := waiting_preview(import_)):
        raise ImportRefused("This import is not waiting for an answer.")
    if seen_job not in (None, import_.job_id):
        raise ImportRefused("The preview has changed since you saw it. Check it again.")
    return preview


def _revised(preview: ImportPreview, values: Mapping[str, str]) -> ImportOptions:
    changes = {}
    for setting in preview.settings:
        if (value := values.get(setting.option, setting.value)) not in [
            each.value for each in setting.choices
        ]:
            raise ImportRefused(f"“{value}” is not one of the choices for {setting.option}.")
        if value != setting.value:
            changes[setting.option] = value
    return preview.options.model_copy(update=changes)


def _read_again(import_: Import, options: ImportOptions, pause: Import.Pause) -> None:
    import_.options, import_.pause = options.model_dump(), pause
    uploads.queue(import_)
