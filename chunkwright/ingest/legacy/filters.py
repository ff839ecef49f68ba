"""The filtered ranges of an OpenDocument workbook. LibreOffice carries over only those with buttons."""

import re
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from chunkwright.ingest.docx.package import UNPACKING_ERRORS
from chunkwright.ingest.sheets.worksheet import Area, streamed
from chunkwright.model.errors import ReadError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ADDRESS = re.compile(r"\$?(?:'((?:[^']|'')*)'|([^.]*))\.([$\w]+):.*\.([$\w]+)")


def buttonless_filters(path: Path) -> list[tuple[str, Area]]:
    """Each with the name of its sheet."""
    filters = []
    try:
        with ZipFile(path) as archive:
            # Rows are asked for so that they are dropped from memory.
            for found in streamed(archive, "content.xml", "table-row", "database-range"):
                address = _ADDRESS.fullmatch(found.get(_TABLE + "target-range-address", ""))
                has_buttons = found.get(_TABLE + "display-filter-buttons") == "true"
                if not address or has_buttons or found.find(_TABLE + "filter") is None:
                    continue
                if area := Area.of(f"{address[3]}:{address[4]}"):
                    filters.append((address[2] or (address[1] or "").replace("''", "'"), area))
    except (etree.XMLSyntaxError, KeyError, *UNPACKING_ERRORS) as error:
        raise ReadError("corrupt: the workbook's content is damaged") from error
    return filters
