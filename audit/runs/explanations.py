"""A run's explanations: files of JSON lines, each with the offsets at which its lines start.

A long line is stored compressed: advice that edits a CV holds all of the new text.
"""

import json
import math
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from django.core.files.storage import default_storage
from pydantic_core import from_json

from audit.models import Run
from audit.storage.files import json_line, load_bytes, save_bytes
from explainers.records import Record

LONGEST_PLAIN_LINE = 5000


def save_chunk(run: Run, chunk: int, records: list[Record]) -> None:
    lines = [json_line(record) for record in records]
    lines = [zlib.compress(line) if len(line) > LONGEST_PLAIN_LINE else line for line in lines]
    save_bytes(chunk_path(run, chunk), b"".join(lines))
    save_bytes(
        chunk_path(run, chunk, "offsets"), json.dumps([0, *accumulate(map(len, lines))]).encode()
    )


def iter_records(run: Run, positions: Iterable[int]) -> Iterator[Record]:
    """In the order asked for. Only those lines are read, and each is parsed when it is wanted."""
    places = [divmod(_checked(run, position), run.chunk_size) for position in positions]
    wanted: dict[int, set[int]] = {}
    for chunk, line in places:
        wanted.setdefault(chunk, set()).add(line)
    found = {}
    for chunk, lines in wanted.items():
        offsets = _offsets(run, chunk)
        with default_storage.open(chunk_path(run, chunk)) as file:
            for line in sorted(lines):
                file.seek(offsets[line])
                found[chunk, line] = file.read(offsets[line + 1] - offsets[line])
    return (from_json(_plain(found[place])) for place in places)


def chunk_paths(run: Run) -> list[str]:
    count = math.ceil(run.case.candidates / run.chunk_size) if run.classifier_id else 0
    return [chunk_path(run, chunk) for chunk in range(count)]


def as_jsonl(run: Run) -> Iterator[bytes]:
    """explanations.jsonl, a chunk at a time."""
    for chunk, path in enumerate(chunk_paths(run)):
        stored = load_bytes(path)
        yield b"".join(_plain(stored[start:end]) for start, end in pairwise(_offsets(run, chunk)))


def _offsets(run: Run, chunk: int) -> list[int]:
    return json.loads(load_bytes(chunk_path(run, chunk, "offsets")))


def _plain(line: bytes) -> bytes:
    return line if line.startswith(b"{") else zlib.decompress(line)


def _checked(run: Run, position: int) -> int:
    if not 0 <= position < run.case.candidates:
        raise IndexError(f"There is no candidate at position {position}.")
    return int(position)


def chunk_path(run: Run, chunk: int, ending: str = "jsonl") -> str:
    return f"{run.folder}/explanations/{chunk:06}.{ending}"
