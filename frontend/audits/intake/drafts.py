"""What an auditor has said so far about an upload. It is stored, and deleted, with the file."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from django.core.serializers.json import DjangoJSONEncoder

from audit.files import load_bytes, save_bytes
from audit.intake.wording import Notice
from audit.models import Upload

Json = dict[str, Any]


@dataclass
class Draft:
    reading: Json = field(default_factory=dict)
    preview: Json = field(default_factory=dict)
    # By step: the form's own answers, to show again, and the audit settings that they amount to.
    answers: dict[str, Json] = field(default_factory=dict)
    settings: dict[str, Json] = field(default_factory=dict)
    warnings: list[Notice] = field(default_factory=list)

    @classmethod
    def load(cls, upload: Upload) -> Self:
        try:
            return cls(**json.loads(load_bytes(f"{upload.folder}/draft.json")))
        except FileNotFoundError:
            return cls()

    def save(self, upload: Upload) -> None:
        content = json.dumps(asdict(self), cls=DjangoJSONEncoder)
        save_bytes(f"{upload.folder}/draft.json", content.encode())

    def columns(self, *roles: str) -> list[Json]:
        """The file's columns that were given one of these roles, with their confirmed kinds."""
        answers = self.answers["columns"]
        return [
            column
            | {"at": at, "values": column.get("values") or []}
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
