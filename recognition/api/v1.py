"""Version 1. It may gain endpoints and keys; anything that would break a caller belongs in a version 2."""

from functools import cached_property
from typing import Any

from django.contrib.auth.decorators import login_not_required
from ninja import NinjaAPI, Swagger
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from recognition.api import (
    batches,
    classes,
    collections,
    edits,
    errors,
    images,
    imports,
    jobs,
    labelling,
    members,
    records,
    reports,
    review,
    search,
    sharing,
    training,
    words,
)
from recognition.api.base import StorableJson, Token

DESCRIPTION = """
Make a token under **API tokens** in your [account menu](/account/tokens/), press **Authorize**, and try any
endpoint here. A token acts as its user. What is not shared with them answers 404, and what their role does
not allow, 403.

Lists take `limit` and `offset`. Boxes and areas are shares of the upright picture, from 0 to 1; a search's
regions are in its pixels.
"""
AREAS = [
    search,
    words,
    collections,
    images,
    classes,
    records,
    imports,
    edits,
    labelling,
    review,
    batches,
    training,
    reports,
    jobs,
    members,
    sharing,
]


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **_: Any) -> OpenAPISchema:
        return self._schema

    @cached_property
    def _schema(self) -> OpenAPISchema:
        """Any endpoint may fail, always in the same shape."""
        schema = super().get_openapi_schema()
        schema["components"]["schemas"]["Error"] = errors.Error.json_schema()
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for path in schema["paths"].values():
            for operation in path.values():
                operation["responses"]["4XX"] = {"description": "Refused", "content": content}
                # Only forms are written out in place, and a form has no null.
                for body in operation.get("requestBody", {}).get("content", {}).values():
                    _fill_in_optional(body["schema"], example="")
        for model in schema["components"]["schemas"].values():
            _fill_in_optional(model, default=None)
        return schema


def _fill_in_optional(model: dict[str, Any], **nothing: object) -> None:
    """The reference page makes up a value for a field with no default, such as a threshold of 1."""
    for name, field in model.get("properties", {}).items():
        if name not in model.get("required", ()) and {"type": "null"} in field.get("anyOf", ()):
            model["properties"][name] = nothing | field


api = Api(
    title="Treesight API",
    version="1",
    description=DESCRIPTION,
    urls_namespace="api",
    auth=Token(),
    parser=StorableJson(),
    # By default the page would send its address to swagger.io for checking.
    docs=Swagger({"validatorUrl": None, "defaultModelsExpandDepth": -1, "tryItOutEnabled": True}),
)
errors.install(api)
for area in AREAS:
    api.add_router("", area.router)

urls = api.urls
for pattern in urls[0]:
    # Tokens take the place of sessions.
    login_not_required(pattern.callback)  # type: ignore[type-var]
