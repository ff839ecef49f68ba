"""Whether a page's text layer stands for what the page shows."""

import re

from chunkwright.layout.content import PageContent
from chunkwright.layout.geometry import area

_NO_CHARACTER = re.compile("[\ufffd\ue000-\uf8ff]")
GARBLED_SHARE = 0.3
SCAN_COVER = 0.5
FEWEST_OUTLINES = 30


def why_unusable(page: PageContent) -> str | None:
    text = "".join([word.text for word in page.words])
    if len(_NO_CHARACTER.findall(text)) > GARBLED_SHARE * len(text):
        return "its fonts do not say which characters they draw"
    if text:
        return None
    if page.images:
        covered = sum(map(area, page.images)) > SCAN_COVER * page.width * page.height
        return "a scan with no text layer" if covered else "pictures with no text layer"
    return "drawn shapes with no text layer" if len(page.curves) >= FEWEST_OUTLINES else None
