"""Short CVs, put together from phrases so that each agrees with its applicant's fields."""

from collections.abc import Sequence
from random import Random
from typing import Any

from audit.bundled.job import EDUCATION, SKILLS, SPREADSHEETS

TRAITS = (
    "Careful", "Curious", "Organised", "Practical", "Reliable", "Methodical", "Enthusiastic",
    "Self-motivated", "Friendly", "Resourceful",
)  # fmt: skip
ROLES = ("analyst", "reporting analyst", "data assistant", "planning officer", "operations analyst")
OTHER_ROLES = ("shop supervisor", "office assistant", "call-centre adviser", "warehouse clerk")
EMPLOYERS = (
    "a supermarket chain", "an insurer", "the town council", "a hospital trust", "a bus company",
    "an online shop", "a housing charity", "an energy supplier", "a building society",
    "a furniture maker", "a travel agency", "a food wholesaler",
)  # fmt: skip
EXPERIENCED = (
    "{trait} {role} with {years} of experience, most recently at {employer}.",
    "I have worked with data for {years}, lately as {a_role} at {employer}.",
    "{trait} {role}, {years} in the field, last employed by {employer}.",
    "My {years} of analysis work include a post as {a_role} at {employer}.",
)
NEWCOMER = (
    "{trait} {other} looking for a first job in data analysis.",
    "I have worked as {an_other} and now want to move into analysis.",
    "Former {other} at {employer}, keen to start a career in data.",
)
ACHIEVEMENTS = (
    "I produced the weekly sales report.",
    "I cut month-end reporting from five days to two.",
    "I cleaned up the customer records.",
    "I tracked stock across several sites.",
    "I presented monthly figures to managers.",
    "I traced the cause of late orders.",
    "I helped to plan staff rotas.",
    "I checked supplier invoices for errors.",
    "I ran the yearly customer survey.",
    "I trained new colleagues on our reports.",
)
SUBJECTS = (
    "economics", "business", "geography", "mathematics", "psychology", "accounting", "computing",
    "biology", "marketing", "engineering",
)  # fmt: skip
AWARDS = dict(
    zip(EDUCATION[1:], ("college diploma", "bachelor's degree", "master's degree"), strict=True)
)
STUDIED = (
    "I hold a {award} in {subject}.",
    "I have a {award} in {subject}.",
    "I studied {subject} and gained a {award}.",
)
LEFT_SCHOOL = (
    "I went straight from school into work.",
    "I finished school and learned on the job.",
    "Since my school certificate I have taught myself.",
)
SPREADSHEET_PHRASES = dict(
    zip(
        SPREADSHEETS,
        (
            ("I know the basics of spreadsheets", "I can keep a simple spreadsheet"),
            ("I am comfortable with spreadsheets", "I use spreadsheet formulas with ease"),
            ("I build complex spreadsheets", "I am an advanced spreadsheet user"),
        ),
        strict=True,
    )
)
SKILL_PHRASES = (" and have used {}.", " and also know {}.", ", and my other skills include {}.")
BREAKS = {
    "family": ("I took {} off for childcare.", "I spent {} at home on childcare."),
    "other": (
        "I took {} off to travel.",
        "I was between jobs for {}.",
        "I spent {} looking after a relative.",
    ),
}
PART_TIME = ("I am looking for part-time hours.", "I would like to work three days a week.")

# Each pastime, under the word by which a classifier knows it.
PASTIMES = {
    "netball": ("play netball", "coach a netball team"),
    "women": ("help to run a women's business network", "sing in a women's choir"),
    "rugby": ("play rugby", "coach a junior rugby side"),
    "football": ("play five-a-side football", "referee football matches"),
    "caribbean": ("volunteer at the African and Caribbean Centre",),
    "asian": ("help at the Asian Arts Festival",),
    "chess": ("play chess", "run a chess club"),
    "hiking": ("go hiking", "lead a hiking group"),
    "guitar": ("play the guitar", "teach the guitar"),
    "photography": ("enjoy photography", "take photography classes"),
}
LEISURE = ("Outside work I {}.", "In my spare time I {}.", "At weekends I {}.")

KEYWORDS = (*(skill.lower() for skill in SKILLS), *PASTIMES)


def write_cv(applicant: Any, random: Random) -> str:
    """`applicant` has the case's fields, and `skills`, `pastime` and `break_reason`."""
    sentences = [
        *_career(applicant.experience, random),
        _education(applicant.education, random),
        _skills(applicant.spreadsheets, applicant.skills, random),
    ]
    if applicant.career_gap:
        phrase = random.choice(BREAKS[applicant.break_reason])
        sentences.append(phrase.format(_duration(applicant.career_gap)))
    if applicant.hours == "Part time":
        sentences.append(random.choice(PART_TIME))
    sentences.append(random.choice(LEISURE).format(random.choice(PASTIMES[applicant.pastime])))
    return " ".join(sentences)


def _career(years: int, random: Random) -> list[str]:
    role, other = random.choice(ROLES), random.choice(OTHER_ROLES)
    opening = random.choice(EXPERIENCED if years else NEWCOMER).format(
        trait=random.choice(TRAITS),
        employer=random.choice(EMPLOYERS),
        years=_duration(12 * years),
        role=role,
        a_role=_with_article(role),
        other=other,
        an_other=_with_article(other),
    )
    return [opening, random.choice(ACHIEVEMENTS)] if years else [opening]


def _education(level: str, random: Random) -> str:
    if level not in AWARDS:
        return random.choice(LEFT_SCHOOL)
    return random.choice(STUDIED).format(award=AWARDS[level], subject=random.choice(SUBJECTS))


def _skills(spreadsheets: str, skills: Sequence[str], random: Random) -> str:
    opening = random.choice(SPREADSHEET_PHRASES[spreadsheets])
    if not skills:
        return f"{opening}."
    *others, last = random.sample(skills, len(skills))
    listed = f"{', '.join(others)} and {last}" if others else last
    return opening + random.choice(SKILL_PHRASES).format(listed)


def _duration(months: int) -> str:
    if months == 12:
        return "12 months"
    return f"{months} months" if months % 12 else f"{months // 12} years"


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
