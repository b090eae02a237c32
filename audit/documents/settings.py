"""What all of an audit's settings share: lenient about how a value is typed, strict about names."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError

from audit.documents.problems import Place, described, problems_in
from explainers.errors import InputError, Phrase

_MOST_PROBLEMS = 5


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, bool | int | float | date) else value


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | bool | int | float) else value


SettingText = Annotated[str, StringConstraints(pattern=r"^[^\x00]*$"), BeforeValidator(_as_text)]
Texts = Annotated[list[SettingText], BeforeValidator(as_list)]


class Settings(BaseModel):
    # Many are only ever parts or bases of others, and need no validator of their own.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


SettingsT = TypeVar("SettingsT", bound=Settings)


def validated(kind: type[SettingsT], data: Any, lines: Mapping[Place, int]) -> SettingsT:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        problems = problems_in(error, kind, rule=lambda _: "Remove its NUL character.")
        raised = _raised_by_validators(error)
        phrases: list[Phrase] = []
        for place, message in problems[:_MOST_PROBLEMS]:
            where = described((place, ""), data, lines)
            phrases += ["\n", where, *raised.get(place, [message])]
        raise InputError(*phrases[1:]) from None


def _raised_by_validators(error: ValidationError) -> dict[Place, Sequence[Phrase]]:
    causes = {fault["loc"]: fault.get("ctx", {}).get("error") for fault in error.errors()}
    return {at: cause.phrases for at, cause in causes.items() if isinstance(cause, InputError)}
