"""EMF and WMF pictures, which have no pixels until LibreOffice draws them."""

import struct
from base64 import b64encode

from chunkwright.ingest.office.vectors import drawn_size
from chunkwright.model.errors import ReadError

DRAWINGS = (".emf", ".wmf")
_ENLARGED, _LONGEST = 2.5, 2400  # in points. It is drawn at 96 dpi, which is too coarse for small print.
_NAMES = {
    "office": "office",
    "style": "style",
    "draw": "drawing",
    "svg": "svg-compatible",
    "fo": "xsl-fo-compatible",
}
# Opened by itself, it would lie somewhere on a sheet of paper.
_PAGE = """<?xml version="1.0"?>
<office:document {names} office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.graphics">
<office:styles/><office:automatic-styles><style:page-layout style:name="L"><style:page-layout-properties
fo:page-width="{0}pt" fo:page-height="{1}pt"/></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="M" style:page-layout-name="L"/></office:master-styles>
<office:body><office:drawing><draw:page draw:master-page-name="M">
<draw:frame svg:width="{0}pt" svg:height="{1}pt"><draw:image><office:binary-data>{data}</office:binary-data>
</draw:image></draw:frame></draw:page></office:drawing></office:body></office:document>"""


def drawn(content: bytes) -> bytes:
    """As a PNG file."""
    from chunkwright.ingest.legacy.libreoffice import convert

    try:
        scale = min(_ENLARGED, _LONGEST / max(size := drawn_size(content)))
    except (struct.error, ValueError, ZeroDivisionError) as error:
        raise ReadError("corrupt: the drawing is damaged, or states no size") from error
    names = " ".join(f'xmlns:{a}="urn:oasis:names:tc:opendocument:xmlns:{b}:1.0"' for a, b in _NAMES.items())
    page = _PAGE.format(
        *(round(side * scale) + 1 for side in size), names=names, data=b64encode(content).decode()
    )
    return convert(page.encode(), "drawing", "fodg", "png")
