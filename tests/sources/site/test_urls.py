from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chunkwright import UsageError
from chunkwright.sources.site.urls import address_of, make_scope, root_of, url_of

BASE = "http://a.example/news/list.html"


@pytest.mark.parametrize(
    ("link", "url"),
    [
        ("HTTP://me:pw@A.example.:80#top", "http://a.example/"),
        ("https://a.example:443/x/../%7ey/./%e4%b8%ad", "https://a.example/~y/%E4%B8%AD"),
        ("show;jsessionid=9F?b=2&utm_source=x&a=2&a=1&PHPSESSID=7", "http://a.example/news/show?a=2&a=1&b=2"),
        (f"?sid=12&sid={'f' * 32}", "http://a.example/news/list.html?sid=12"),
        ("..\\files\\a b.pdf", "http://a.example/files/a%20b.pdf"),
        ("http://b.example\\@a.example/", "http://b.example/@a.example/"),
        *(
            (link, None)
            for link in ("javascript:go()", "file:///etc/hosts", "http://a.example:x/", "http://[")
        ),
    ],
)
def test_a_url_has_one_spelling(link, url):
    assert url == ((address := address_of(link, BASE)) and url_of(address))


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(["http://", "b.example", "%2e", "%41", "utm_a=", *"/\\.:@?&#%;=[] 8中"])))
def test_a_spelling_is_final_and_names_one_host(parts):
    if address := address_of("".join(parts), BASE):
        assert address_of(url_of(address)) == url_of(address)
        assert root_of(address) == f"http://{urlsplit(address).netloc}" and "@" not in root_of(address)


def test_scope_is_the_starting_hosts_and_the_domains():
    scope = make_scope(
        ["http://a.example", "https://s.example", "http://p.example:81"],
        ["d.example", "e.example:82"],
        (),
        (),
    )
    inside = [
        "https://a.example/",
        "http://p.example:81/x",
        "https://x.y.d.example:8443/",
        "http://e.example:82/",
    ]
    beyond = ["http://a.example:81/", "http://www.a.example/", "http://s.example/", "https://p.example/"]
    beyond += ["http://bad.example/", "http://d.example.org/", "http://e.example/"]
    assert list(filter(scope.covers, inside + beyond)) == inside
    with pytest.raises(UsageError) as refusal:
        make_scope(["ftp://me:secret@a.example"], (), (), ())
    assert "secret" not in str(refusal.value)
