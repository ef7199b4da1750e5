"""Spots what ``read_csv`` makes of a file that is not a plain table with commas."""

import re

import numpy as np
import pandas as pd

from dctree._arrays import Floats


def refuse_other_separator(frame: pd.DataFrame) -> None:
    """Refuse lines of numbers that were split at their decimal commas, or not at all."""
    header = ",".join(map(str, frame.columns))
    for separator in ";\t| " if frame.shape[1] == 1 else ";\t|":
        if separator not in header or any(kind.kind == "f" for kind in frame.dtypes):
            continue
        rows = frame.itertuples(not isinstance(frame.index, pd.RangeIndex), None)
        lines = (",".join(map(str, np.hstack(row, dtype=object))).split(separator) for row in rows)
        least, width = 1 + (separator == " "), header.count(separator) + 1
        if all(len(it) == width and sum(map(_is_decimal, it)) >= least for it in lines):
            raise ValueError(
                f"The header and every line hold {separator!r}, so the file was read with another "
                f"separator. Read it with sep={separator!r}, and decimal=',' if it has decimal "
                "commas. If it was read right, name the columns with columns=[...]."
            )


def _is_decimal(text: str) -> bool:
    return re.fullmatch(r"-?\d+([.,]\d+)?", text) is not None


def refuse_totals(frame: pd.DataFrame, values: Floats) -> None:
    """Refuse a row that calls itself a total, and is the sum of the others in every used column."""
    has_text = any(kind.kind in "OU" for kind in (frame.index.dtype, *frame.dtypes))
    rows = np.arange(len(values) if has_text and len(values) > 2 else 0)
    with np.errstate(all="ignore"):
        for column in values.T:
            if len(rows):
                rows = rows[np.abs(2 * column[rows] / np.nansum(column) - 1) < 1e-4]
    for row in rows[:2].tolist():
        for cell in (*np.ravel(np.array(frame.index[row], object)), *frame.iloc[row]):
            if isinstance(cell, str) and re.fullmatch(
                r"(?i)\W*((grand )?totals?|sum|all)\W*", cell
            ):
                raise ValueError(
                    f"The row {cell!r} is the sum of the others. Drop it with "
                    f"df[np.arange(len(df)) != {row}]."
                )
