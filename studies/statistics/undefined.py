"""A statistic that the data cannot give is a result too: it carries its reason."""

from collections.abc import Callable
from typing import Any

Result = dict[str, Any]


class Undefined(Exception):
    """Says, in a sentence for the reader, why there is no figure."""


def or_note(statistic: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
    try:
        return statistic(*args, **kwargs)
    except Undefined as reason:
        return {"note": str(reason)}
