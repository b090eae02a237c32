"""Number formats for every template. What is undefined shows as a dash, never as 0."""

from collections.abc import Sequence

from django import template

register = template.Library()

UNDEFINED = "–"
# Templates pass "" for a key that is missing.
Figure = float | str | None


@register.filter
def number(value: Figure, places: int = 2) -> str:
    if value is None or isinstance(value, str):
        return value or UNDEFINED
    return f"{value:z,.{places}f}".replace("-", "−")


@register.filter
def count(value: Figure) -> str:
    return number(value, 0)


@register.filter
def percent(value: Figure, places: int = 0) -> str:
    if value is None or isinstance(value, str):
        return value or UNDEFINED
    return f"{number(100 * value, places)}%"


@register.filter
def interval(bounds: Sequence[Figure] | None, places: int = 2) -> str:
    return " to ".join(number(bound, places) for bound in bounds) if bounds else UNDEFINED


@register.filter
def percent_interval(bounds: Sequence[Figure] | None, places: int = 0) -> str:
    return " to ".join(percent(bound, places) for bound in bounds) if bounds else UNDEFINED


@register.filter
def p_value(value: Figure) -> str:
    return "< 0.001" if isinstance(value, float) and value < 0.001 else number(value, 3)
