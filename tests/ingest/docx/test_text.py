import pytest

from chunkwright.ingest.office import package
from chunkwright.model.errors import ReadError
from tests.ingest.docx.making import asides, p, read, run, texts


def test_tracked_changes_are_accepted(tmp_path):
    document = read(
        tmp_path,
        p(
            run("Due in ")
            + "<w:del><w:r><w:delText>60</w:delText></w:r></w:del>"
            + f"<w:ins>{run('30')}</w:ins>"
        )
        + p(f"<w:moveFrom>{run('Moved')}</w:moveFrom>")
        + p("One para", "<w:rPr><w:del/></w:rPr>")
        + p(run("graph. ") + f"<w:moveTo>{run('Moved')}</w:moveTo>"),
    )
    assert texts(document) == ["Due in 30", "One paragraph. Moved"]
    assert asides(document) == [("deleted", "60"), ("deleted", "Moved")]


def test_what_is_not_in_the_body_is_set_aside(tmp_path):
    document = read(
        tmp_path,
        p(run("Shown") + run("secret", "<w:vanish/>") + run(" too", '<w:vanish w:val="0"/>')),
        header=p("Draft"),
        footer=p("Page"),
        comments=f"<w:comment>{p('Why?')}</w:comment>",
    )
    assert texts(document) == ["Shown too"]
    assert asides(document) == [
        ("hidden", "secret"),
        ("header", "Draft"),
        ("footer", "Page"),
        ("comment", "Why?"),
    ]


def test_struck_and_raised_text_is_marked_across_runs(tmp_path):
    struck, raised = "<w:strike/>", '<w:vertAlign w:val="superscript"/>'
    document = read(tmp_path, p(run("vo", struck) + run("id ", struck) + run("10") + run("6", raised)))
    assert texts(document) == ["<del>void</del> 10<sup>6</sup>"]


def test_controls_links_and_fields_give_their_result(tmp_path):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{s}"/></w:r>' for s in ("begin", "separate", "end")
    )
    field = begin + "<w:r><w:instrText>IF </w:instrText></w:r>" + run("code") + separate + run("result") + end
    link = f"<w:hyperlink>{run(' link ')}</w:hyperlink>"
    tick = '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>'
    document = read(tmp_path, f"<w:sdt><w:sdtContent>{p(field + link + tick)}</w:sdtContent></w:sdt>")
    assert texts(document) == ["result link ☑"]


def test_a_text_box_is_read_once_and_a_picture_is_a_placeholder(tmp_path):
    box = f"<w:drawing><w:txbxContent>{p('Boxed')}</w:txbxContent></w:drawing>"
    choices = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    both = f"<mc:AlternateContent>{choices}</mc:AlternateContent>"
    picture = '<w:drawing><a:docPr descr="A seal"/><a:blip r:embed="image"/></w:drawing>'
    document = read(tmp_path, p(run("Body") + f"<w:r>{both}{picture}</w:r>"), image=None, styles=None)
    assert [(b.text, b.image) for b in document.blocks] == [
        ("Body", None),
        ("Boxed", None),
        ("A seal", "image/1"),
    ]


def test_a_footnote_follows_its_paragraph_unless_deleted(tmp_path):
    kept, deleted = (f'<w:r><w:footnoteReference w:id="{n}"/></w:r>' for n in (7, 8))
    document = read(
        tmp_path,
        p(run("Claim") + f"<w:del>{deleted}</w:del>" + kept) + p("Next"),
        footnotes=f'<w:footnote w:id="7">{p("Source")}</w:footnote>'
        f'<w:footnote w:id="8">{p("Old")}</w:footnote>',
    )
    assert texts(document) == ["Claim<sup>1</sup>", "<sup>1</sup> Source", "Next"]
    assert document.blocks[1].kind == "footnote"
    assert asides(document) == [("deleted", "Old")]


def test_an_equation_keeps_its_parts_apart(tmp_path):
    one, two, x = (f"<m:r><m:t>{text}</m:t></m:r>" for text in "12x")
    power = f"<m:sSup><m:e>{x}</m:e><m:sup>{two}</m:sup></m:sSup>"
    document = read(tmp_path, p(f"<m:oMath><m:f><m:num>{one}</m:num><m:den>{power}</m:den></m:f></m:oMath>"))
    assert texts(document) == ["1/x<sup>2</sup>"]


@pytest.mark.parametrize(
    ("body", "prologue", "message"),
    [
        (p(" "), "", "^empty"),
        ("<w:p>", "", "^corrupt"),
        (p("&x;"), '<!DOCTYPE d [<!ENTITY x "y">]>', "entities"),
    ],
)
def test_refusals(tmp_path, body, prologue, message):
    with pytest.raises(ReadError, match=message):
        read(tmp_path, body, prologue=prologue)


def test_a_part_beyond_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(package, "MAX_PART_BYTES", 1000)
    with pytest.raises(ReadError, match="unpacks to more than"):
        read(tmp_path, p("x" * 1000))
