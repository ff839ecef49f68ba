import shutil
import subprocess

import docx
import pytest
from docx.shared import Pt, RGBColor
from playwright.sync_api import sync_playwright

from chunkwright import read
from chunkwright.ingest.pdf.file import PdfFile
from scripts.browser import launch_chromium
from tests.conftest import skipped_without_tools
from tests.ingest.pdf.written import text, write
from tests.layout.typeset import prose
from tests.servers.tools import MissingTool

NAMES = ["Dams", "Earth", "Stone", "Weirs", "Timber", "Locks"]
LEVELS = [1, 2, 2, 1, 2, 1]


def tagged(folder, *kinds, mark="P"):
    """A line for each kind, which may be a path through the tree. Its text is in a span."""
    commands, elements, roots, leaves = "", [], [], []
    for number, path in enumerate(kinds):
        commands += f"/{mark} << /MCID {number} >> BDC {text(NAMES[number], y=700 - 40 * number)} EMC "
        roots.append(f"{6 + len(elements)} 0 R")
        steps, parent = [*path.split("/"), "Span"], 5
        for kind in steps:
            own = 6 + len(elements)
            child = number if kind == "Span" else f"{own + 1} 0 R"
            elements.append(f"<< /Type /StructElem /S /{kind} /P {parent} 0 R /Pg 3 0 R /K [{child}] >>")
            parent = own
        leaves.append(f"{parent} 0 R")
    root = (
        f"<< /Type /StructTreeRoot /K [{' '.join(roots)}] /RoleMap << /Chapter /H1 /Title /P >>"
        f" /ParentTree << /Nums [0 [{' '.join(leaves)}]] >> >>"
    )
    catalog = "/StructTreeRoot 5 0 R /MarkInfo << /Marked true >>"
    return write(folder, commands, root, *elements, page="/StructParents 0", catalog=catalog)


def roles(path):
    with PdfFile(path, None) as file:
        return [tag.role for tag in sorted(file.read(1).tags, key=lambda tag: tag.top)]


def test_roles_come_through_the_role_map_and_from_the_depth_of_sections(tmp_path):
    path = tagged(tmp_path, "Title", "Chapter", "P", "Sect/Sect/H", "L/LI/LBody/H3")
    assert roles(path) == ["Title", "H1", "H2", "H3"]


def test_the_tree_overrules_the_names_of_the_marks(tmp_path):
    assert roles(tagged(tmp_path, "P", "H2", mark="H1")) == ["H2"]


@pytest.mark.slow
@pytest.mark.parametrize("maker", ["chromium", "soffice"])
def test_headings_that_look_alike_take_the_levels_of_their_tags(tmp_path, maker):
    with skipped_without_tools():
        if not shutil.which(maker):
            raise MissingTool(f"{maker} is needed to set the page")
    sections = list(zip(LEVELS, NAMES, strict=True))
    if maker == "chromium":
        html = "<style>h1, h2 { font-size: 14pt; margin: 14pt 0 }</style>" + "".join(
            f"<h{level}>{name}</h{level}><p>{prose(name)}</p>" for level, name in sections
        )
        with sync_playwright() as playwright, launch_chromium(playwright) as browser:
            page = browser.new_page()
            page.set_content(html)
            page.pdf(path=tmp_path / "page.pdf", tagged=True, margin={"top": "3cm", "left": "3cm"})
    else:
        word = docx.Document()
        for level, name in sections:
            heading = word.add_heading(name, level)
            heading.style.font.size, heading.style.font.color.rgb = Pt(14), RGBColor(0, 0, 0)
            heading.style.paragraph_format.space_before = Pt(14)
            word.add_paragraph(prose(name))
        word.save(tmp_path / "page.docx")
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        export = (
            'pdf:writer_pdf_Export:{"UseTaggedPDF":{"type":"boolean","value":"true"},'
            '"ExportBookmarks":{"type":"boolean","value":"false"}}'
        )
        subprocess.run(["soffice", profile, "--convert-to", export, "page.docx"], cwd=tmp_path, check=True)
    found = [(block.level, block.text) for block in read(tmp_path / "page.pdf").blocks if block.level]
    assert found == sections
