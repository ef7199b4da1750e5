"""Free text, and the words that tell sets of texts apart."""

import string

import numpy as np
import pandas as pd

from dctree._arrays import Floats, Indices
from dctree._table.kinds import Column, kind_of

MOST_TEXTS = 30_000  # that are read for one answer
_MARKS = (
    string.punctuation + "“”„«»…¿¡\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
)
_FEW_VALUES = 12  # are categories, however long they are, if they recur
_WORDS_A_TEXT = 2.5


def is_free_text(column: Column) -> bool:
    """Tell sentences and descriptions from categories, names and ids, by a sample of a column."""
    if kind_of(column) not in ("text", "category"):
        return False
    distinct = column.dropna().unique()
    if len(distinct) <= min(_FEW_VALUES, column.count() / 2):
        return False
    spaces = " ".join(map(str, distinct.tolist())).count(" ") + 1
    return bool(spaces >= _WORDS_A_TEXT * len(distinct))


def telling_words(texts: Column, group: Indices, weights: Floats, most: int) -> pd.DataFrame:
    """Return up to ``most`` words for each group, the most telling first.

    Beside ``group`` and ``word`` are the shares of the texts that have it, ``inside`` the group
    and ``outside``. A word tells as it is common inside, and many times rarer outside.
    """
    words = pd.Series([_words(it) for it in texts.astype(object).fillna("")]).explode().dropna()
    text = words.index.to_numpy(int)
    uses = pd.DataFrame({"group": group[text], "word": words.to_numpy(), "uses": weights[text]})
    uses = uses.groupby(["group", "word"], as_index=False).sum()
    total, every = weights.sum(), uses.groupby("word")["uses"].transform("sum")
    size = np.bincount(group, weights)[uses["group"].to_numpy(int)]
    uses["inside"] = uses["uses"] / size
    uses["outside"] = ((every - uses["uses"]) / (total - size)).fillna(1.0)
    # A word that is everywhere, such as "the", counts for little even if it is commoner here.
    uses["worth"] = (uses["inside"] - uses["outside"]) * np.log(
        weights[texts.notna().to_numpy()].sum() / every
    )
    ranked = uses[uses["worth"] > 0].sort_values("worth", ascending=False, kind="stable")
    return ranked.groupby("group").head(most)[["group", "word", "inside", "outside"]]


def _words(text: object) -> list[str]:
    words = {word.strip(_MARKS) for word in str(text).lower().split()}
    return [word for word in words if len(word) > 1 and not word[0].isdigit()]
