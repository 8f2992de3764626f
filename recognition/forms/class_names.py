from typing import Annotated

from django.http import QueryDict
from pydantic import Field

from recognition.curation import naming
from recognition.forms.ids import id_of
from recognition.models import Collection

ShownClasses = dict[str, Annotated[int, Field(gt=0, lt=2**63)]]


def class_name_in(sent: QueryDict, collection: Collection) -> str:
    """The form's `name`. components/shown_class.html tells a name that was filled in from a typed one."""
    shown = {sent.get("shown_name", ""): id_of(sent.get("shown_id", ""))} if "shown_id" in sent else {}
    return naming.current_names(collection, [sent.get("name", "")], shown)[0]
