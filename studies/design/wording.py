"""{Placeholders} in a researcher's texts."""

import re
from collections.abc import Mapping

from studies.design.items import Item

PLACEHOLDER = re.compile(r"\{([a-z][a-z0-9_]*)\}")
# Filled in from the design itself.
STUDY_WORDS = ("minutes", "candidates", "researcher", "contact", "retention_days")


def fill(text: str, words: Mapping[str, str]) -> str:
    """A level's wording may hold placeholders too, one level deep."""
    for _ in range(2):
        text = PLACEHOLDER.sub(lambda found: words.get(found[1], found[0]), text)
    return text


def unfilled(text: str, words: Mapping[str, str]) -> list[str]:
    return PLACEHOLDER.findall(fill(text, words))


def texts_of(item: Item) -> list[str]:
    return [item.text, item.hint, *item.labels, *(option.label for option in item.options)]


def worded(item: Item, words: Mapping[str, str]) -> Item:
    options = [o.model_copy(update={"label": fill(o.label, words)}) for o in item.options]
    return item.model_copy(
        update={
            "text": fill(item.text, words),
            "hint": fill(item.hint, words),
            "labels": tuple(fill(label, words) for label in item.labels),
            "options": tuple(options),
        }
    )
