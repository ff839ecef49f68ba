"""What a reader can get to see is content, and nothing else is."""

import pytest

from chunkwright.ingest.html import html_document
from tests.ingest.text.reading import asides, read, texts

Q, A = "May I renew?", "Twice, at the desk."
INTRO = "Loans run for three weeks."
LINKS = "".join(f"<li><a href=/{n}>Branch {n}</a>" for n in "ABC")
ITEMS = [f"• Branch {n}" for n in "ABC"]


def page(body, head=""):
    return html_document(f"<title>Loans</title>{head}<body><h1>Loans</h1><p>{INTRO}</p>{body}")


@pytest.mark.parametrize("wrapper", ["{}", "<div class=wrap>{}</div>"])
@pytest.mark.parametrize(
    "markup",
    [
        f"<button aria-controls=a>{Q}</button><div id=a hidden>{A}</div>",
        f"<h3><button aria-expanded=false>{Q}</button></h3><div style=display:none>{A}</div>",
        f"<header><button data-bs-target=#a>{Q}</button></header><div id=a class=collapse>{A}</div>",
        f"<style>.collapse{{display:none}}</style><a href=#a>{Q}</a><div id=a class=collapse>{A}</div>",
        f"<details><summary role=button>{Q}</summary><p>{A}</details>",
        f"<div><b>{Q}</b><button aria-expanded=false></button></div><div hidden>{A}</div>",
        f"<p>{Q}<div hidden=until-found>{A}</div>",
        f"<div onclick=\"flip('a')\">{Q}</div><div id=a aria-hidden=true class=hide>{A}</div>",
        f"<button class=accordion>{Q}</button><div style='max-height:0;overflow:hidden'>{A}</div>",
        f"<dl class=faq><dt>{Q}<dd style=display:none>{A}</dl>",
        f"<div class=faq-item><div class=faq-question>{Q}</div><div class=faq-answer hidden>{A}</div></div>",
        f"<style>input~.panel{{display:none}}</style><input id=c type=radio>"
        f"<label for=c>{Q}</label><p class=panel>{A}",
        f"<button popovertarget=a>{Q}</button>"
        f"<div id=a hidden><button aria-controls=b></button><p id=b hidden>{A}</div>",
        f"<p>{Q}</p><noscript><p>{A}</p></noscript><noscript>Turn on JavaScript.</noscript>",
        f"<p>{Q}</p><iframe srcdoc='<p>{A}'></iframe>",
    ],
)
def test_a_panel_is_content_with_its_question(markup, wrapper):
    assert texts(page(wrapper.format(markup))) == ["Loans", INTRO, Q, A]


@pytest.mark.parametrize(
    ("bar", "tab", "closed"),
    [
        ("<div role=tablist>{}</div>", "<button role=tab aria-controls={0}>{0}</button>", "hidden"),
        ("<nav><ul class='nav nav-tabs'>{}</ul></nav>", "<li><a href=#{0}>{0}</a>", "class=tab-pane"),
        ("<ul>{}</ul>", "<li><a href=#{0}>{0}</a>", "style=display:none"),
        ("<div>{}</div>", "<button onclick=\"show(event, '{0}')\">{0}</button>", "hidden"),
        ("<div class=hd><ul>{}</ul></div>", "<li>{0}", "style=display:none"),
        ("<div role=tablist>{}</div>", "<button role=tab>{0}</button>", "role=tabpanel hidden"),
    ],
)
def test_each_tab_heads_its_panel(tmp_path, bar, tab, closed):
    labels = ("Books", "Films", "Maps")
    panels = "".join(f"<div id={n} {closed * (n != 'Books')}>{n} cost little.</div>" for n in labels)
    document = read(tmp_path, "a.html", f"{bar.format(''.join(map(tab.format, labels)))}<div>{panels}</div>")
    assert texts(document) == [text for n in labels for text in (n, f"{n} cost little.")]
    assert not document.set_aside


