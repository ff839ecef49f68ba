import pytest

from tests.ingest.docx.making import cell, p, read, run, table, texts
from tests.ingest.sheets.reading import chunks_of

FONT = '<w:rFonts w:ascii="Consolas"/>'
STYLE = '<w:style w:styleId="S"><w:name w:val="Source Code"/></w:style>'
LINES = ["# 1. Totals", "def total(rows):", "    first = rows[0]", "", "\treturn first * 2  # 加倍"]
CODE = "\n".join(LINES)


def typed(line):
    return run(line, FONT).replace("\t", "</w:t><w:tab/><w:t>")


LISTINGS = {
    "font": "".join(p(typed(line)) for line in LINES),
    "style": "".join(p(typed(line).replace(FONT, ""), '<w:pStyle w:val="S"/>') for line in LINES),
    "breaks": p("<w:r><w:br/></w:r>".join(map(typed, LINES))),
    "box": table(cell("".join(p(typed(line)) for line in LINES))),
}


@pytest.mark.parametrize("kind", LISTINGS)
def test_code_keeps_its_lines_and_indents_and_is_fenced(tmp_path, kind):
    document = read(tmp_path, p("Run this.") + "<w:p/>" + LISTINGS[kind] + p("Then stop."), styles=STYLE)
    assert document.to_markdown() == f"Run this.\n\n```\n{CODE}\n```\n\nThen stop.\n"
    assert CODE in chunks_of(document)[0].text


def test_a_typescript_and_a_name_within_a_sentence_are_no_code(tmp_path):
    document = read(tmp_path, p(typed("\tThe court met.")) + p(typed("\tIt then rose.")))
    assert texts(document) == ["The court met.", "It then rose."]
    assert read(tmp_path, p(run("Call ") + typed("total"))).to_markdown() == "Call total\n"
