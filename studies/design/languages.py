"""The languages in which the fixed text of participants' pages exists."""

from pathlib import Path

from django.conf import settings
from django.utils.translation import to_language


def languages() -> list[str]:
    found = {
        to_language(catalogue.parents[1].name)
        for folder in settings.LOCALE_PATHS
        for catalogue in Path(folder).glob("*/LC_MESSAGES/django.mo")
    }
    return ["en", *sorted(found - {"en"})]
