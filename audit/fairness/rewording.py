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
# Software, not a person.
NOT_SOFTWARE = r"(?!Ms\.? (?i:Office|Excel|Word|Project|Access|Outlook|Power|Teams|Dynamics|SQL))"
# Employers, schools and places are named after people: "at Leroy Merlin", "in Kenya".
AFTER_AT_OR_IN = re.compile(r"(?<=\b(?:at|in) )", re.IGNORECASE)
FIRST_NAMES = frozenset(f"{WOMEN} {MEN}".split())
# What comes before a person's full name. The first is the text's start, with any heading.
INTRODUCTION = re.compile(
    r"(?:\A(?:\W*(?:cv|r[eé]sum[eé]|curriculum vitae)(?: of)?)?|\b(?:name|name is|i am|i['’]m"
    r"|candidate|applicant|recommend|dear|mrs?|ms|miss|dr|sincerely|faithfully|regards))\W*\Z",
    re.IGNORECASE,
)
# Where a name may stand on a line of its own, in characters.
HEADING = 200
NAME_ALONE = re.compile(r"^[^\w\n]*\w+(?: [A-Z][\w'’.-]*){1,2}[^\w\n]*$", re.MULTILINE)
CAPITAL_BEFORE, CAPITAL_AFTER = re.compile(r"\b(?:[A-Z]\w*|St\.) \Z"), re.compile(r" [A-Z&]")
LONGEST_LEAD = 40


@dataclass(frozen=True)
class Rewording:
    key: str
    before: str
    after: str
    words: Mapping[str, str]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        # Trying the initials first makes it several times as fast.
        initials = "".join(sorted({word[0] for word in self.words}))
        return re.compile(rf"(?=[{initials}])\b{NOT_SOFTWARE}(?:{'|'.join(self.words)})\b")

    def __call__(self, text: str) -> str:
        if not (found := list(self.pattern.finditer(text))):
            return text
        people = {match[0] for match in found if match[0] in FIRST_NAMES and _is_a_person(match)}
        pieces, done = [], 0
        for match in found:
            pieces += [text[done : match.start()], self._replacement(match, people)]
            done = match.end()
        return "".join([*pieces, text[done:]])

    def _replacement(self, match: re.Match[str], people: set[str]) -> str:
        word = match[0]
        if word in FIRST_NAMES and (word not in people or _is_a_place(match)):
            return word
        if word == "her" and ENDS_PHRASE.match(match.string, match.end()):
            return "him"
        return self.words[word]


def _is_a_place(name: re.Match[str]) -> bool:
    return bool(AFTER_AT_OR_IN.match(name.string, name.start()))


def _is_a_person(name: re.Match[str]) -> bool:
    """A first name that is part of a longer one, as in "King Juan Carlos", needs introducing."""
    if _is_a_place(name):
        return False
    text, start = name.string, name.start()
    lead = max(start - LONGEST_LEAD, 0)
    if INTRODUCTION.search(text, lead, start):
        return True
    if CAPITAL_BEFORE.search(text, lead, start):
        return False
    is_heading = start < HEADING and NAME_ALONE.match(text, text.rfind("\n", 0, start) + 1)
    return bool(is_heading) or not CAPITAL_AFTER.match(text, name.end())


def replace_name(text: str, old: str, new: str) -> str:
    """Put another name in a person's place: in full, and where its first or last part stands."""
    before, after = old.split(), new.split()
    if not before or not after:
        return text
    parts = {before[-1]: after[-1], before[0]: after[0]}
    names = {old: new} | {part: other for part, other in parts.items() if len(part) > 2}
    pattern = rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"

    def replacement(match: re.Match[str]) -> str:
        return match[0] if match[0] != old and _is_a_place(match) else names[match[0]]

    return re.sub(pattern, replacement, text)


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
