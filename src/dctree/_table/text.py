"""Spots numbers that were read as text, and would else drop out of the distance in silence."""

import re
import unicodedata
from collections import Counter, defaultdict
from typing import Literal, NamedTuple

import numpy as np
from pandas.api.types import infer_dtype

from dctree._checks import warn
from dctree._table.kinds import Column

# A number in its *dress*: a sign of money or a short word before it, and a unit after it.
_CELL = re.compile(
    r"""[-+\u2212(]?
    (?P<before> [A-Z]{0,2}[^\w\s<>\#(+.,-]\s? | [A-Za-z]{2,3}\.?\s | [A-Z]{3}(?=\d) )? -? (?=\.?\d)
    (?P<whole> [1-9]\d{0,2}(,\d\d)*(?P<mark>[,.'\u2019\s])\d{3} ((?P=mark)\d{3})* | [1-9]\d* | 0 )?
    (?P<decimals> (?!(?P=mark)) [.,]\d+ )? ([eE][-+]?\d+)?
    (?P<after> \s?[^\w\s.,)+/-] | \s?°?[^\W\d_]{1,7}[23]? ([ /][^\W\d_]{1,3}[23]?)? )?
    [-)]?""",
    re.VERBOSE,
)
_CODE = re.compile(r"[A-Z]+|[^\W_]\S*\d\S*|\d\S*")  # such as X, V58.61 or 17.0.1
_DATE = r"\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"
_DATE_OR_LIST = re.compile(rf"({_DATE})([ T]\d.*)?|\[\s*-?\d[^]]*[,\s][^]]*\]")
_FEW = 24  # distinct values, which may as well be grades, sizes, versions or chromosomes
_DIALLED = 11  # characters, beyond which a number is no amount
_SAMPLE = 200


class _Reading(NamedTuple):
    """What a column of text is: plainly a measurement, perhaps one, or just text."""

    verdict: Literal["plain", "doubtful", "text"] = "text"
    example: str = ""  # a cell that kept it from being read as numbers
    is_varied: bool = False  # it has many different numbers


def check_unused(column: Column) -> None:
    """Refuse text that is plainly a measurement, and warn of text that may be one."""
    verdict, example, _ = _read(column)
    if verdict == "plain":
        way_out = "To leave it out, name the others with columns=[...]."
        raise ValueError(f"{_cure(column, example)} {way_out}")
    if verdict == "doubtful":
        warn(
            f"Left out the text column {column.name!r}, with cells such as {example!r}. If it is a "
            "measurement, convert it to numbers. If not, name the others with columns=[...]."
        )


def refuse_as_categories(column: Column) -> None:
    """Refuse a named column of text that holds numbers, dates or vectors."""
    way_out = "If its values are categories, convert it with .astype('category')."
    verdict, example, is_varied = _read(column)
    if verdict == "plain" or is_varied:
        raise ValueError(f"{_cure(column, example)} {way_out}")
    texts = list(map(str, column.dropna().unique()))
    if 2 * len(found := list(filter(_DATE_OR_LIST.fullmatch, texts))) > len(texts):
        example, parser = min(found)[:40], "pd.to_datetime, giving its format="
        if example[0] == "[":
            parser = ".str.strip('[]').str.replace(',', ' ').str.split().map(np.float64)"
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


def _read(column: Column) -> _Reading:
    """Most cells of a measurement are numbers in one dress, and the others are no codes."""
    cells = column.dropna()
    # A random sample spares most columns the count. It misses no majority, in any order of rows.
    sample = cells.iloc[np.random.default_rng(0).integers(len(cells), size=_SAMPLE)]
    if not any(_CELL.fullmatch(str(cell).strip()) for cell in sample):
        return _Reading()
    if infer_dtype(cells) == "string" and cells.str.lstrip("+").str.isdigit().all():  # such as ids
        is_padded = (cells.str.startswith("0") & (cells != "0")).any()
        return _Reading("text", cells.max(), not is_padded and cells.nunique() > _FEW)
    counts = Counter(filter(None, map(str.strip, map(str, cells.tolist()))))
    by_dress = defaultdict(list)
    for match in filter(None, map(_CELL.fullmatch, counts)):
        by_dress[(match["before"] or "").strip(), (match["after"] or "").strip()].append(match)
    share = {dress: sum(counts[it[0]] for it in found) for dress, found in by_dress.items()}
    before, after = dress = max(sorted(share), key=share.__getitem__)
    if 2 * share[dress] < counts.total():
        return _Reading()

    numbers = by_dress[dress]
    others = counts.keys() - {it[0] for found in by_dress.values() for it in found}
    has_codes = any(map(_CODE.fullmatch, others)) or len(by_dress) > _FEW
    is_varied = len(numbers) > _FEW or len(numbers) == counts.total() > 2
    has_decimals = any(it["decimals"] or it["mark"] == "," for it in numbers)
    # Whole numbers of one length are postcodes, telephone numbers and the like.
    length, *lengths = {len(it["whole"] or "") for it in numbers}
    is_fixed = length > 3 and not (lengths or has_decimals)
    is_sign = any(it == "%" or unicodedata.category(it) == "Sc" for it in before + after)
    is_currency = before.isupper() and len(before) == 3 and has_decimals
    is_unit = "°" in after or (not after.istitle() and all(" " in it[0] for it in numbers))
    is_amount = not before and (has_decimals or (is_unit if after else not is_fixed))

    example = min(others) if others else max((not it[0].isdigit(), it[0]) for it in numbers)[1]
    if not has_codes and (is_sign or (is_varied and (is_amount or is_currency))):
        return _Reading("plain", example)
    is_code = is_fixed and (has_codes or before or length > _DIALLED)
    in_doubt = not is_code and (is_varied or ((others or has_decimals) and not has_codes))
    return _Reading(
        "doubtful" if in_doubt else "text", example, len(numbers) > _FEW and not any(dress)
    )
