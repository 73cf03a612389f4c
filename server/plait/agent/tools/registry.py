"""The tools, as a model is told of them."""

from functools import cache
from typing import Any

import msgspec

import plait.agent.tools.arranging
import plait.agent.tools.conversation
import plait.agent.tools.editing
import plait.agent.tools.finding
import plait.agent.tools.publishing
import plait.agent.tools.python
import plait.agent.tools.reading
import plait.agent.tools.secrets  # noqa: F401
from plait.agent.tools.tool import TOOLS
from plait.models.conversation import ToolSpec


@cache
def specs() -> list[ToolSpec]:
    result = []
    for name, tool in sorted(TOOLS.items()):
        (schema,), definitions = msgspec.json.schema_components([tool.arguments], ref_template="{name}")
        result.append(ToolSpec(name, tool.description, _inlined(schema, definitions)))
    return result


def _inlined(schema: Any, definitions: dict[str, Any]) -> Any:
    """Not every provider follows `$ref`, and some need a type beside `enum`."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        schema = {key: value for key, value in definitions[schema["$ref"]].items() if key != "title"}
    typed = {"type": "string"} if "enum" in schema else {}
    return typed | {key: _inlined(value, definitions) for key, value in schema.items()}
