"""From a raw table to named clusters, on three real tables, in a wide window and a narrow one."""

import pytest
from playwright.sync_api import expect

from browser.notebook import WINDOW
from inputs import shared_table

# Each region's west, east, south and north, and a place in it.
REGIONS = {
    "Andes": (-88, -55, -48, 2, (-23, -70)),
    "Central America": (-115, -55, 6, 27, (14, -92)),
    "Aleutians": (-179.9, -135, 46, 68, (52, -170)),
    "Japan": (128, 168, 27, 60, (38, 142)),
    "Sunda": (88, 116, -15, 16, (-1, 99)),
    "Philippines": (118, 132, 0, 22, (8, 127)),
    "Melanesia": (140, 174, -26, 0, (-15, 167)),
    "Tonga": (-179.9, -165, -40, -10, (-21, -175)),
}
# Words stand in for a language model, which would take longer than all the rest.
TOPICS = """
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
asked = shared_table("banking77")
asked = asked[asked.category.isin(asked.category.unique()[::6])]
counts = TfidfVectorizer(stop_words="english").fit_transform(asked.text)
vectors = normalize(TruncatedSVD(40, random_state=0).fit_transform(counts))
df = asked[["text"]].assign(embedding=list(vectors))
"""
COUNT_GESTURES = """widget => {
    window.gestures = 0;
    const count = event => {
        const isTyping = event.type == "keydown" && event.target.matches("input");
        if (isTyping ? event.key == "Enter" : event.key != "Shift") gestures++;
    };
    for (const type of ["pointerdown", "keydown"]) widget.addEventListener(type, count, true);
}"""
OUTSIDE = """widget => {
    const frame = widget.getBoundingClientRect();
    return [...widget.querySelectorAll(".dc-sheet, .dc-tag, button, input, select")]
        .filter(it => it.checkVisibility())
        .map(it => [it.outerHTML, it.getBoundingClientRect()])
        .filter(([, box]) => box.left < frame.left || box.right > frame.right)
        .map(([html]) => html);
}"""


@pytest.fixture(params=[1440, 500])
def bare(request, notebook):
    """Return a function that shows the tree of a table with no option given."""

    def show(table, preparation=""):
        shared_table(table)  # skips where it is absent
        reading = f"from inputs import shared_table\ndf = shared_table({table!r})\n{preparation}"
        return notebook.show(f"{reading}\nraw = df.dc.tree()\nw = raw.widget\nraw")

    notebook.page.set_viewport_size({"width": request.param, "height": 1800})
    yield show
    notebook.page.set_viewport_size(WINDOW["viewport"])


def replays(notebook, view):
    """Tell whether the copied code gives the same names from the bare tree of a new notebook."""
    code = f"names = w.clustering.names\nraw = df.dc.tree()\n{view.copy_code()}"
    return notebook.run(code, "raw.widget.clustering.names.equals(names)")


def lasso_degrees(view, west, east, south, north):
    """Find the pixels of a longitude and a latitude by the ticks, as the eye does."""
    read = """axis => [...axis.querySelectorAll(".tick")].map(tick => {
        const { e, f } = tick.transform.baseVal[0].matrix;
        return [Number(tick.textContent), e + f];
    })"""
    box, shares = view.find("canvas").bounding_box(), []
    for at, (side, ends) in enumerate([("width", (west, east)), ("height", (south, north))]):
        (a, first), *_, (b, last) = view.find(".dc-ticks").nth(at).evaluate(read)
        shares.append([(first + (it - a) / (b - a) * (last - first)) / box[side] for it in ends])
    (left, right), (bottom, top) = shares
    left -= 0.01 * (west < -179)
    view.lasso([(left, top), (right, top), (right, bottom), (left, bottom)])


