from django import template

from audit.fairness.findings.voice import ratio
from frontend.templatetags.figures import UNDEFINED, Figure

register = template.Library()


@register.filter
def impact(value: Figure) -> str:
    """An impact ratio, never rounded up to the four-fifths mark."""
    return UNDEFINED if value is None or isinstance(value, str) else ratio(value)
