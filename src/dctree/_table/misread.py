"""Spots numbers that were read as text, and would else drop out of the distance in silence."""

import re
import unicodedata
from collections import Counter
from typing import Literal

import numpy as np
import pandas as pd

from dctree._arrays import Floats
from dctree._checks import warn
from dctree._table.kinds import Column

# A number in its *dress*: a sign of money or a short word before it, and a unit after it.
_DIGITS = r"[1-9]\d{0,2}(?:,\d\d)*(?P<mark>[,.'\u2019\s])\d{3}(?:(?P=mark)\d{3})*|[1-9]\d*|0"
_CELL = re.compile(
    r"[-\u2212(]?(?P<before>[A-Z]{0,2}[^\w\s<>#(+.,-]\s?|[A-Za-z]{2,3}\.?\s)?-?"
    rf"(?P<number>(?:{_DIGITS})(?P<decimals>(?!(?P=mark))[.,]\d+)?)(?:[eE][-+]?\d+)?"
    r"(?P<after>\s?[^\w\s.,)+-]|\s?°?[^\W\d_]{1,3}|(?:\s?[a-zµ/²³]+){1,2})?[-)]?"
)
_CODE = re.compile(r"[A-Z]{1,3}|[^\W_]\S*\d\S*|\d\S*")  # such as X, V58.61 or 17.0.1
_DIALLED = re.compile(r"\d+([. ]\d{3}){2,}")  # such as a telephone number or an IP address
_DATE_OR_LIST = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}([ T]\d.*)?|\[\s*-?\d[^]]*[,\s][^]]*\]")
_FEW = 12  # distinct values, which may as well be grades, sizes or versions
_SAMPLE = 200


def check_unused(column: Column) -> None:
    """Refuse text that is plainly a measurement, and warn of text that may be one."""
    verdict, example = _judge(column)
    cure = _cure(column, example)
    if verdict == "plain":
        raise ValueError(f"{cure} To leave it out, name the others with columns=[...].")
    if verdict == "doubtful":
        warn(
            f"Left out the text column {column.name!r}, with cells such as {example!r}. If it is a "
            "measurement, convert it to numbers. If not, name the others with columns=[...]."
        )


def refuse_as_categories(column: Column) -> None:
    """Refuse a named column of text that holds numbers, dates or vectors."""
    way_out = "If its values are categories, convert it with .astype('category')."
    verdict, example = _judge(column)
    if verdict == "plain":
        raise ValueError(f"{_cure(column, example)} {way_out}")
    texts = list(map(str, column.dropna().unique()))
    if all(map(_DATE_OR_LIST.fullmatch, texts)):
        example = min(texts)[:40]
        parser = ".map(json.loads)" if example[0] == "[" else "pd.to_datetime, giving its format="
        raise ValueError(
            f"Column {column.name!r} holds text such as {example!r}. Parse it with {parser}. "
            + way_out
        )


def _cure(column: Column, example: str) -> str:
    return (
        f"Column {column.name!r} holds numbers as text, such as {example!r}. Read the file with "
        "decimal= or thousands=, with na_values= for a word that marks a gap, or with skiprows= "
        "for a title or a line of units; or strip the text around the numbers and convert them "
        "with pd.to_numeric."
    )


def _judge(column: Column) -> tuple[Literal["plain", "doubtful", "text"], str]:
    """Tell whether a column of text is a measurement, and give a cell that kept it from being read.

    Most cells of a measurement are numbers in one dress, and the others mark gaps and are no codes.
    """
    cells = column.dropna()
    # A random sample spares most columns the count. It misses no majority, in any order of rows.
    sample = cells.iloc[np.random.default_rng(0).integers(len(cells), size=_SAMPLE)]
    if not any(_CELL.fullmatch(str(cell).strip()) for cell in sample):
        return "text", ""
    counts = Counter(map(str.strip, map(str, cells.tolist())))
    del counts[""]
    matches = {text: match for text in counts if (match := _CELL.fullmatch(text))}
    dresses: Counter[tuple[str, str]] = Counter()
    for text, match in matches.items():
        dresses[_dress(match)] += counts[text]
    dress, dressed = max(dresses.items(), key=lambda item: item[::-1])
    numbers = {text: match for text, match in matches.items() if _dress(match) in (dress, ("", ""))}
    others = counts.keys() - matches.keys()
    has_codes = any(map(_CODE.fullmatch, others)) or len(dresses) > _FEW
    if 2 * dressed < counts.total() or all(map(_DIALLED.fullmatch, numbers)):
        return "text", ""

    (before, after), is_varied = dress, len(numbers) > _FEW
    has_decimals = any(match["decimals"] for match in numbers.values())
    is_bare = all(map(str.isdigit, numbers))
    example = min(others) if others else max(numbers, key=lambda text: (not _is_float(text), text))
    has_sign = any(it == "%" or unicodedata.category(it) == "Sc" for it in before + after)
    has_commas = any((match["decimals"] or "").startswith(",") for match in numbers.values())
    if has_codes:
        return "doubtful" if is_varied and not is_bare else "text", example
    if is_bare and not others:  # ids or postcodes, unless some cells are real numbers
        return "text" if all(isinstance(cell, str) for cell in cells.unique()) else "plain", example
    if has_sign or has_commas or (is_varied and (has_decimals or not before)):
        return "plain", example
    return "doubtful" if is_varied or others or has_decimals else "text", example


def _dress(match: re.Match[str]) -> tuple[str, str]:
    return (match["before"] or "").strip(), (match["after"] or "").strip()


def _is_float(text: str) -> bool:
    return re.fullmatch(r"-?[0-9]*\.?[0-9]*", text) is not None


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
                    f"df.drop(df.index[{row}])."
                )
