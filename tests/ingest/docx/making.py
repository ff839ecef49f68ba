from zipfile import ZipFile

from chunkwright.ingest import read_document
from chunkwright.model.options import ReadOptions

SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:a="{SCHEMAS}/drawingml/2006/main" '
    f'xmlns:m="{SCHEMAS}/officeDocument/2006/math" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships" '
    'xmlns:v="urn:schemas-microsoft-com:vml" '
    f'xmlns:wp="{SCHEMAS}/drawingml/2006/wordprocessingDrawing" xmlns:pic="{SCHEMAS}/drawingml/2006/picture" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" '
    f'xmlns:mc="{SCHEMAS}/markup-compatibility/2006"'
)


def read(folder, body, name="a.docx", prologue="", head="", **parts):
    """Each of `parts` is XML, such as `styles=...`, a picture's bytes, or None for a missing part."""
    relations = "".join(f'<Relationship Id="{kind}" Type="x/{kind}" Target="{kind}.xml"/>' for kind in parts)
    with ZipFile(folder / name, "w") as archive:
        document = f"{prologue}<w:document {NAMESPACES}>{head}<w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", document)
        archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{relations}</Relationships>")
        for kind, xml in parts.items():
            if isinstance(xml, bytes):
                archive.writestr(f"word/{kind}.xml", xml)
            elif xml is not None:
                archive.writestr(f"word/{kind}.xml", f"<w:{kind} {NAMESPACES}>{xml}</w:{kind}>")
    return read_document(folder / name, ReadOptions())


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def p(content, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def cell(content, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{content if content.startswith('<') else p(content)}</w:tc>"


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"


def texts(document):
    return [block.text for block in document.blocks]


def asides(document):
    return [(aside.reason, aside.text) for aside in document.set_aside]