@pytest.mark.parametrize(
    "markup",
    [
        "<div hidden>Secret</div>",
        "<button>Send</button><div hidden>Secret</div>",
        "<button aria-controls=other>Send</button><div id=a hidden>Secret</div>",
        "<div role=tabpanel hidden>Secret</div>",
        "<button hidden aria-controls=a>More</button><div id=a hidden>Secret</div>",
        "<div hidden><button aria-controls=a>More</button></div><div id=a hidden>Secret</div>",
        "<button aria-controls=a>More</button><div id=a hidden>Shown <i hidden>Secret</i></div>",
        "<details><summary>More</summary><p hidden>Secret</details>",
        "<div class=faq><div class=faq-item>Why? So.</div><div class=faq-item hidden>Secret</div></div>",
        "<footer>Library <span hidden>Secret</span></footer>",
        "<p>Pay <span style='color:#000;background:black'>Secret</span> now",
        "<p>Pay <span style='background-color:rgb(0, 0, 0)'>Secret</span> now",
        "<style>p .x{color:#FFF} .x{color:red}</style><p>Pay <b class=x>Secret</b>",
        "<style>.x{background:#111}</style><div class=x><p style='color:#101010'>Secret</div>",
        "<link rel=stylesheet href=a.css><p class=x style='color:black;background:black'>Secret",
        "<table bgcolor=000000><tr><th><font color=white>A</font><th>Secret<tr><td><td></table>",
        "<p style='color:rgba(0,0,0,0)'>Secret",
        "<p style=font-size:0>Secret",
        "<p style=opacity:0>Secret",
        "<p style='position:absolute;left:-9999px'>Secret",
    ],
)
def test_what_nothing_shows_is_hidden(markup):
    document = page(markup)
    assert "Secret" not in repr(document.blocks)
    assert [reason for reason, text in asides(document) if "Secret" in text] == ["hidden"]


@pytest.mark.parametrize(
    "markup",
    [
        "<div style='background:#003'><p style=color:white>Seen</div>",
        "<div style='background:url(a.jpg)'><p style=color:white>Seen</div>",
        "<div><img src=a.jpg><p style='position:absolute;color:white'>Seen</div>",
        "<link rel=stylesheet href=a.css><div class=band><p style=color:white>Seen</div>",
        "<link rel=stylesheet href=a.css><div style=background:black><p class=pale>Seen</div>",
        "<style>#a{color:white} .x{color:black;background:black}</style><p id=a class=x>Seen",
        "<style>p{color:white!important}</style><p style='color:black;background:black'>Seen",
        "<style>html{background:black;color:white}</style><p style=color:white>Seen",
        "<div style=font-size:0><span style=font-size:14px>Seen</span></div>",
        "<p style='opacity:0;transition:opacity 1s'>Seen",
        "<p aria-hidden=true>Seen",
        "<script src=a.js></script><div data-reveal style=opacity:0>Seen</div>",
        "<style>.row:after,.row::before,.row:hover{visibility:hidden}</style><p class=row>Seen",
    ],
)
def test_what_may_be_seen_stays(markup):
    assert "Seen" in texts(page(markup))


@pytest.mark.parametrize("wrapper", ["{}", "<main>{}</main>", "<div>{}</div>"])
@pytest.mark.parametrize(
    "markup",
    [
        "<ul>{}</ul>",
        "<h2>Branches</h2><ul>{}</ul>",
        "<p>可在以下分馆还书：</p><div><ul>{}</ul></div>",
        "<div><h2>Branches</h2><ul>{}</ul></div>",
        "<section><h2>Branches</h2><div><ul>{}</ul></div></section>",
        "<h2>North</h2><ul>{0}</ul><h2>South</h2><ul>{0}</ul>",
        "<details><summary>Branches</summary><ul>{}</ul></details>",
        "<button aria-controls=a>Branches</button><div id=a hidden><ul>{}</ul></div>",
    ],
)
def test_links_in_the_main_text_are_content(markup, wrapper):
    body = wrapper.format(f"<h1>Loans</h1><p>{INTRO}</p>{markup.format(LINKS * 9)}")
    document = html_document(f"<title>Loans</title>{body}")
    assert texts(document)[-3:] == ITEMS
    assert not document.set_aside


@pytest.mark.parametrize(
    "markup",
    [
        "<ul>{links}</ul>{article}",
        "<div>{article}</div><div><h3>Sections</h3><ul>{links}</ul></div>",
        "{article}<h3>Related articles</h3><ul>{links}</ul>",
        "{article}<div><h3>相关新闻</h3><ul>{links}</ul></div>",
        "{article}<ul><li><a href=/>Home</a>{links}</ul>",
        "{article}<ul class=menu>{links}</ul>",
        "{article}<button aria-controls=a>Menu</button><ul id=a hidden>{links}</ul>",
        "{article}<button aria-haspopup=true aria-controls=a>Go</button><ul id=a hidden>{links}</ul>",
        "<header>Library <button aria-controls=a>Go</button></header>{article}<div id=a hidden>Branch</div>",
    ],
)
def test_menus_stay_set_aside(markup):
    body = markup.format(links=LINKS, article=f"<h1>Loans</h1><p>{INTRO}</p>")
    assert not any("Branch" in text or text in ("Go", "Menu") for text in texts(html_document(body)))


def test_remarks_in_markdown_are_comments(tmp_path):
    source = "Seen\n\n[//]: # (one)\n[comment]: <> (two)\n\n<p style=color:white>three</p>\n\n<!-- four"
    document = read(tmp_path, "a.md", source)
    assert texts(document) == ["Seen"]
    assert asides(document) == [
        ("comment", "one"),
        ("comment", "two"),
        ("comment", "four"),
        ("hidden", "three"),
    ]
