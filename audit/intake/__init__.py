"""From a file as people really save it to a stored case.

`tables` reads the cells as text, `preparation` gives them meaning, and `cases` stores the result.
`uploads` keeps a file while the auditor confirms its columns.
"""

from typing import TYPE_CHECKING

from explainers.lazy import lazy_names

if TYPE_CHECKING:
    from audit.intake.cases import store_case
    from audit.intake.tables import Table, read_table
else:
    __getattr__ = lazy_names(__name__, {"cases": ["store_case"], "tables": ["Table", "read_table"]})

__all__ = ["Table", "read_table", "store_case"]
