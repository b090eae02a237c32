from pathlib import Path

from django import template
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

STATIC = Path(__file__).parents[1] / "static"


@register.simple_tag
def inline_css(*names: str) -> SafeString:
    """Evenhand's own stylesheets, inside the page."""
    sheets = "".join((STATIC / name).read_text(encoding="utf-8") for name in names)
    return mark_safe(f"<style>{sheets}</style>")
