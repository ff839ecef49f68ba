"""A page's sheets apply wherever its source has them, and nothing but a sheet is read."""

import os
from zipfile import ZipFile

import pytest

import chunkwright
from chunkwright import Library
from chunkwright.cluster.mounts import Mounts
from chunkwright.ingest.html import html_document
from chunkwright.sources.folder.files import open_file
from tests.ingest.text.reading import texts

QUICK = {"vectors": False, "tokenizer": "chars", "jobs": 1}
HIDING = ".draft { display: none } /* Remark */"


def page(link="a.css", head="<link rel=stylesheet href='{}'>"):
    return f"<title>Loans</title>{head.format(link)}<p>Loans run for three weeks.<p class=draft>Secret"


def laid_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(path, files):
    path.parent.mkdir(exist_ok=True)
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def chunked(path):
    chunks, report = chunkwright.chunk(path, tokenizer="chars", jobs=1)
    text = " ".join(chunk.text for chunk in chunks)
    assert "three weeks" in text, report.outcomes
    assert "Remark" not in text
    return text


SITES = [
    {"a.html": page("./a_files/a%20b.css?v=2"), "a_files/a b.css": HIDING},
    {"x/y/a.html": page("../../css/a.css"), "css/a.css": HIDING},
    {"x/a.html": page("/css/a.css"), "css/a.css": HIDING},
    {"a.html": page("css/a.css"), "css/a.css": "@import url(b/b.css) screen;", "css/b/b.css": HIDING},
    {"a.html": page(), "a.css": "@import 'b.css';", "b.css": f"@import 'a.css'; {HIDING}"},
    {"a.html": page(head='<style><!-- @import "{}"; --></style>'), "a.css": HIDING.encode("utf-16")},
    {"a.html": page(head="<base href=css/><LINK HREF={} REL=StyleSheet>"), "css/a.css": HIDING},
    {"a.html": page(head="<link rel=stylesheet href={} media=print onload=media='all'>"), "a.css": HIDING},
    {"a.html": f"<meta charset=gbk>{page('借阅_files/a.css')}".encode("gbk"), "借阅_files/a.css": HIDING},
    {"a.html": page("data:text/css;base64,LmRyYWZ0e2Rpc3BsYXk6bm9uZX0=")},
    {"a.html": page().encode("utf-16"), "a.css": HIDING},
]


@pytest.mark.parametrize("files", SITES)
def test_a_sheet_in_a_folder_or_an_archive_applies(tmp_path, files):
    assert "Secret" not in chunked(laid_out(tmp_path / "site", files))
    assert "Secret" not in chunked(zipped(tmp_path / "site.zip", files))


def test_every_call_that_takes_a_path_finds_the_sheet_but_bytes_have_none(tmp_path, monkeypatch):
    path = laid_out(tmp_path / "site", {"a.html": page(), "a.css": HIDING}) / "a.html"
    monkeypatch.chdir(path.parent)
    chunkwright.convert(path.parent, out=tmp_path / "out", jobs=1)
    assert "Secret" not in (tmp_path / "out/a.md").read_text()
    assert "Secret" not in chunkwright.read("a.html").to_markdown()
    assert "Secret" in chunkwright.read(path.read_bytes(), name="a.html").to_markdown()
    with Library(tmp_path / "store.db") as library:
        library.add("a.html", **QUICK)
        assert not library.search("Secret", mode="keyword")
        library.add(path.read_bytes(), name="a.html", **QUICK)
        assert library.search("Secret", mode="keyword")


@pytest.mark.parametrize("link", ["../a.css", "%2e%2e/a.css", "..\\a.css", "in.css"])
def test_a_sheet_above_a_folder_applies_but_not_one_outside_an_archive(tmp_path, link):
    files = {"a.html": page(link), "in.css": "@import '../a.css';"}
    site = laid_out(laid_out(tmp_path, {"a.css": HIDING}) / "site", files)
    assert "Secret" not in chunked(site) + chunked(site / "a.html")
    assert "Secret" in chunked(zipped(site / "site.zip", files))


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
@pytest.mark.parametrize(
    "link", ["{}/a.css", "file://{}/a.css", "../a.key", "link.css", "pipe.css", "%00.css", "x" * 300 + ".css"]
)
def test_only_an_ordinary_sheet_at_a_relative_link_is_read(tmp_path, link):
    laid_out(tmp_path, {"a.css": HIDING, "a.key": HIDING})
    site = laid_out(tmp_path / "site", {"a.html": page(link.format(tmp_path))})
    (site / "link.css").symlink_to(tmp_path / "a.key")
    os.mkfifo(site / "pipe.css")
    assert "Secret" in chunked(site)


