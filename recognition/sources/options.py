"""What a user may decide about an import, and how an import asks when the files could mean two things."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from recognition.errors import UserError

Layout = Literal["auto", "folders", "top", "nested", "names", "numbered", "none"]

LAYOUTS: dict[Layout, str] = {
    "auto": "Work it out from the files",
    "folders": "A folder for each class; its subfolders are groups",
    "top": "The outermost folder is the class, even if there is only one",
    "nested": "The innermost folder is the class",
    "names": "Each file's name is its class",
    "numbered": "Each file's name, less its final number, is its class",
    "none": "No classes: find them as images",
}
NO_COLUMN = "(none)"


class ImportOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    layout: Layout = "auto"
    test: bool = False
    label: str = ""
    zip_encoding: str = ""
    table_encoding: str = ""
    key_column: str = ""
    label_column: str = ""
    remove_missing: bool = False


class Choice(BaseModel):
    value: str
    label: str
    example: str = ""


class Preview(BaseModel):
    columns: list[str]
    rows: list[list[str]]
    notes: list[str] = []


class ImportQuestion(BaseModel):
    """The answer, one of `choices` (the likeliest first), is the value for `option`."""

    option: str
    text: str
    choices: list[Choice]
    preview: Preview | None = None


class ImportRefused(UserError):
    pass


class Ambiguous(ImportRefused):
    """No reading is safe to take without an answer."""

    def __init__(self, question: ImportQuestion) -> None:
        super().__init__(question.text)
        self.question = question
