"""How a setting is declared."""

from typing import Any, Literal, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator


def setting(default: Any, description: str, *, project: bool = False, **limits: Any) -> Any:
    """The description becomes the comment in the example file. `project` lets a project's own file set it."""
    return Field(default, description=description, json_schema_extra={"project": project}, **limits)


class Section(BaseModel):
    """One table of the settings file. Its docstring heads the table in the example."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _any_case(cls, value: object, info: ValidationInfo) -> object:
        wanted = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and wanted in (int, float):
            raise ValueError("it takes a number, not true or false")
        is_choice = get_origin(wanted) is Literal
        return value.strip().lower() if is_choice and isinstance(value, str) else value
