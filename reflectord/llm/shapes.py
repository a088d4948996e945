"""The shape of a reply: as a schema for the engine, and as a check on what comes back."""

import json
import re
from typing import Any

import msgspec

from reflectord.llm.model import Reply
from reflectord.text.plain import printable
from reflectord.text.redact import redact

_OPENING = re.compile(r'\{\s{0,200}"')
_MOST_STARTS = 20


def schema_of(reply: type[msgspec.Struct]) -> dict[str, Any]:
    """In the narrow form that every engine takes: no references, no limits, every key required and no others."""
    whole = msgspec.json.schema(reply)

    def narrow(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return narrow(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if "properties" in node:
            fields = {name: narrow(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        if "items" in node:
            return {"type": "array", "items": narrow(node["items"])}
        if "anyOf" in node:
            return {"anyOf": [narrow(option) for option in node["anyOf"]]}
        return {"type": "string", "enum": node["enum"]} if "enum" in node else {"type": node["type"]}

    return narrow(whole)


def parse(text: str, reply: type[Reply]) -> Reply:
    """The JSON object in the text, which may have a fence or chatter round it. Raises ValueError."""
    text, problem, position = text.rpartition("</think>")[2], "the reply is not JSON", 0
    for _ in range(_MOST_STARTS):
        if not (opening := _OPENING.search(text, position)):
            break
        try:
            value, position = json.JSONDecoder().raw_decode(text, opening.start())
            return msgspec.convert(cleaned(value), reply, strict=False)
        except msgspec.ValidationError as error:
            problem = f"the reply has the wrong shape: {error}"
        except (ValueError, RecursionError):
            break  # Any later opening is a part of this broken object.
    raise ValueError(problem)


def cleaned(value: Any) -> Any:
    """Plain data, without secrets or control codes in any of its strings."""
    if isinstance(value, str):
        return redact(printable(value))
    if isinstance(value, dict):
        return {key: cleaned(item) for key, item in value.items()}
    return [cleaned(item) for item in value] if isinstance(value, list | tuple) else value
