"""A researcher's tags on open answers."""

from collections.abc import Mapping

from django.db.models import QuerySet

from explainers.errors import InputError
from studies.models import Answer

MOST_TAGS = 20
LONGEST_TAG = 60


def parse_tags(text: str) -> list[str]:
    """Separated by commas. Case and spacing do not make a different tag."""
    words = (" ".join(tag.replace("\0", "").lower().split()) for tag in text.split(","))
    tags = list(dict.fromkeys(filter(None, words)))
    if len(tags) > MOST_TAGS or any(len(tag) > LONGEST_TAG for tag in tags):
        raise InputError(
            f"Give an answer at most {MOST_TAGS} tags of up to {LONGEST_TAG} characters, "
            "with commas between them."
        )
    return tags


def set_tags(answers: QuerySet[Answer], typed: Mapping[int, str]) -> None:
    """Tag those of `answers` that `typed` names by primary key. If one is faulty, none changes."""
    chosen = list(answers.filter(pk__in=typed))
    for answer in chosen:
        answer.tags = parse_tags(typed[answer.pk]) or None
    Answer.objects.bulk_update(chosen, ["tags"])
