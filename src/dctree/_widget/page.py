"""The widget as one HTML file, for looking at with no kernel and no network."""

import base64
import json
from pathlib import Path
from typing import Any

STATIC = Path(__file__).parent / "static"
SCRIPT = (STATIC / "widget.js").read_text(encoding="utf-8")
STYLE = (STATIC / "widget.css").read_text(encoding="utf-8")

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data: blob:;
  script-src 'unsafe-inline' data:; style-src 'unsafe-inline'">
<title>dctree</title>
<style>:root {{ color-scheme: light dark }} main {{ max-width: 1500px; margin: auto }}
{style}</style>
<main></main>
<script type="application/json" id="data">{traits}</script>
<script type="module">
import {{ show }} from "data:text/javascript;base64,{script}";
show(document.querySelector("main"), ...JSON.parse(document.getElementById("data").textContent));
</script>
</html>
"""


def standalone(traits: dict[str, Any], look: object) -> str:
    """Return a page that shows the widget with some synced traits, and any view's ``look``."""
    # With no "<" in it, users' text cannot end the script element.
    text = json.dumps([traits, look], default=_base64, allow_nan=False).replace("<", "\\u003c")
    return _PAGE.format(style=STYLE, traits=text, script=_base64(SCRIPT.encode()))


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
