"""A crawl fetches its pages' style sheets under its usual rules."""

import pytest

from tests.servers.site import Reply, page, redirect, typed

HIDING = typed(b".draft { display: none }", "text/css")


def linking(title, sheet, *links):
    head = f"<link rel=stylesheet href={sheet}>"
    return page(title, *links, head=head, text=f"{title} is open.</p><p class=draft>Secret")


@pytest.fixture
def leaks(library):
    return lambda: len(library.search("Secret", mode="keyword"))


def test_each_sheet_is_fetched_once_and_its_change_is_noticed(site, crawl, leaks):
    site.routes = {
        "/": linking("Home", "a.css", "/x/desk"),
        "/x/desk": linking("Desk", "../a.css"),
        "/a.css": redirect("/css/a.css"),
        "/css/a.css": typed(b"@import 'b.css'; @import 'a.css';", "text/css"),
        "/css/b.css": HIDING,
    }
    crawl()
    assert not leaks()
    assert site.asked().count("/css/b.css") == site.asked().count("/a.css") == 1
    assert {each.action for each in crawl().outcomes} == {"unchanged"}
    assert not site.asked(200)

    site.routes["/css/b.css"] = Reply(status=403)  # the last copy serves
    site.routes["/x/desk"] = linking("Counter", "../a.css")
    crawl()
    assert not leaks()

    site.routes["/css/b.css"] = typed(b"p { margin: 0 }", "text/css")
    assert [each.action for each in crawl().outcomes] == ["updated", "updated"]
    assert leaks() == 2


def test_a_page_waits_for_a_sheet_that_fails_for_now(site, crawl, library, leaks):
    site.routes = {"/": linking("Home", "a.css"), "/a.css": Reply(status=503)}
    (outcome,) = crawl().outcomes
    assert "a.css failed: HTTP 503" in outcome.cause
    assert not leaks()

    site.routes["/a.css"] = HIDING
    crawl()
    site.routes = {"/": linking("Desk", "b.css"), "/b.css": Reply(status=503)}
    crawl()
    assert not leaks()
    assert library.search("Home", mode="keyword")


def test_a_sheet_is_fetched_only_where_a_page_could_be(site, outside, crawl, stored, leaks):
    sheets = [f"{outside.url}/a.css", "/away.css", "/forbidden/a.css", "/excluded/a.css", "/endless.css"]
    site.routes = {f"/{number}": linking(f"Room {number}", sheet) for number, sheet in enumerate(sheets)} | {
        "/": page("Home", *(f"/{number}" for number in range(len(sheets)))),
        "/robots.txt": typed(b"User-agent: *\nDisallow: /forbidden/", "text/plain"),
        "/away.css": redirect(f"{outside.url}/a.css"),
        "/endless.css": HIDING._replace(body=HIDING.body * 9999, endless=True),
    }
    crawl(exclude=["excluded/"], max_size=0.1)
    assert sorted(target for target in site.asked() if "css" in target) == ["/away.css", "/endless.css"]
    assert {record.status for record in stored().values()} == {"ok"}
    assert leaks() == len(sheets)
