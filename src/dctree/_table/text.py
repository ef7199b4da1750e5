"""Spots numbers that were read as text, and would else drop out of the distance in silence."""

import re
import unicodedata
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from dctree._checks import warn
from dctree._table.kinds import Column

# A number in its *dress*: a sign of money or a short word before it, and a unit after it.
_CELL = re.compile(
    r"[-+\u2212(]?(?P<before>[A-Z]{0,2}[^\w\s<>#(+.,-]\s?|[A-Za-z]{2,3}\.?\s|[A-Z]{3}(?=\d))?-?(?=\.?\d)"
    r"(?P<number>(?:[1-9]\d{0,2}(?:,\d\d)*(?P<mark>[,.'\u2019\s])\d{3}(?:(?P=mark)\d{3})*|[1-9]\d*|0)?"
    r"(?P<decimals>(?!(?P=mark))[.,]\d+)?)(?:[eE][-+]?\d+)?"
    r"(?P<after>\s?[^\w\s.,)+/-]|\s?°?[^\W\d_]{1,7}[23]?(?:[ /][^\W\d_]{1,3}[23]?)?)?[-)]?"
)
_CODE = re.compile(r"[A-Z]+|[^\W_]\S*\d\S*|\d\S*")  # such as X, V58.61 or 17.0.1
_DATE = r"\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}"
_DATE_OR_LIST = re.compile(rf"({_DATE})([ T]\d.*)?|\[\s*-?\d[^]]*[,\s][^]]*\]")
_FEW = 24  # distinct values, which may as well be grades, sizes, versions or chromosomes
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
    counts = Counter(map(str.strip, map(str, cells.tolist())))
    del counts[""]
    matches = {text: match for text in counts if (match := _CELL.fullmatch(text))}
    dresses: Counter[tuple[str, str]] = Counter()
    for text, match in matches.items():
        dresses[_dress(match)] += counts[text]
    dress, dressed = max(dresses.items(), key=lambda item: item[::-1])
    if 2 * dressed < counts.total():
        return _Reading()
    numbers = [match for match in matches.values() if _dress(match) == dress]
    others = counts.keys() - matches.keys()
    example = min(others or [max((not _is_float(it[0]), it[0]) for it in numbers)[1]])
    is_varied = len(numbers) > _FEW or len(numbers) == counts.total() > 2
    if not others and all(it[0].lstrip("+").isdigit() for it in numbers):
        are_texts = all(
            isinstance(cell, str) for cell in cells.unique()
        )  # as ids and postcodes are
        return _Reading("text" if are_texts else "plain", example, len(numbers) > _FEW)
    has_codes = any(map(_CODE.fullmatch, others)) or len(dresses) > _FEW
    if not has_codes and _is_quantity(numbers, dress, is_varied):
        return _Reading("plain", example, is_varied)
    is_code = _are_fixed(numbers) and (has_codes or dress[0] or min(map(_groups, numbers)) > 3)
    has_gaps_or_decimals = others or any(it["decimals"] for it in numbers)
    in_doubt = not is_code and (is_varied or (has_gaps_or_decimals and not has_codes))
    return _Reading(
        "doubtful" if in_doubt else "text", example, len(numbers) > _FEW and not any(dress)
    )


def _is_quantity(numbers: list[re.Match[str]], dress: tuple[str, str], is_varied: bool) -> bool:
    """Tell numbers that are plainly amounts from versions, sizes, seats and telephone numbers."""
    before, after = dress
    if any(it == "%" or unicodedata.category(it) == "Sc" for it in before + after):
        return True
    if any(it["decimals"] for it in numbers):
        return is_varied and (not before or (before.isupper() and len(before) == 3))  # a currency
    if after:
        is_unit = "°" in after or (not after.istitle() and all(" " in it[0] for it in numbers))
        return is_varied and not before and is_unit
    return is_varied and not before and not _are_fixed(numbers)


def _are_fixed(numbers: list[re.Match[str]]) -> bool:
    """Tell whether all have one length and no fraction, as postcodes and IP addresses do."""
    lengths = {len(it["number"]) for it in numbers}
    is_dialled = min(map(_groups, numbers)) > 2 and all(it["mark"] != "," for it in numbers)
    is_bare = all(it["number"].isdigit() for it in numbers)
    return len(lengths) == 1 and min(lengths) > 3 and (is_dialled or is_bare)


def _groups(number: re.Match[str]) -> int:
    return len(re.findall(r"\d+", number["number"]))


def _dress(match: re.Match[str]) -> tuple[str, str]:
    return (match["before"] or "").strip(), (match["after"] or "").strip()


def _is_float(text: str) -> bool:
    return re.fullmatch(r"-?[0-9]*\.?[0-9]*", text) is not None
