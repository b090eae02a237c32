"""What all parts of a design share."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

NAME = r"^[a-z][a-z0-9_]*$"

Name = Annotated[str, StringConstraints(pattern=NAME, max_length=50)]
Line = Annotated[str, StringConstraints(max_length=200)]
Text = Annotated[str, StringConstraints(max_length=20_000)]
Count = Annotated[int, Field(ge=0, le=1_000_000)]
Share = Annotated[float, Field(ge=0, le=1)]
# Factor -> levels. It matches those who have one of the levels, for every factor named.
When = dict[Name, tuple[Name, ...]]


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        # Every command loads these with the tables, and few validate a study.
        defer_build=True,
    )


def about(description: str, default: Any = ...) -> Any:
    """A field with the sentence that a researcher reads beside it."""
    return Field(default, description=description)


def matches(when: When, levels: Mapping[str, str]) -> bool:
    """A condition has no level of a within factor, and matches since its people meet them all."""
    return all(levels[factor] in allowed for factor, allowed in when.items() if factor in levels)
