"""What an auditor has said so far about an upload. It is stored, and deleted, with the file."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from django.core.serializers.json import DjangoJSONEncoder

from audit.files import save_bytes
from audit.intake.uploads import result_of
from audit.models import Upload

Json = dict[str, Any]

STEPS = ("columns", "outcomes", "model")
STORED = ("reading", "header", "answers", "settings")


@dataclass
class Draft:
    upload: Upload
    reading: Json = field(default_factory=dict)
    # The names of the columns that the answers are about.
    header: list[str] = field(default_factory=list)
    # By step: the form's own answers, to show again, and the audit settings that they amount to.
    answers: dict[str, Json] = field(default_factory=dict)
    settings: dict[str, Json] = field(default_factory=dict)

    @classmethod
    def load(cls, upload: Upload) -> Self:
        stored = result_of(upload, "draft") or {}
        draft = cls(upload, **{name: stored[name] for name in STORED if name in stored})
        header = [column["name"] for column in draft.preview.get("columns", ())]
        if header and header != draft.header:
            return cls(upload, draft.reading, header)
        return draft

    @cached_property
    def preview(self) -> Json:
        return result_of(self.upload, "preview") or {}

    @cached_property
    def check(self) -> Json:
        return result_of(self.upload, "check") or {}

    def remember(self, step: str, answers: Json, settings: Json) -> None:
        """The later steps keep their answers, but must be confirmed again."""
        self.answers[step] = answers
        earlier = {each: self.settings[each] for each in STEPS[: STEPS.index(step)]}
        self.settings = earlier | {step: settings}
        self._save()

    def read_again(self, reading: Json, corrections: Json | None) -> None:
        """`corrections` of the guesses about the columns stand. The rest is guessed afresh."""
        self.reading, self.settings = reading, {}
        if corrections is not None:
            self.answers["columns"] = corrections
        self._save()

    def pass_on(self, upload: Upload) -> None:
        """To a corrected file, whose columns' kinds are guessed afresh unless they were chosen."""
        guesses = enumerate(self.preview.get("columns", ()))
        guessed = {f"kind-{at}": column["kind"] for at, column in guesses}
        given = self.answers.get("columns", {})
        chosen = {name: said for name, said in given.items() if said != guessed.get(name)}
        replace(
            self, upload=upload, answers=self.answers | {"columns": chosen}, settings={}
        )._save()

    def columns(self, *roles: str) -> list[Json]:
        """The file's columns that were given one of these roles, with their confirmed kinds."""
        answers = self.answers["columns"]
        return [
            column
            | {"at": at}
            | {part: answers[f"{part}-{at}"] for part in ("role", "kind", "label")}
            for at, column in enumerate(self.preview["columns"])
            if answers[f"role-{at}"] in roles
        ]

    def audit_settings(self) -> Json:
        merged, columns = dict(self.reading), dict[str, Json]()
        for part in self.settings.values():
            merged |= part
            for name, said in part.get("columns", {}).items():
                columns[name] = columns.get(name, {}) | said
        return merged | {"columns": columns}

    def _save(self) -> None:
        content = json.dumps({name: getattr(self, name) for name in STORED}, cls=DjangoJSONEncoder)
        save_bytes(f"{self.upload.folder}/draft.json", content.encode())
