"""Data frames in Django's storage, as Parquet."""

from io import BytesIO

import numpy as np
import pandas as pd

from audit.files import load_bytes, save_bytes


def save_frame(name: str, frame: pd.DataFrame) -> None:
    save_bytes(name, frame.to_parquet(index=False))


def load_frame(name: str) -> pd.DataFrame:
    frame = pd.read_parquet(BytesIO(load_bytes(name)))
    for column, values in frame.items():
        if values.dtype == object:
            # Parquet gives None for a blank, which scikit-learn would take for a category.
            frame[column] = values.where(values.notna(), np.nan)
    return frame
