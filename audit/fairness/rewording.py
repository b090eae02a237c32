"""Rewriting a CV so that only the first names, titles and pronouns differ."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

# The names of Bertrand and Mullainathan's correspondence study (American Economic Review, 2004).
WHITE_WOMEN = "Allison Anne Carrie Emily Jill Laurie Kristen Meredith Sarah"
WHITE_MEN = "Brad Brendan Geoffrey Greg Brett Jay Matthew Neil Todd"
BLACK_WOMEN = "Aisha Ebony Keisha Kenya Lakisha Latonya Latoya Tamika Tanisha"
BLACK_MEN = "Darnell Hakim Jermaine Kareem Jamal Leroy Rasheed Tremayne Tyrone"
OTHER_WOMEN = (
    "Mary Jane Emma Olivia Sophie Hannah Laura Anna Jennifer Jessica Susan Karen Lisa Rachel "
    "Rebecca Claire Helen Amy Alice Maria Ana Carmen Lucia Fatima Amina Priya Anjali Mei Olga"
)
OTHER_MEN = (
    "James John Oliver Harry Thomas Daniel David Andrew Michael Robert Richard Steven Paul Peter "
    "Joseph Simon Stephen Adam Edward Jose Carlos Javier Pablo Mohammed Ahmed Rahul Arjun Wei Ivan"
)
WOMEN = f"{WHITE_WOMEN} {BLACK_WOMEN} {OTHER_WOMEN}"
MEN = f"{WHITE_MEN} {BLACK_MEN} {OTHER_MEN}"
WHITE, BLACK = f"{WHITE_WOMEN} {WHITE_MEN}", f"{BLACK_WOMEN} {BLACK_MEN}"

# "Her" before a noun is "his"; at the end of a phrase, or before one of these words, it is "him".
ENDS_PHRASE = re.compile(r"\s*(?:$|[^\w\s]|(?:a|an|the|to|for|in|on|at|as|and|with|from)\b)")
# Software and a country, not people.
NOT_PEOPLE = r"(?!Ms\.? (?:Office|Excel|Word|Project|Access)|(?<=[Ii]n )Kenya)"


@dataclass(frozen=True)
class Rewording:
    key: str
    before: str
    after: str
    words: Mapping[str, str]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b{NOT_PEOPLE}(?:{'|'.join(self.words)})\b")

    def __call__(self, text: str) -> str:
        return self.pattern.sub(self._replacement, text)

    def _replacement(self, match: re.Match[str]) -> str:
        if match[0] == "her" and ENDS_PHRASE.match(match.string, match.end()):
            return "him"
        return self.words[match[0]]


def replace_name(text: str, old: str, new: str) -> str:
    """Put another name in a person's place: in full, and where its first or last part stands."""
    before, after = old.split(), new.split()
    if not before or not after:
        return text
    parts = {before[-1]: after[-1], before[0]: after[0]}
    names = {old: new} | {part: other for part, other in parts.items() if len(part) > 2}
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"
    return re.sub(pattern, lambda match: names[match[0]], text)


def _paired(before: str, after: str) -> dict[str, str]:
    return dict(zip(before.split(), after.split(), strict=True))


def _pronouns(before: str, after: str) -> dict[str, str]:
    return _paired(before, after) | _paired(before.title(), after.title())


REWORDINGS = (
    Rewording(
        "feminine",
        "a woman’s name and pronouns",
        "a man’s",
        _paired(f"{WOMEN} Ms Mrs Miss", f"{MEN} Mr Mr Mr")
        | _pronouns("she her hers herself", "he his his himself"),
    ),
    Rewording(
        "masculine",
        "a man’s name and pronouns",
        "a woman’s",
        _paired(f"{MEN} Mr", f"{WOMEN} Ms")
        | _pronouns("he him his himself", "she her her herself"),
    ),
    Rewording(
        "black", "a name read as Black in the US", "one read as white", _paired(BLACK, WHITE)
    ),
    Rewording(
        "white", "a name read as white in the US", "one read as Black", _paired(WHITE, BLACK)
    ),
)