@pytest.mark.parametrize(("link", "is_read"), [("../a.css", True), ("../../a.css", False)])
def test_a_worker_reads_no_sheet_above_its_mount(tmp_path, link, is_read):
    laid_out(tmp_path, {"a.css": HIDING, "ours/a.css": HIDING, "ours/x/a.html": page(link)})
    locate = Mounts({"/top/theirs": tmp_path / "ours"}).locate
    assert bool(open_file("/top/theirs/x/a.html", "theirs/x/a.html", None, locate).sheets) == is_read


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_sync_notices_a_sheet_that_comes_changes_or_goes(tmp_path, is_zipped):
    files = {"x/a.html": page("../a.css"), "y/z/a.html": page("../a.css"), "b.html": "<p>No sheet here."}
    with Library(tmp_path / "store.db") as library:

        def sync(sheets):
            if is_zipped:
                zipped(tmp_path / "site/a.zip", files | sheets)
            else:
                for old in tmp_path.glob("site/*.css"):
                    old.unlink()
                laid_out(tmp_path / "site", sheets if (tmp_path / "site").exists() else files)
            report = library.ingest(tmp_path / "site", **QUICK)
            again = library.ingest(tmp_path / "site", **QUICK)
            assert {each.action for each in again.outcomes} <= {"unchanged", "none"}
            updated = [
                each for each in report.outcomes if each.action == "updated" and each.path.endswith("html")
            ]
            chunks = (chunk for each in library.documents() for chunk in library.chunks(each.doc_id))
            return len(updated), sum("Secret" in chunk.text for chunk in chunks)

        assert sync({}) == (0, 2)
        assert sync({"a.css": HIDING}) == (1, 1)
        assert sync({"a.css": HIDING}) == (0, 1)
        assert sync({"a.css": "@import 'b.css';", "b.css": ""}) == (1, 2)
        assert sync({"a.css": "@import 'b.css';", "b.css": HIDING}) == (1, 1)
        assert sync({}) == (1, 2)


def test_an_unchanged_page_is_not_opened(tmp_path, monkeypatch):
    site = laid_out(tmp_path / "site", {"a.html": page(), "a.css": HIDING})
    with Library(tmp_path / "store.db") as library:
        library.ingest(site, **QUICK)
        monkeypatch.setattr("chunkwright.sources.folder.source.open_file", None)
        assert [each.action for each in library.ingest(site, **QUICK).outcomes] == ["unchanged"]


def test_an_archived_page_follows_imports(tmp_path):
    parts = {
        "x/a.html": page("../css/a.css"),
        "css/a.css": "@import 'b.css';",
        "xb.css": "",
        "css/b.css": HIDING,
    }
    content = "".join(
        f"--B\nContent-Type: text/{name.split('.')[1]}\nContent-Location: http://a.test/{name}\n\n{text}\n"
        for name, text in parts.items()
    )
    whole = f"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=B\n\n{content}--B--\n"
    assert "Secret" not in chunked(laid_out(tmp_path, {"a.mht": whole}))


def styled(css, markup):
    body = f"<link rel=stylesheet href=a.css><script src=a.js></script><body><p>Loans run long.</p>{markup}"
    return texts(html_document(f"<html class=no-js>{body}", lambda *_: ("a.css", css.encode())))


@pytest.mark.parametrize(
    "css",
    [
        "@media screen{.a{display:none}}",
        "@layer x{@supports (display:grid){.a{display:none}}}",
        "@media (max-width:767px){.a{display:none}} @media (min-width:768px){.a{display:none}}",
        "@charset 'utf-8';.b::after{content:'}/*'} .a{display:none} /* */",
        ".b{color:red;.a{display:none}}",
        ".a{display:none!important} .b:hover .a{display:block}",
        ".a{display:none} .show{display:block} .b .active{display:block} .c:hover .a{display:block}",
        ".a{display:none} @layer x{.b .a{display:block}}",
        ".a{position:absolute;clip:rect(0 0 0 0)}",
        "@import url(b.css) layer(x) print; .b{.c,&>p{display:none}}",
        ".a:first-child{display:none}",
        ".a{display:none} .a:focus{display:block} .show p{display:block}",
        ".b>p{color:#fff}",
        r".md\:gone{visibility:hidden}",
    ],
)
def test_what_no_view_shows_is_hidden(css):
    assert styled(css, "<div class=b><p class='a md:gone'>Secret</div>") == ["Loans run long."]


