"""One page of a damaged PDF as a sound PDF of its own, from the objects that pdfminer could find."""

import re
from typing import Any

from pdfminer.pdfpage import LITERAL_PAGE, LITERAL_PAGES, PDFPage
from pdfminer.pdftypes import PDFObjRef, PDFStream
from pdfminer.psparser import PSLiteral

_CATALOG, _PAGES, _PAGE = 1, 2, 3  # their numbers in the new file


def rebuilt(page: PDFPage) -> bytes:
    objects = _Objects(page.pageid)
    # Layers and form fields decide what shows.
    settings = {key: page.doc.catalog.get(key) for key in ("OCProperties", "AcroForm")}
    own = {key: value for key, value in page.attrs.items() if key not in ("Type", "Parent")}
    bodies = [
        b"<</Type/Catalog/Pages %d 0 R%s>>" % (_PAGES, objects.entries(settings)),
        b"<</Type/Pages/Count 1/Kids[%d 0 R]>>" % _PAGE,
        b"<</Type/Page/Parent %d 0 R%s>>" % (_PAGES, objects.entries(own)),
    ]
    for reference in objects.referred:  # grows meanwhile
        bodies.append(objects.written(reference.resolve()))

    file, index = bytearray(b"%PDF-1.7\n"), [b"xref\n0 %d\n0000000000 65535 f \n" % (len(bodies) + 1)]
    for number, body in enumerate(bodies, 1):
        index.append(b"%010d 00000 n \n" % len(file))
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    trailer = b"trailer\n<</Size %d/Root %d 0 R>>\nstartxref\n%d\n%%%%EOF\n"
    return b"".join([file, *index, trailer % (len(bodies) + 1, _CATALOG, len(file))])


class _Objects:
    """Writes values in PDF's syntax, and numbers the objects that they refer to."""

    def __init__(self, page_id: object) -> None:
        self.referred: list[PDFObjRef] = []
        self._numbers = {page_id: _PAGE}

    def entries(self, values: dict[str, Any]) -> bytes:
        present = ((key, value) for key, value in values.items() if value is not None)
        return b"".join(b"%s %s" % (_name(key), self.written(value)) for key, value in present)

    def written(self, value: Any) -> bytes:
        match value:
            case PDFObjRef():
                if value.objid not in self._numbers:
                    self.referred.append(value)
                    self._numbers[value.objid] = _PAGE + len(self.referred)
                return b"%d 0 R" % self._numbers[value.objid]
            case PDFStream():
                return self._stream(value)
            # A link leads to another page, and from there to all the rest.
            case dict() if value.get("Type") not in (LITERAL_PAGE, LITERAL_PAGES):
                return b"<<%s>>" % self.entries(value)
            case list():
                return b"[%s]" % b" ".join(map(self.written, value))
            case PSLiteral():
                return _name(value.name)
            case bytes():
                return b"<%s>" % value.hex().encode()
            case int():
                return str(value).lower().encode()  # true and false too
            case float():
                return b"%.10f" % value
        return b"null"

    def _stream(self, stream: PDFStream) -> bytes:
        """Still packed, but no longer encrypted."""
        data = stream.rawdata or b""
        if stream.decipher and stream.objid is not None and stream.genno is not None:
            data = stream.decipher(stream.objid, stream.genno, data, stream.attrs)
        return b"<<%s>>\nstream\n%s\nendstream" % (self.entries(stream.attrs | {"Length": len(data)}), data)


def _name(name: str | bytes) -> bytes:
    spelling = name.encode() if isinstance(name, str) else name
    return b"/" + re.sub(rb"[^\w.+-]", lambda sign: b"#%02x" % ord(sign[0]), spelling)
