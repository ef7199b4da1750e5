"""What a page does to a widget, with no browser."""

import zlib

import numpy as np


def send(widget, *edits, page="page"):
    """Deliver edits as a page does, and return the errors that the page would show."""
    done = widget._receipts.get(page, {"number": 0})["number"]
    numbered = [edit | {"number": done + 1 + i} for i, edit in enumerate(edits)]
    widget._handle_custom_msg({"page": page, "edits": numbered}, [])
    return " ".join(error["text"] for error in widget._receipts[page]["errors"])


def ask(widget, kind, **question):
    return widget._look_up(kind, question)


def rename(node, name):
    return {"kind": "rename", "node": node, "name": name}


def unpack(packed):
    dtype = np.dtype(f"<{packed['dtype']}")
    planes = np.frombuffer(zlib.decompress(packed["data"]), np.uint8).reshape(dtype.itemsize, -1)
    return np.frombuffer(planes.T.tobytes(), dtype)


def colours(widget):
    """Return the colour of each cluster, by the id of its node."""
    return dict(zip(widget.selected, unpack(widget._selection["colour"]).tolist(), strict=False))


def state(widget):
    """Return what restored work must equal."""
    found = widget.clustering
    return found.names.tolist(), found.labels.tolist(), colours(widget), widget.min_cluster_size


def pasted(widget, **variables):
    """Run the widget's copied code, as in a notebook with these variables."""
    exec(ask(widget, "code")["restore"], variables)


def finish(widget, *edits):
    """Send any edits, and poll as a page does until every job has ended. Return any error."""
    error = send(widget, *edits) if edits else ""
    while widget._jobs["running"]:
        ask(widget, "progress")
    return error or widget._jobs["failure"][1]


def rebuild(widget, **changes):
    """Send the header's form, with some of its entries changed."""
    form = ask(widget, "distance")["form"] | changes
    return finish(widget, {"kind": "rebuild", "form": form})
