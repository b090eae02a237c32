import numpy as np
import pandas as pd


def from_counts(counts, *columns):
    """{group: (selected, n)} as a frame and decisions. A group has a value a column."""
    columns = columns or ("group",)
    rows, selected = [], []
    for group, (hits, n) in counts.items():
        rows += [group if isinstance(group, tuple) else (group,)] * n
        selected += [True] * hits + [False] * (n - hits)
    return pd.DataFrame(rows, columns=list(columns)), np.array(selected)


def keyed(rows, stratum=None):
    """One stratum's rows, or the pooled ones, by their groups' values joined with spaces."""
    return {" ".join(r["group"].values()): r for r in rows if r.get("stratum") == stratum}
