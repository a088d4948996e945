"""The commented example in `config/`. Print it with `python -m reflectord.settings.example`."""

import json
import textwrap
from collections.abc import Iterator

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from reflectord.settings.model import Settings

_HEAD = """\
# Every setting of reflectord, with its default. Copy the lines you want to change into your own config.toml
# (`reflectord status` shows where it is). A project's memory/reflector/config.toml may set those marked [project].
# A variable such as REFLECTORD_LLM__ENGINE=none overrides both.
# For one workspace only, use a table such as [workspaces."/home/me/shop".llm].
"""


def walk(model: type[BaseModel] = Settings, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Each setting by its dotted name."""
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from walk(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def open_to_projects(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and bool(field.json_schema_extra.get("project"))


def render() -> str:
    import tomlkit

    defaults = json.loads(Settings().model_dump_json())
    lines, table = [_HEAD.rstrip()], ""
    for dotted, field in walk():
        section, _, name = dotted.rpartition(".")
        if section != table:
            table = section
            lines += ["", f"# {Settings.model_fields[section].annotation.__doc__}", f"[{section}]"]
        comment = f"{field.description}{' [project]' if open_to_projects(field) else ''}"
        value = (defaults[section] if section else defaults)[name]
        if isinstance(value, dict):
            inline = tomlkit.inline_table()
            inline.update(value)
            value = inline
        lines += ["", *(f"# {line}" for line in textwrap.wrap(comment, 116))]
        lines.append(f"{name} = {tomlkit.item(value).as_string()}")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(render(), end="")
