"""What an import would do, for a person to check before it does."""

import base64
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, zip_longest

from pydantic import BaseModel, Field

from recognition.errors import UserError
from recognition.pictures.decoding import decode, stored_frame
from recognition.pictures.decoding.trial import TrialDecoder
from recognition.pictures.picture import Corners
from recognition.sources.options import Ambiguous, Choice, ImportOptions, ImportQuestion
from recognition.sources.plan import Entry, Plan, Remark
from recognition.storage import previews
from recognition.system.outages import raise_if_outage
from recognition.text import counted

SAMPLES, LISTED, PICTURE_SIDE = 10, 12, 360
TITLES = {
    "layout": "Layout",
    "key_column": "Column that names the photos",
    "label_column": "Column that gives the class",
    "table_encoding": "Encoding of the table",
    "zip_encoding": "Encoding of the zip's names",
}
ENCODINGS = ("table_encoding", "zip_encoding")
GO_AHEAD = ImportQuestion(
    option="", text="Is this how the files should be read?", choices=[Choice(value="yes", label="Import")]
)


class SampleBox(BaseModel):
    label: str
    corners: Corners = Field(description="x1, y1, x2, y2, as shares of the upright picture.")


class Sample(BaseModel):
    path: str
    label: str
    test: bool
    group: str
    fields: dict[str, str]
    boxes: list[SampleBox] = []
    size: tuple[int, int] | None = None
    picture: str = Field(default="", description="A small JPEG, as a data: address.")
    fault: str = ""

    def field_list(self) -> list[tuple[str, str]]:
        """For templates, which would take a key called "items" for the method."""
        return list(self.fields.items())


class Setting(BaseModel):
    option: str
    title: str
    value: str
    choices: list[Choice]


class ImportPreview(BaseModel):
    summary: str
    image_count: int
    classes: dict[str, int] = Field(description="The largest classes, and how many images each gets.")
    samples: list[Sample]
    settings: list[Setting]
    notes: list[str]
    left_out: list[Remark] = Field(description="The first of the files, rows and regions that are not used.")
    left_out_count: int
    options: ImportOptions
    earlier: list[ImportOptions] = Field(
        default=[], description="The options of the previews before this one."
    )
    error: str = Field(default="", description="Why the last change could not be made.")

    def class_list(self) -> list[tuple[str, int]]:
        return list(self.classes.items())


def plan_with_likeliest_encodings(
    read: Callable[[ImportOptions], Plan], options: ImportOptions
) -> tuple[Plan, ImportOptions]:
    """The preview shows the text as read, so it can offer the other encodings instead of asking first."""
    questions: dict[str, ImportQuestion] = {}
    tried = options.model_copy(update=dict.fromkeys(ENCODINGS, ""))
    while True:
        try:
            plan = read(tried)
            break
        except Ambiguous as ambiguity:
            question = questions[ambiguity.question.option] = ambiguity.question
            if not (
                encoding := getattr(options, question.option) or next((c.value for c in question.choices), "")
            ):
                raise
            tried = tried.model_copy(update={question.option: encoding})
    for option, question in questions.items():
        plan.offer(option, getattr(tried, option), question.choices)
    return plan, tried


def has_labels_to_check(plan: Plan) -> bool:
    return bool(plan.annotation_files or plan.choices.keys() - {"layout"})


def preview_of(plan: Plan, options: ImportOptions, samples: list[Sample]) -> ImportPreview:
    classes = Counter(entry.label for entry in plan.entries if entry.label)
    # Rows and regions first: a folder may have thousands of files that are plainly no images.
    left_out = sorted(
        (each for each in plan.remarks if each.outcome != "used"), key=lambda each: ", " not in each.path
    )
    return ImportPreview(
        summary=_summary(plan.entries, len(classes)),
        image_count=len(plan.entries),
        classes=dict(classes.most_common(LISTED)),
        samples=samples,
        settings=[_setting(plan, options, option) for option in TITLES if option in plan.choices],
        notes=plan.notes,
        left_out=left_out[:LISTED],
        left_out_count=len(left_out),
        options=options,
    )


def varied(entries: Sequence[Entry]) -> list[Entry]:
    """A few that differ in class, side and having boxes, so that a wrong reading shows."""
    kinds: dict[tuple[bool, bool, bool], dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in entries:
        kinds[entry.test, not entry.label, not entry.boxes][entry.label].append(entry)
    by_kind = [_in_turn(list(kinds[kind].values())) for kind in sorted(kinds)]
    return _in_turn(by_kind)


def sample(entry: Entry, with_picture: bool = False, trial: TrialDecoder | None = None) -> Sample:
    fields = {name: text for name, text in entry.extra.items() if text}
    shown = Sample(path=entry.file.path, label=entry.label, test=entry.test, group=entry.group, fields=fields)
    if not (with_picture or entry.boxes):
        return shown
    try:
        with entry.file.open() as stream:
            if trial:
                trial.check(stream)
            (width, height), (swap, _, _) = stored_frame(stream)
            shown.size = (height, width) if swap else (width, height)
            entry.turn_boxes(stream)
            if with_picture:
                jpeg = previews.as_jpeg(decode(stream, PICTURE_SIDE), PICTURE_SIDE)
                shown.picture = "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
    except UserError as error:
        shown.fault = str(error)
    except OSError as error:
        raise_if_outage(error)
        shown.fault = f"Cannot be opened: {error.strerror}."
    if shown.size:
        shown.boxes = [SampleBox(label=label, corners=at) for label, at in entry.placed_boxes(shown.size)]
    return shown


def _in_turn(groups: list[list[Entry]]) -> list[Entry]:
    return list(islice((entry for turn in zip_longest(*groups) for entry in turn if entry), SAMPLES))


def _summary(entries: Sequence[Entry], class_count: int) -> str:
    parts = [counted(len(entries), "image") + (f" in {counted(class_count, 'class')}" if class_count else "")]
    if unlabelled := sum(not entry.label for entry in entries):
        parts.append(f"{unlabelled:,} with no class" if class_count else "with no class")
    if held_out := sum(entry.test for entry in entries):
        parts.append(f"{held_out:,} in the test set")
    if boxes := sum(len(entry.boxes) for entry in entries):
        parts.append(counted(boxes, "box"))
    return ", ".join(parts) + "."


def _setting(plan: Plan, options: ImportOptions, option: str) -> Setting:
    choices, value = list(plan.choices[option].values()), plan.taken[option]
    if option == "layout" and options.layout != "auto":
        value = options.layout
    if value not in plan.choices[option]:
        choices.insert(0, Choice(value=value, label="As the labels say" if value in ("", "auto") else value))
    return Setting(option=option, title=TITLES[option], value=value, choices=choices)
