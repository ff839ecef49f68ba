"""Invented EPUB books."""

from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZipFile

_PAGE = (
    '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
    '<head><title/><link rel="stylesheet" href="look.css"/></head><body>{}</body></html>'
)
_PACKAGE = (
    '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
    "<dc:title>The Coast</dc:title><dc:creator>Ines Roy</dc:creator><dc:creator>林海</dc:creator></metadata>"
    '<manifest><item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>{}</manifest>'
    "<spine>{}</spine><guide>{}</guide></package>"
)


def write_epub(path, pages, *, spine=None, non_linear=(), guide="", labels=None, extra=None):
    """`pages` are bodies by their files' names, and one that is None is listed but missing."""
    items = (f'<item id="{name}" href="{quote(name)}" media-type="application/xhtml+xml"/>' for name in pages)
    order = (
        f'<itemref idref="{at}" linear="{"no" if at in non_linear else "yes"}"/>' for at in spine or pages
    )
    points = (
        f'<navPoint><navLabel><text>{label}</text></navLabel><content src="{name}"/></navPoint>'
        for name, label in (labels or {}).items()
    )
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
        "OPS/book.opf": _PACKAGE.format("".join(items), "".join(order), guide),
        "OPS/toc.ncx": f"<ncx>{''.join(points)}</ncx>",
        **{f"OPS/{name}": _PAGE.format(body) for name, body in pages.items() if body is not None},
    }
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in (members | (extra or {})).items():
            archive.writestr(name, content)
    return path
