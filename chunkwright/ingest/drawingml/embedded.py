"""Files within the file, of which only a preview picture is read."""

import re

from chunkwright.ingest.docx.xml import Element
from chunkwright.model.blocks import UnreadPage

# Formulas and pictures, whose preview is all of them, and the empty marker that think-cell leaves on slides.
_WHOLLY_SHOWN = re.compile(
    r"equation|math|dsmt|ksee|pbrush|paint|picture|photo|image|static|clipart|wordart|tclayout", re.IGNORECASE
)


def unread_objects(holder: Element, place: str) -> list[UnreadPage]:
    for found in holder.iter("{*}OLEObject", "{*}oleObj", "{*}oleObject"):
        is_link = found.get("Type") == "Link" or found.get("link") or found.find("{*}link") is not None
        if not is_link and not _WHOLLY_SHOWN.search(found.get("ProgID") or found.get("progId", "")):
            return [UnreadPage(0, f"{place} has an embedded file that is not read: save it by itself")]
    return []
