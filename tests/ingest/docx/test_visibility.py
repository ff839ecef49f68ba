import pytest

from tests.ingest.docx.making import asides, cell, p, read, run, table, texts

WHITE = '<w:color w:val="FFFFFF"/>'
BLACK = '<w:color w:val="000000"/>'
MARKER = '<w:highlight w:val="black"/>'
THEME = (
    '<a:themeElements><a:clrScheme><a:dk1><a:sysClr val="windowText" lastClr="000000"/></a:dk1>'
    '<a:accent1><a:srgbClr val="203864"/></a:accent1></a:clrScheme></a:themeElements>'
)


def shade(fill, more=""):
    return f'<w:shd w:val="clear" w:color="auto" w:fill="{fill}" {more}/>'


STYLES = (
    f'<w:style w:styleId="Redacted"><w:rPr>{BLACK}{shade("000000")}</w:rPr></w:style>'
    f'<w:style w:styleId="Band"><w:pPr>{shade("203864")}</w:pPr><w:rPr>{WHITE}</w:rPr></w:style>'
    f'<w:style w:styleId="Blue"><w:tblStylePr><w:tcPr>{shade("203864")}</w:tcPr></w:tblStylePr></w:style>'
    '<w:style w:styleId="Grid"/>'
)


def word(properties):
    return run("heron", properties)


def in_table(content, properties="", style="Grid"):
    return table(cell(content, properties)).replace(
        "<w:tbl>", f'<w:tbl><w:tblPr><w:tblStyle w:val="{style}"/></w:tblPr>'
    )


def in_box(content, fill):
    shape = f"<a:wsp><a:spPr>{fill}</a:spPr><w:txbxContent>{content}</w:txbxContent></a:wsp>"
    return p(f"<w:r><w:drawing>{shape}</w:drawing></w:r>")


UNSEEN = {
    "highlight": p(word(MARKER)),
    "highlight on dark grey": p(word(MARKER + '<w:color w:val="333333"/>')),
    "run shading": p(word(shade("000000"))),
    "solid pattern": p(word('<w:shd w:val="solid" w:color="auto" w:fill="FFFFFF"/>')),
    "theme shading": p(word(shade("auto", 'w:themeFill="text1"'))),
    "theme ink": p(word('<w:color w:val="auto" w:themeColor="accent1"/>'), shade("203864")),
    "style": p(word('<w:rStyle w:val="Redacted"/>')),
    "paragraph": p(word(BLACK), shade("000000")),
    "cell": in_table(p(word(BLACK)), shade("000000")),
    "white": p(word(WHITE)),
    "white in a plain table": in_table(p(word(WHITE))),
    "equation": p(f"<m:oMath><m:r><w:rPr>{MARKER}</w:rPr><m:t>heron</m:t></m:r></m:oMath>"),
    "red on red": p(word('<w:color w:val="FF0000"/><w:highlight w:val="red"/>')),
    "text box": in_box(p(word(BLACK)), '<a:solidFill><a:schemeClr val="tx1"/></a:solidFill>'),
}
SEEN = {
    "yellow highlight": p(word('<w:highlight w:val="yellow"/>')),
    "white on a highlight": p(word(WHITE + MARKER)),
    "band": p("heron", '<w:pStyle w:val="Band"/>'),
    "automatic in a dark paragraph": p(word(shade("000000")), shade("000000")),
    "automatic in a dark cell": in_table(p(word('<w:color w:val="auto"/>')), shade("000000")),
    "white in a dark cell": in_table(p(word(WHITE)), shade("203864")),
    "table style": in_table(p(word(WHITE)), style="Blue"),
    "darkened white": p(word('<w:color w:val="808080" w:themeColor="background1" w:themeShade="80"/>')),
    "outlined": p(word(WHITE + "<w:outline/>")),
    "clear text box": in_box(p(word(WHITE)), "<a:noFill/>"),
}


@pytest.mark.parametrize("kind", UNSEEN)
def test_text_in_the_colour_of_what_is_behind_it_is_hidden(tmp_path, kind):
    document = read(tmp_path, p("Plain.") + UNSEEN[kind], styles=STYLES, theme=THEME)
    assert (texts(document), asides(document)) == (["Plain."], [("hidden", "heron")])


@pytest.mark.parametrize("kind", SEEN)
def test_text_that_shows_or_may_show_stays(tmp_path, kind):
    document = read(tmp_path, p("Plain.") + SEEN[kind], styles=STYLES, theme=THEME)
    assert (texts(document), asides(document)) == (["Plain.", "heron"], [])


def test_words_beside_white_text_stay_apart(tmp_path):
    body = p(run("one") + run(" ", WHITE) + run("two") + run(" heron ", WHITE) + run("three"))
    assert texts(read(tmp_path, body)) == ["one two three"]


def test_a_clause_that_is_blacked_out_keeps_its_number(tmp_path):
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/><w:lvlText w:val="%1."/>'
        '</w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(p(own, '<w:numPr><w:numId w:val="1"/></w:numPr>') for own in (word(MARKER), "Pay."))
    assert texts(read(tmp_path, body, numbering=numbering)) == ["2. Pay."]


def test_hidden_text_in_a_header_is_not_furniture(tmp_path):
    document = read(tmp_path, p("Plain."), header=p(run("Memo") + word(MARKER) + run("s", "<w:vanish/>")))
    assert asides(document) == [("header", "Memo"), ("hidden", "herons")]


@pytest.mark.parametrize(("color", "shown"), [("000000", ["heron"]), ("FEFEFE", [])])
def test_white_text_shows_on_a_page_of_another_colour(tmp_path, color, shown):
    document = read(tmp_path, p("Plain.") + p(word(WHITE)), head=f'<w:background w:color="{color}"/>')
    assert texts(document) == ["Plain.", *shown]


@pytest.mark.parametrize(("look", "gone"), [("0420", ["2"]), ("0620", ["1", "2", "3"]), ("0400", ["1", "3"])])
def test_white_text_shows_only_where_its_tables_style_paints(tmp_path, look, gone):
    parts = "".join(
        f'<w:tblStylePr w:type="{name}"><w:tcPr>{shade("203864")}</w:tcPr></w:tblStylePr>'
        for name in ("firstRow", "band1Horz")
    )
    settings = f'<w:tbl><w:tblPr><w:tblStyle w:val="Banded"/><w:tblLook w:val="{look}"/></w:tblPr>'
    body = table(*(cell(p(run(n, WHITE))) for n in "0123")).replace("<w:tbl>", settings)
    document = read(tmp_path, body, styles=f'<w:style w:styleId="Banded">{parts}</w:style>')
    assert asides(document) == [("hidden", text) for text in gone]
