"""Forms that start a run, and that review one."""

from typing import Any, cast

from django import forms
from django.http import QueryDict

from audit.models import Case
from explainers.backends import installed_backends

NO_MODEL = ("", "None: audit the recorded decisions alone")
STAND_INS = [
    ("logistic", "Train a stand-in: logistic regression"),
    ("boosting", "Train a stand-in: gradient boosting"),
    ("forest", "Train a stand-in: random forest"),
]
BACKEND_NAMES = {"evenhand": "Evenhand's own", "alibi": "alibi"}
STAND_IN_HINT = (
    "A stand-in learns to imitate the recorded decisions, without the protected columns. "
    "What it does is never a finding about the employer."
)


class ModelOptions(forms.Form):
    """Which model a run explains, and how."""

    model = forms.ChoiceField(
        label="Model to explain", required=False, widget=forms.RadioSelect, help_text=STAND_IN_HINT
    )
    threshold = forms.FloatField(
        label="Selected from this probability up",
        required=False,
        help_text="Leave it blank to select the same share as the recorded decisions.",
    )
    backend = forms.ChoiceField(
        label="Explainers",
        choices=lambda: [(name, BACKEND_NAMES[name]) for name in installed_backends()],
        initial="evenhand",
        help_text="alibi's are offered once evenhand[alibi] is installed.",
    )
    seed = forms.IntegerField(
        label="Seed",
        initial=0,
        min_value=0,
        max_value=2**31 - 1,
        help_text="The same seed gives the same results.",
    )

    def offer(self, models: list[tuple[str, str]]) -> None:
        field = cast(forms.ChoiceField, self.fields["model"])
        field.choices, field.initial = models, models[0][0]

    def model_settings(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        return {
            "train": chosen["model"] if chosen["model"] in dict(STAND_INS) else None,
            **{name: chosen[name] for name in ("threshold", "backend", "seed")},
        }


class RunForm(ModelOptions):
    """Another run of a stored case."""

    name = forms.CharField(label="Name", required=False, max_length=200)

    def __init__(self, case: Case, data: QueryDict | None) -> None:
        super().__init__(data)
        self.classifiers = {str(one.pk): one for one in case.classifiers.all()}
        stored = [(pk, classifier.name) for pk, classifier in self.classifiers.items()]
        self.offer([*stored, NO_MODEL, *STAND_INS])

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        stored = self.classifiers.get(chosen.get("model", ""))
        if stored and chosen.get("threshold") is not None:
            self.add_error("threshold", f"“{stored.name}” keeps its own threshold. Leave it blank.")
        return chosen

    def options(self) -> dict[str, Any]:
        chosen, settings = self.cleaned_data, self.model_settings()
        if settings["threshold"] is None and not settings["train"]:
            del settings["threshold"]
        return {
            "classifier": self.classifiers.get(chosen["model"]),
            "name": chosen["name"],
            **settings,
        }


class SignForm(forms.Form):
    conclusion = forms.CharField(
        label="Your conclusion",
        required=False,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text="It opens the report.",
    )
    final = forms.BooleanField(label="I understand that a signed record cannot be changed")
