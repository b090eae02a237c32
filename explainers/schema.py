"""What a model may read, how to name it for people, and what advice may change."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from explainers.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Kind = Literal["number", "category", "text"]
Direction = Literal["any", "up", "down"]
Value = bool | int | float | str

ABBREVIATIONS = {"cv", "gpa", "hr", "id", "iq", "mba", "sql", "uk"}


@dataclass(frozen=True)
class Column:
    """One column of a case.

    `direction` is the way a *rejected* candidate may be advised to move; for a selected one it is
    mirrored ("with less experience you would have been rejected"). `order` lists a category's
    values from low to high. `range` bounds an edit and scales its cost; without it, the observed
    range does. `cost` multiplies the cost of an edit. `skills` are the phrases that advice may
    add to a text or remove from it. `value_labels` is keyed by `str(value)`.
    """

    name: str
    kind: Kind
    label: str = ""
    unit: str = ""
    value_labels: dict[str, str] = field(default_factory=dict)
    protected: bool = False
    fixed: bool = False
    direction: Direction = "any"
    order: tuple[Value, ...] = ()
    whole: bool = False
    range: tuple[float, float] | None = None
    cost: float = 1.0
    skills: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.label:
            object.__setattr__(self, "label", _default_label(self.name))
        if problem := self._problem():
            raise InputError(f'Column "{self.name}": {problem}')

    def _problem(self) -> str | None:
        if self.kind not in ("number", "category", "text"):
            return f'the kind "{self.kind}" is unknown. Choose number, category or text.'
        if self.direction not in ("any", "up", "down"):
            return f'the direction "{self.direction}" is unknown. Choose any, up or down.'
        if not 0 < self.cost < float("inf"):
            return "its cost must be above 0. To forbid a change, make the column fixed."
        if self.range and not self.range[0] <= self.range[1]:
            return "its range must give the lower end first."
        if self.order and self.kind != "category":
            return "only a category can have an order."
        if len(set(self.order)) < len(self.order):
            return "its order names a value twice."
        if self.skills and self.kind != "text":
            return "only a text column can list skills."
        if not all(skill.strip() for skill in self.skills):
            return "one of its skills is blank."
        if self.direction != "any" and self.kind == "category" and not self.order:
            return "a direction needs an order. List its values from low to high."
        return None

    @property
    def editable(self) -> bool:
        return not (self.fixed or self.protected)


@dataclass(frozen=True)
class Link:
    """A rule between two columns that advice keeps. An ordered category counts in steps.

    `at_most`: `column` stays at most `other` + `amount` (experience, age, -16).
    `raises`: each step up in `column` takes at least `amount` more of `other` (degree, years of
    study, 2), and each step down as much less.
    """

    kind: Literal["at_most", "raises"]
    column: str
    other: str
    amount: float = 0.0


@dataclass(frozen=True)
class Schema:
    """The columns that a model may read, in order, and the links between them."""

    columns: tuple[Column, ...]
    links: tuple[Link, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "links", tuple(self.links))
        for name, count in Counter(self.names).items():
            if count > 1:
                raise InputError(f'The column "{name}" is described twice. Keep one.')
        for link in self.links:
            if link.kind not in ("at_most", "raises"):
                raise InputError(f'The link "{link.kind}" is unknown. Choose at_most or raises.')
            if link.kind == "raises" and link.amount <= 0:
                raise InputError(f'The link from "{link.column}" needs an amount above 0.')
            for column in (self[link.column], self[link.other]):
                if column.kind != "number" and not column.order:
                    raise InputError(
                        f'A link needs numbers or ordered categories; "{column.name}" is neither.'
                    )

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise InputError(f'There is no column "{name}". The columns are: {", ".join(self.names)}.')

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def protected(self) -> list[str]:
        return [column.name for column in self.columns if column.protected]

    @property
    def texts(self) -> list[str]:
        return [column.name for column in self.columns if column.kind == "text"]

    def edit(self, name: str, /, **changes: Any) -> Schema:
        """A copy in which one column has other settings."""
        edited = replace(self[name], **changes)
        return replace(self, columns=tuple(edited if c.name == name else c for c in self.columns))

    def only(self, names: Collection[str]) -> Schema:
        """A copy with just these columns, and the links among them."""
        return Schema(
            tuple(column for column in self.columns if column.name in names),
            tuple(link for link in self.links if link.column in names and link.other in names),
        )

    def to_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self)))

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Schema:
        return cls(
            tuple(Column(**_with_tuples(column)) for column in data["columns"]),
            tuple(Link(**link) for link in data.get("links", ())),
        )

    @classmethod
    def infer(
        cls,
        frame: pd.DataFrame,
        *,
        text: Collection[str] = (),
        categories: Collection[str] = (),
        protected: Collection[str] = (),
        fixed: Collection[str] = (),
        ignore: Collection[str] = (),
    ) -> Schema:
        """Describe a frame from its values. `categories` names numbers that are really codes."""
        for name in (*text, *categories, *protected, *fixed, *ignore):
            if name not in frame.columns:
                found = ", ".join(map(str, frame.columns))
                raise InputError(f'There is no column "{name}". The columns are: {found}.')
        return cls(
            tuple(
                replace(
                    Column(name, "text")
                    if name in text
                    else _infer_column(name, frame[name], coded=name in categories),
                    protected=name in protected,
                    fixed=name in fixed,
                )
                for name in frame.columns
                if name not in ignore
            )
        )


def _default_label(name: str) -> str:
    words = name.replace("_", " ").split()
    label = " ".join(word.upper() if word.lower() in ABBREVIATIONS else word for word in words)
    return label[:1].upper() + label[1:]


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(v) if isinstance(v, list) else v for key, v in fields.items()}


def _infer_column(name: str, values: pd.Series, *, coded: bool) -> Column:
    if not isinstance(name, str):
        raise InputError(f"Column names must be text, and {name!r} is not. Rename the columns.")
    if coded or values.dtype.kind not in "iuf":
        ordered = values.dtype.name == "category" and values.cat.ordered
        return Column(
            name, "category", order=tuple(values.cat.categories.tolist()) if ordered else ()
        )
    known = values.dropna()
    return Column(name, "number", whole=bool((known == known.round()).all()))
