"""From a file as people really save it to a stored case.

`tables` reads the cells as text, `preparation` gives them meaning, and `cases` stores the result.
"""

from typing import TYPE_CHECKING

from explainers.lazy import lazy_names

if TYPE_CHECKING:
    from audit.intake.cases import store_case
    from audit.intake.tables import Table, read_table
    from audit.intake.uploads import discard_upload, preview, save_upload
else:
    __getattr__ = lazy_names(
        __name__,
        {
            "cases": ["store_case"],
            "tables": ["Table", "read_table"],
            "uploads": ["discard_upload", "preview", "save_upload"],
        },
    )

__all__ = ["Table", "discard_upload", "preview", "read_table", "save_upload", "store_case"]
