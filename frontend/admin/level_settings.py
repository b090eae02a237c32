"""The field in which a level changes the settings of steps."""

import json
from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.html import escape
from pydantic import ValidationError

from audit.documents.problems import unknown
from explainers.characters import all_storable
from frontend.research.fields import WordsField
from studies.checks.blocks import FOR_EVERYONE
from studies.design.errors import problems_in
from studies.models import Study
from studies.steps import KINDS


class LevelSettingsField(WordsField):
    """A row for each setting, named as in "rate.trials". A list is written as in JSON."""

    def __init__(self, study: Study) -> None:
        super().__init__({}, ("Step and setting", "Value at this level"))
        steps = study.steps.filter(kind__in=KINDS).exclude(kind__in=FOR_EVERYONE)
        self.steps = {step.name: step for step in steps}
        self.known = [
            f"{step.name}.{name}"
            for step in steps
            for name in KINDS[step.kind].Settings.model_fields
        ]
        self.help_text = escape(f"Choose from: {', '.join(self.known) or 'none yet'}.")

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        return [
            (f"{step}.{name}", given if isinstance(given, str) else json.dumps(given))
            for step, settings in value.items()
            for name, given in settings.items()
        ]

    def clean(self, value: Any) -> dict[str, dict[str, Any]]:
        settings: dict[str, dict[str, Any]] = {}
        for key, text in super().clean(value).items():
            if key not in self.known:
                raise forms.ValidationError(unknown(key, self.known))
            step, name = key.split(".")
            settings.setdefault(step, {})[name] = _parsed(text)
        return {step: self._typed(step, own) for step, own in settings.items()}

    def _typed(self, name: str, own: dict[str, Any]) -> dict[str, Any]:
        step = self.steps[name]
        kind = KINDS[step.kind].Settings
        try:
            return kind.model_validate(step.settings | own).model_dump(mode="json", include={*own})
        except ValidationError as error:
            problems = problems_in(error, kind, (name,))
            raise forms.ValidationError(
                [f"{'.'.join(map(str, place))}: {message}" for place, message in problems]
            ) from None


def _parsed(text: str) -> Any:
    try:
        return all_storable(json.loads(text))
    except ValueError:
        return text
