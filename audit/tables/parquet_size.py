"""What a Parquet file would take in memory. A text that repeats is stored once, however long."""

from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from audit.tables import limits

MOST_ROWS_AT_ONCE, MOST_BYTES_AT_ONCE = 10_000, 100_000_000


def check_unpacked(content: bytes, file: pq.ParquetFile) -> None:
    shape = file.metadata
    groups = [n for n in range(shape.num_row_groups) if shape.row_group(n).num_rows]
    _check(sum(shape.row_group(n).total_byte_size for n in groups))
    for so_far in accumulate(size for n in groups for size in _text_bytes(content, file, n)):
        _check(so_far)


def _check(size: int) -> None:
    limits.check_size("The unpacked file", size, limits.MOST_UNPACKED_BYTES)


def _text_bytes(content: bytes, file: pq.ParquetFile, group: int) -> Iterator[int]:
    # A damaged column's metadata raises an error when it is read, but aborts when it is asked for.
    next(file.iter_batches(1, [group]), None)
    shape = file.metadata
    for place in range(shape.num_columns):
        stored, column = shape.row_group(group).column(place), file.schema.column(place)
        if stored.physical_type == "FIXED_LEN_BYTE_ARRAY":
            yield stored.num_values * column.length
        elif "DELTA_BYTE_ARRAY" in stored.encodings:
            # Each text may reuse the one before, but none is longer than all that is stored.
            safe = MOST_BYTES_AT_ONCE // max(stored.total_uncompressed_size, 1)
            rows = min(max(safe, 1), MOST_ROWS_AT_ONCE)
            yield from (batch.nbytes for batch in file.iter_batches(rows, [group], [column.path]))
        elif stored.physical_type == "BYTE_ARRAY" and stored.has_dictionary_page:
            coded = pq.ParquetFile(BytesIO(content), metadata=shape, read_dictionary=[place])
            for values in coded.read_row_group(group, [column.path]).columns:
                yield _spelled_out(values)


def _spelled_out(values: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(values.type):
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in values.chunks)
    return sum(pc.sum(own).as_py() or 0 for own in lengths)