@pytest.mark.parametrize(
    "css",
    [
        "@media print{.a{display:none}}",
        "@media (max-width:40em){.a{display:none}}",
        "@media (width >= 48rem){.a{display:none}}",
        ".a{display:none!important} @media (min-width:768px){.a{display:block!important}}",
        "@media (prefers-color-scheme:dark){.a{display:none}}",
        "@keyframes k{from{visibility:hidden} p{display:none}}",
        ".b .a{display:block} .a{display:none}",
        ".a{display:none} .b:hover>.a{display:block}",
        ".a{display:none} input:checked~.b>:first-child{display:block}",
        ".b:not(:focus-within) .a{display:none}",
        ".a{display:none} .a.active{display:block}",
        ".a{display:none} .b>.is-open{display:block}",
        ".no-js .a{display:none}",
        ".a{display:none} .js .a{display:block}",
        ".a{display:none} .slider-initialized .a{display:block}",
        ".a{opacity:0}",
        ".wow{visibility:hidden}",
        ".b{visibility:hidden} .a{visibility:visible}",
        ".a{color:#000;background:#000} .a:hover{color:#fff}",
        ".a{color:#fff} .b::before{content:'';position:absolute;background:#000}",
        ".a{color:#fff} .b{background:var(--dark)}",
    ],
)
def test_what_some_view_shows_stays(css):
    assert "Seen" in styled(css, "<input type=radio><div class=b><p class='a wow'>Seen</div>")


CLOSED = ".x, dd, .quotes p{display:none} .quotes p:first-child{display:block}"


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Fees are low.<span class=x>Seen</span></p><button>Read more</button>",
        "<p>Fees are low. <a href=#>Show details</a></p><div class=x>Seen</div>",
        "<div style=display:none>Seen</div><div><a href=javascript:;>展开全文 ▼</a></div>",
        "<h4><a href='javascript:void(0)'>Renewals</a></h4><div class=x>Seen</div>",
        "<dl><dt>Books<dd>Seen<dt>Films<dd>Seen</dl>",
        "<ul><li><h3>图书</h3><div class=x>Seen</div><li><h3>影片</h3><div class=x>Seen</div></ul>",
        "<div class=slideshow><div class=x>Seen</div><div class=x>Seen</div><div class=x>Seen</div></div>",
        "<div class=quotes><p>Seen<p>Seen</div>",
        "<div><b class=cur>图书</b><b>影片</b></div><div><div>Seen</div><div class=x>Seen</div></div>",
        "<div><ul><li class=on>图书<li>影片</ul><a href=/all>更多</a></div><div><p>Seen<p class=x>Seen</div>",
        "<div id=terms class=x>Seen</div><script>k.onclick = () => $('#terms').slideToggle()</script>",
    ],
)
def test_what_a_script_opens_stays(markup):
    assert " ".join(styled(CLOSED, markup)).count("Seen") == markup.count("Seen")


@pytest.mark.parametrize(
    "markup",
    [
        "<div><div class=x>Secret</div><div class=x>Secret</div></div>",
        "<h2>Fees</h2><div class=x>Secret</div><p>Low.</p><h2>Hours</h2><div class=x>Secret</div><p>Long.",
        "<div class=x>Secret</div><a href=/more>Read more</a>",
        "<p>See <a href=#>the terms</a></p><div class=x>Secret</div>",
        "<p>Read more</p><p><b>Fees</b> more</p><div class=x>Secret</div>",
        "<h2>Answer</h2><div class=x>Secret</div><h2>Details</h2>",
        "<table><tr><td>Lamp<td class=x>Secret<tr><td>Desk<td class=x>Secret</table>",
        "<div class=slides><p>One<p style=display:none>Secret<p>Three</div>",
        "<ul><li class=active><a href=/>Home</a><li><a href=/a>Us</a></ul><p>Welcome.<p class=x>Secret",
        "<div id=old class=x>Secret</div><script>$('#old').hide()</script>",
    ],
)
def test_a_script_opens_nothing_without_a_sign(markup):
    assert "Secret" not in " ".join(styled(CLOSED, markup))


def test_a_pane_that_no_tab_opens_is_hidden():
    css = ".tab-content>.tab-pane{display:none} .tab-content>.active{display:block}"
    panes = "".join(
        f"<div id={name} class=tab-pane>{name} cost little.</div>" for name in ("Books", "Maps", "Old")
    )
    tabs = "<ul class=nav-tabs><li><a href=#Books>Books</a><li><a href=#Maps>Maps</a></ul>"
    found = styled(css, f"{tabs}<div class=tab-content>{panes}</div>")
    assert found[1:] == ["Books", "Books cost little.", "Maps", "Maps cost little."]


def test_numbers_that_a_sheet_draws_stay():
    css = "ol{list-style:none} li::before{content:counter(n)}"
    assert styled(css, "<ol><li>Borrow it.<li>Return it.</ol>")[1:] == ["1. Borrow it.", "2. Return it."]


def test_a_page_that_a_script_unveils_is_read():
    markup = (
        f"<style>#all{{display:none}}</style><script></script><p>Loading<div id=all>{'Loans run long. ' * 20}"
    )
    assert "Loans run long." in html_document(markup).to_markdown()


def test_the_copy_for_phones_is_not_read_twice():
    css = ".phone{display:none} @media (max-width:600px){.phone{display:block}}"
    assert styled(css, "<p class=phone>Loans run long.<p class=phone>Call us.") == [
        "Loans run long.",
        "Call us.",
    ]
