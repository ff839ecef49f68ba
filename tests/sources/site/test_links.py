"""The links of a page, however it is written."""

import pytest

from chunkwright.model.options import ReadOptions
from chunkwright.sources.site import links
from chunkwright.sources.site.downloads import NoAnswer
from chunkwright.sources.site.responses import HttpResponse

SITE = "http://example.edu"


def found(markup):
    return links.find_links(markup.encode(), f"{SITE}/page", ReadOptions())


def test_only_what_a_reader_could_follow_is_a_link():
    page = found(
        '<noscript><meta http-equiv="refresh" content="0;url=/turn-on-scripts"></noscript>'
        '<A HREF="early?a=1&copy=2&amp;b=3">x</A><base href="/in/"><base href="/second/">'
        '<script>"<a href=script>"</script><!-- <a href=comment> --><textarea><a href=typed></textarea>'
        '<template><a href="{{url}}"></a></template><a name="anchor"></a><a href=paid rel="ugc NoFollow">'
        "<map><area href=mapped></map></body></html><a href=late>"
    )
    assert page.links == tuple(f"{SITE}/in/{end}" for end in ("early?a=1&copy=2&b=3", "mapped", "late"))
    assert page.redirect is None


@pytest.mark.parametrize(
    "markup",
    ["\ufeff", "<div>" * 300_000, "<p " + " ".join(f"a{number}=1" for number in range(200_000)) + ">"],
    ids=["mark", "nesting", "attributes"],
)
def test_markup_that_takes_a_tree_builder_minutes_is_read_in_time(markup):
    assert not found(markup).links and found(f"{markup}<a href=/end>").links == (f"{SITE}/end",)


def test_a_page_that_takes_too_long_fails_alone(monkeypatch):
    monkeypatch.setattr(links, "MAX_SECONDS", 0.2)
    with pytest.raises(NoAnswer, match="too complex"):
        found("<div>" * 100_000 + "</x>" * 100_000)


@pytest.mark.parametrize(
    ("stated", "charset"),
    [('Charset="GB2312"', "gb18030"), ("charset=latin1", "cp1252"), ("charset=zlib", ""), ("", "")],
)
def test_a_headers_charset_is_read_as_a_browser_reads_it(stated, charset):
    assert HttpResponse(200, {"content-type": [f"text/html; {stated}"]}).charset == charset
