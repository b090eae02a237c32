"""Reads a Stata or SPSS file from standard input, in a process of its own.

The reader is written in C, and a damaged file can crash it. That must not be the web server.
"""

import pickle
import sys
from io import BytesIO

import pyreadstat

LEAST_MEMORY = 2_000_000_000
MEMORY_PER_BYTE = 150


def main() -> None:
    content, is_stata = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        held, hard = resource.getrlimit(resource.RLIMIT_DATA)
        most = LEAST_MEMORY + MEMORY_PER_BYTE * len(content)
        resource.setrlimit(resource.RLIMIT_DATA, (most if held < 0 else min(most, held), hard))
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    columns, about = read(BytesIO(content), output_format="dict")
    if None in columns:
        sys.exit("A column has no name.")
    found = columns, about.variable_value_labels, about.column_names_to_labels
    pickle.dump(found, sys.stdout.buffer)


if __name__ == "__main__":
    main()
