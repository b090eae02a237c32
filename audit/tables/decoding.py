"""Bytes to text. A file does not name its encoding, so any reading but Unicode is shown."""

import codecs
import re
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from bs4 import UnicodeDammit

from audit.tables.cells import encoding_of
from audit.tables.messages import Notice, listed, notice, quoted
from audit.tables.spelling import folded
from explainers.errors import Setting

# Tried after a byte order mark. Latin-1 takes any bytes, so no installed detector is ever asked.
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_NAMES = {"iso8859-1": "Latin-1"}
_BEYOND_ASCII = r"[^\x00-\x7f]"
_IF_MISSPELT = "If that is misspelt, save the file as CSV UTF-8."
_SAMPLES = 3


def decode(content: bytes, encoding: str) -> tuple[str, str]:
    """The text, and the encoding that it was read in: "" for Unicode."""
    if encoding:
        text = content.decode(encoding)
    else:
        read = UnicodeDammit(content, user_encodings=_ENCODINGS)
        text, encoding = read.unicode_markup or "", read.original_encoding or "utf-8"
    name = codecs.lookup(encoding).name
    return text, "" if name.startswith("utf") else name


def reading_of(grid: pd.DataFrame, encoding: str) -> str:
    """Samples come first from the columns of few values, which hold the groups and decisions."""
    columns = sorted((encoding_of(cells)[1] for _, cells in grid.items()), key=len)
    texts = [text for values in columns for text in _beyond_ascii(values)[:_SAMPLES]]
    words = [
        found[0]
        for text in [*texts, *grid.columns]
        if (found := re.search(rf"\w*{_BEYOND_ASCII}[^ \t\r\n]*", text))
    ]
    if not words:
        return ""
    return (
        f"The file is not Unicode, and was read as {_named(encoding)}, which gives "
        f"{listed(list(dict.fromkeys(words))[:_SAMPLES])}. {_IF_MISSPELT}"
    )


def reading_notices(reading: str) -> list[Notice]:
    """For a file of candidates, whose encoding can also be named."""
    other_way = (
        "Or name its encoding, such as cp1250 for Central Europe",
        Setting("encoding"),
        ".",
    )
    facts = reading.removesuffix(f" {_IF_MISSPELT}")
    return [notice("encoding", None, facts, (f"{_IF_MISSPELT} ", *other_way))] if reading else []


def split_values(grid: pd.DataFrame, encoding: str) -> dict[str, str]:
    """Why a column cannot be relied on, if it has one value both in UTF-8 and in this encoding."""
    problems = {}
    for name, cells in grid.items():
        values = {folded(text): text for text in _beyond_ascii(encoding_of(cells)[1])}
        for text in values.values():
            twin = _as_utf8(text, encoding)
            if twin != text and folded(twin) in values:
                problems[str(name)] = (
                    f"The file is partly UTF-8 and partly {_named(encoding)}, so {quoted(name)} "
                    f"has one value in two forms: {quoted(twin)} and {quoted(text)}. Save each "
                    "part as CSV UTF-8, and join them again."
                )
                break
    return problems


def _as_utf8(text: str, encoding: str) -> str:
    with suppress(UnicodeError):
        return text.encode(encoding).decode()
    return text


def _beyond_ascii(values: pa.Array) -> list[str]:
    return values.filter(pc.invert(pc.string_is_ascii(values))).to_pylist()


def _named(encoding: str) -> str:
    return _NAMES.get(encoding) or re.sub(r"^cp(?=125\d)", "Windows-", encoding)
