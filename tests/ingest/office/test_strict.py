import random
import re
from zipfile import ZipFile

import pytest

from benchmarks.small_files import write_small
from chunkwright.ingest import read_document
from chunkwright.ingest.office.package import ArchivePart
from chunkwright.model.options import ReadOptions

USUAL = re.compile(rb"http://schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/")


@pytest.mark.parametrize(("suffix", "template"), [("docx", "dotx"), ("xlsx", "xltx"), ("pptx", "potx")])
def test_a_strict_template_is_read_as_the_usual_file_is(tmp_path, suffix, template):
    usual, strict = write_small(tmp_path / f"a.{suffix}", random.Random(0)), tmp_path / f"a.{template}"
    with ZipFile(usual) as old, ZipFile(strict, "w") as new:
        for name in old.namelist():
            new.writestr(name, USUAL.sub(rb"http://purl.oclc.org/ooxml/\1/", old.read(name)))
        assert b"purl.oclc.org" in new.read("_rels/.rels")
    assert read_document(strict, ReadOptions()) == read_document(usual, ReadOptions())


def test_percentages_are_thousandths_as_usual(tmp_path):
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.xml", '<a xmlns="http://purl.oclc.org/ooxml/drawingml/main" fontScale="92.5%"/>')
        assert ArchivePart(archive, "a.xml").root.get("fontScale") == "92500"
