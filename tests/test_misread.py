"""Which columns are used where none are named, and what is said of files that were misread."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from inputs import blobs, shared_table

pytestmark = pytest.mark.filterwarnings("error")

ROWS = np.arange(40)
PLAIN = pd.DataFrame(blobs([(0, 0), (10, 10)]), columns=["x", "y"])
LABELS = PLAIN.dc.cluster().tolist()


def written(form):
    return [form.format(row + 1) for row in ROWS]


def in_each_order(frame):
    return frame, frame[::-1], frame.sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("cells", "example"),
    [
        *((written(form), form.format(9)) for form in ["{},5", "{} 200", "{},23,456", "${}"]),
        *((written(form), form.format(9)) for form in ["{}%", "{}.5 kg", "{}.5-", "({}.5)"]),
        *((written(form), form.format(9)) for form in ["₹{}.50", "R$ {}.50", "USD {}.50"]),
        *((written(form), form.format(9)) for form in ["{} sq ft", "{} €", "{} °C", "{} km/h"]),
        *(
            (written(form), form.format(9))
            for form in ["{}.4 mg/dL", "{}.4 m2", "+{}.4%", "USD{}.4"]
        ),
        *(([*written("{}")[1:], cell], cell) for cell in ["?", "<1", "about 3", "#DIV/0!"]),
        ([*written("{}.5")[1:], "\N{MINUS SIGN}3"], "\N{MINUS SIGN}3"),
        (written("{}")[10:] + ["unknown"] * 10, "unknown"),
        (["$5", "$10"] * 20, "$5"),
        ([*ROWS[1:], "n/a"], "n/a"),
        ([*range(39), "5"], "9"),
    ],
)
def test_a_measurement_read_as_text_is_refused(cells, example):
    for frame in in_each_order(PLAIN.assign(price=pd.Series(cells))):
        for columns in None, ["x", "price"]:
            with pytest.raises(ValueError, match=f"'price' .* such as {re.escape(repr(example))}"):
                frame.dc.cluster(columns=columns)
    assert frame.dc.tree(columns=["x", "y"]).columns == ["x", "y"]


@pytest.mark.parametrize(
    "cells",
    [
        *map(written, ["{:05}", "+4917000{:02}", "id-{}", "2020-01-{:02}", "{} Main Street"]),
        *map(written, ["555.123.10{:02}", "+34 612 345 1{:02}", "192.168.100.1{:02}", "Store {}"]),
        *map(
            written,
            ["(555) 123-10{:02}", "10.0.0.{}", "1.{}.0", "v1.{}", "#{}", "ORD10{:02}", "{}/2020"],
        ),
        [*written("{:05}")[1:], ""],
        [*written("{:05}")[1:], "02134-1234"],
        [f"{row}{'ABCDEF'[row % 6]}" for row in ROWS],
        [f"{1000 + row} {'ABCDEFG'[row % 7]}{'XYZ'[row % 3]}" for row in ROWS],
        written("5363{:02}")[:30] + written("C5363{:02}")[30:],
        [*map(str, range(1, 23)), "X", "Y"],
        ["16.1", "16.2", "17.0", "17.0.1"],
        ["S", "M", "L", "36", "38", "40", "42"],
        ["1960s", "1970s", "1980s"],
        ["480p", "720p", "1080p"],
        ["<18", "18-65", ">65"],
        list("K12345"),
        [None],
        [np.nan],
    ],
)
def test_a_column_that_is_no_measurement_is_skipped_in_silence(cells):
    for frame in in_each_order(PLAIN.assign(code=(cells * 40)[:40])):
        assert frame.dc.tree().columns == ["x", "y"]


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2"] * 15 + ["unknown"] * 10,
        ["1,2", "1,3", "2", "3"] * 10,
        *map(written, ["USD {}", "iOS 1.{}", "EU {}.5", "{}A", "{}th", "{} Jan", "2.170.2{:02}"]),
        *([*written(form)[1:], odd] for form, odd in [("2{}.1", "V58.61"), ("{}", "ND")]),
        [*written("101{:02}")[1:], "unknown"],
    ],
)
def test_a_doubtful_column_is_named_in_a_warning(cells):
    with pytest.warns(UserWarning, match="Left out the text column 'odd'"):
        assert PLAIN.assign(odd=cells).dc.cluster().tolist() == LABELS


CSV = PLAIN.to_csv(index=False)


@pytest.mark.parametrize(
    ("text", "advice", "options"),
    [
        *(
            (
                frame.to_csv(index=False, sep=sep, decimal=","),
                f"sep={sep!r}",
                {"sep": sep, "decimal": ","},
            )
            for sep in ";\t| "
            for frame in (PLAIN, PLAIN.assign(site="a")[["site", "x", "y"]])
        ),
        (PLAIN.to_csv(index=False, sep="\t"), r"sep='\t'", {"sep": "\t"}),
        (
            PLAIN.to_csv(index=False, sep=";", decimal=",", header=["x, m", "y"]),
            "sep=';'",
            {"sep": ";", "decimal": ","},
        ),
        (PLAIN.to_csv(index=False, decimal=","), "decimal=", {"decimal": ","}),
        ("Report,\n" + CSV, "skiprows=", {"skiprows": 1}),
    ],
    ids=range(12),
)
def test_the_advice_on_a_misread_file_mends_it(text, advice, options):
    with pytest.raises(ValueError, match=re.escape(advice)):
        pd.read_csv(io.StringIO(text)).dc.cluster()
    assert pd.read_csv(io.StringIO(text), **options).dc.cluster().tolist() == LABELS


def test_a_separator_in_a_name_is_no_fault():
    frame = PLAIN.set_axis(["|x|", "y; m"], axis=1).assign(tags="a;b|c", pairs="1;2")
    assert frame.dc.cluster().tolist() == LABELS
    for label in ("Store {}", "2020-01-01 10:{:02}", "{} Main Street"):
        sales = pd.DataFrame({"unit sales": ROWS}, written(label))
        assert sales.dc.tree().columns == ["unit sales"]


def test_saved_row_numbers_and_a_comma_at_each_end_are_skipped():
    text = PLAIN.to_csv(lineterminator="\n").replace("\n", ",\n")
    assert pd.read_csv(io.StringIO(text)).dc.tree().columns == ["x", "y"]


def test_a_row_of_totals_is_refused_anywhere():
    summed = pd.concat([PLAIN.set_axis(written("r{}")), PLAIN.sum().to_frame("Total").T])
    for df in (*in_each_order(summed), summed.reset_index()):
        with pytest.raises(ValueError, match="'Total' is the sum") as caught:
            df.dc.cluster()
        mended = eval(str(caught.value).split(" with ")[1].rstrip("."), {"df": df, "np": np})
        assert mended.dc.cluster().value_counts().tolist() == [20, 20]


def test_a_row_called_all_is_no_total():
    df = pd.DataFrame({"who": [*"abcde", "all"], "on": [0, 1, 0, 0, 0, 1], "x": [3, 1, 4, 1, 5, 9]})
    assert [frame.dc.tree(2).n for frame in in_each_order(df)] == [6] * 3


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        *((name, ROWS * 977, True) for name in ["ID", "customer_id", "userId", "id_order"]),
        *((name, ROWS + 1, True) for name in ["index", "row", "order_no", "customerid"]),
        ("store_id", ROWS % 7, True),
        ("SK_ID_CURR", ROWS * 3, True),
        ("visits_per_id", ROWS % 7, False),
        ("id_count", ROWS % 7, False),
        ("id", ROWS / 7, False),
        ("has_id", ROWS % 2, False),
        ("paid", ROWS**2, False),
        ("price_index", ROWS * 13, False),
        ("year", ROWS + 1980, False),
    ],
)
def test_ids_go_by_name_and_values_together(name, values, is_id):
    frame = PLAIN.assign(**{name: values})
    tree = frame.dc.tree()
    assert (name not in tree.columns) == is_id == (f"{name!r} left out as an id" in repr(tree))
    assert frame.dc.tree(columns=[name]).columns == [name]


def test_the_header_says_that_the_customers_id_is_left_out():
    tree = shared_table("marketing_campaign").dropna().dc.tree()
    assert "ID" not in tree.columns
    assert "'ID' left out as an id" in tree.widget._about["facts"]


def test_a_frame_of_booleans_is_used():
    flags = np.random.default_rng(0).random((50, 4)) < 0.5
    found, expected = (pd.DataFrame(it).dc.tree(metric="jaccard") for it in (flags, flags * 1))
    np.testing.assert_array_equal(found.dc_distances(), expected.dc_distances())


def test_the_advice_on_a_frame_with_no_numbers_works():
    frame = pd.DataFrame({"id": ROWS, "kind": list("aaab") * 10})
    with pytest.raises(ValueError, match=r"id \(an id\).*name them with columns="):
        frame.dc.cluster()
    assert frame.dc.cluster(columns=["kind"]).tolist() == [0, 0, 0, 1] * 10
    assert frame.assign(on=ROWS > 9, tags=[["a"]] * 40).dc.tree().columns == ["on"]
