"""Reads a workbook from standard input, in a process of its own under a cap on memory.

A few kilobytes can describe billions of cells, in too many ways to check beforehand, and calamine
aborts its process when memory runs out. That must not be the web server's.
"""

import pickle
import sys
from io import BytesIO
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

LEAST_MEMORY = 400_000_000
# A workbook of short, much repeated values, which packs well, needs about a third of this.
MEMORY_PER_BYTE = 150


def main() -> None:
    content, only = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        held, hard = resource.getrlimit(resource.RLIMIT_DATA)
        most = LEAST_MEMORY + MEMORY_PER_BYTE * len(content)
        resource.setrlimit(resource.RLIMIT_DATA, (most if held < 0 else min(most, held), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    pickle.dump(_read(content, only), sys.stdout.buffer)


def _read(content: bytes, only: str) -> dict[str, Any] | str:
    """Each sheet's rows, or None for one that was not asked for; or else what is wrong."""
    try:
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            if only in ("", name)
            else None
            for name in book.sheet_names
        }
    except (CalamineError, RuntimeError) as error:
        return str(error)


if __name__ == "__main__":
    main()