def test_eight_named_regions_of_the_earthquakes(notebook, bare):
    view = bare("earthquakes")
    view.element.evaluate(COUNT_GESTURES)
    view.button("Measure on the globe").click()
    expect(view.find(".dc-facts")).to_contain_text("haversine")
    view.pixels()  # waits for a frame, in which the new tree is laid out
    for name, (*edges, _) in REGIONS.items():
        lasso_degrees(view, *edges)
        expect(view.find(".dc-rename")).to_be_focused()
        view.page.keyboard.type(f"{name}\n")
        view.settle()
    view.pick("Keep the named clusters")
    view.settle()
    assert view.page.evaluate("gestures") == 19

    assert sorted(view.names()) == sorted(REGIONS)
    places = [place for *_, place in REGIONS.values()]
    assert notebook.read(f"w.clustering.predict({places}, details=True).name.tolist()") == [
        *REGIONS
    ]
    tags = view.find(".dc-tree .dc-tag").all_text_contents()
    assert len(tags) >= 5
    assert set(tags) <= set(REGIONS)
    assert view.element.evaluate(OUTSIDE) == []
    assert replays(notebook, view)


def test_segments_of_the_customers(notebook, bare):
    view = bare("marketing_campaign")
    view.find(".dc-facts-button").click()
    row, control = view.find(".dc-columns tr").filter, view.element.get_by_label
    expect(row(has_text="Income")).to_contain_text("100%")
    assert view.element.evaluate(OUTSIDE) == []
    control("Use all that are listed").check()
    control("Use all that are listed").uncheck()
    control("Find columns").fill("Mnt")
    control("Use all that are listed").check()
    control("Find columns").fill("")
    for name in "Income", "Kidhome":
        row(has_text=name).get_by_role("checkbox").check()
    control("Scale all columns").select_option("log")
    control("Scale of Kidhome").select_option("standard")
    expect(row(has_text="Income")).to_contain_text("13%")
    control("min_points").fill("15")
    view.button("Rebuild").click()
    expect(view.find(".dc-facts")).to_contain_text("8 columns")
    assert notebook.read("w.tree.min_points, w.tree.scale['MntWines']") == (15, "log")

    view.page.keyboard.press("l")
    first = control("Name of cluster 0")
    suggested = notebook.read("w.clustering.suggest_names()")
    expect(first).to_have_attribute("placeholder", suggested[0])
    first.click()
    view.page.keyboard.type("Regulars\n\n")
    view.settle()
    names = "w.clustering.summary()['name'].tolist()"
    assert notebook.read(names)[:2] == ["Regulars", suggested[1]]
    assert view.element.evaluate(OUTSIDE) == []

    first.click()
    view.pick("Look closer", "More for this cluster")
    expect(view.find(".dc-facts")).to_contain_text("rows of “Regulars”")
    assert replays(notebook, view)
    view.button("← All rows").click()
    expect(view.chip(0)).to_contain_text("Regulars")


def test_topics_of_the_messages(notebook, bare):
    view = bare("banking77", TOPICS)
    typical = notebook.read("w.clustering.examples(0).text.iloc[0].strip()")
    expect(view.find(".dc-examples")).to_contain_text(typical)
    word = notebook.read("w.clustering.suggest_names()[0]").split(", ")[0]
    expect(view.find(".dc-words span").first).to_have_text(word)

    labels = notebook.read("w.labels.tolist()")
    view.button("Map").click()
    expect(view.find(".dc-footnote")).to_contain_text("A t-SNE map")
    assert notebook.read("w.labels.tolist()") == labels

    view.pick("List the clusters")
    view.button("Name as suggested").click()
    expect(view.find(".dc-scatter .dc-tag").last).to_contain_text(word)
    view.element.get_by_label("Search the clusters").fill("card")
    cards = notebook.read("[it for it in w.clustering.summary()['name'] if 'card' in it]")
    expect(view.find(".dc-list tbody tr")).to_have_count(len(cards))
    notebook.run("before = w.clustering")
    view.element.get_by_label("Choose all that are listed").check()
    view.button("Group").click()
    view.settle()
    assert notebook.read(f"w.labels.equals(before.group({cards}).labels)")
    assert view.element.evaluate(OUTSIDE) == []
    assert replays(notebook, view)
