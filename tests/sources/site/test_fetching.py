"""What a crawl requests, and what it makes of the answers."""

import gzip
import re
import ssl
import sys
import time
import zlib
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import psutil
import trustme

from chunkwright import Observer
from tests.files import zipped
from tests.servers.site import Reply, Server, calendar, docx, generate, page, pdf, redirect, typed

OCTETS = "application/octet-stream"


def test_a_generated_site_is_indexed_once_and_then_only_checked(site, outside, crawl, stored):
    documents = generate(site, 60, outside.url)
    report = crawl()
    assert report.ok and {target: f".{record.file_type}" for target, record in stored().items()} == documents
    assert all(site.asked().count(target) == 1 for target in documents)
    assert not [target for target in site.asked() if "forbidden" in target]
    assert {link.path.split("/")[3] for link in report.broken} == {"loop", "missing", "error"}
    assert {record.source for record in stored().values()} == {site.url}

    del site.routes["/error/1"]
    assert {outcome.action for outcome in crawl().outcomes} == {"unchanged"}
    assert sorted(site.asked(304)) == sorted(documents)


def test_readers_titles_and_links_of_an_old_chinese_site(site, outside, library, crawl, stored):
    def gbk(name):
        return name.encode("gbk").decode("latin-1")

    chinese = f"/{quote('通知')}.htm?t={quote('学籍', encoding='gbk')}"
    refresh = '<meta http-equiv="Refresh" content="0; URL={}">'.format
    site.routes = {
        "/": Reply(b'<frameset><frame src="menu"></frameset>'),
        "/d?id=1": typed(pdf("Leave form"), OCTETS, f'filename="{gbk("請假單乗.pdf")}"'),
        "/d?id=2": typed(
            docx("It is filled in by hand, and then signed."), OCTETS, f"filename={quote('申请表')}.docx"
        ),
        "/d?id=3": typed(pdf("Fees"), "text/html", f"filename=x.pdf; filename*=UTF-8''{quote('收费')}.pdf"),
        "/d?id=4": Reply(pdf("Called a page")),
        "/d?id=5": typed(b"\0" * 10_000, "video/mp4", endless=True),
        "/d?id=6": typed(b"PK" * 5_000, OCTETS, "filename=all.rar", endless=True),
        "/d?id=7": typed(b"\x89PNG and so on", OCTETS),
        "/d?id=8": Reply(gzip.compress(b"<p>" * 1_000_000), headers={"Content-Encoding": "gzip"}),
        "/d?id=9": Reply(b"<p>" * 100_000, endless=True),
        chinese: page("学籍管理", encoding="gbk", headers={"Content-Type": "text/html; charset=gb2312"}),
        "/leap": page("Leap", head=refresh("/hidden")),
        "/leave": page("Leave", head=refresh(outside.url)),
        "/hidden": page("Hidden", "/shown", headers={"X-Robots-Tag": "noindex"}),
        "/shown": page("Shown", "/unfollowed", head='<meta name="ROBOTS" content="nofollow">'),
        "/photo": Reply(b'<html><body><img src="a.jpg" alt=""><iframe src="/framed"></iframe>'),
        "/framed": page("Framed", headers={"X-Robots-Tag": "otherbot: noindex"}),
    }
    links = [
        *list(site.routes)[1:10],
        "通知.htm?t=学籍",
        "/leap",
        "/leave",
        "/photo",
        "/a.jpg",
        "/a.rar",
        "/a.js",
    ]
    site.routes["/menu"] = page("菜单", *links, head='<meta charset="gbk">', encoding="gbk")
    report = crawl(max_size=1)

    records = {target: record for target, record in stored().items() if record.chunk_count}
    assert report.ok and {target: record.title for target, record in records.items()} == {
        "/menu": "菜单",
        chinese: "学籍管理",
        "/d?id=1": "請假單乗",
        "/d?id=2": "申请表",
        "/d?id=3": "收费",
        "/d?id=4": "d",
        "/shown": "Shown",
        "/framed": "Framed",
    }
    assert library.search("leave form", mode="keyword")[0].chunk.title == "請假單乗"
    assert library.pages(records["/d?id=1"].doc_id).source == "web"
    assert [(link.path[-1], link.cause[:9]) for link in report.broken] == [
        ("8", "too large"),
        ("9", "too large"),
    ]
    assert set(site.asked(404)) == {"/robots.txt", "/sitemap.xml"} and site.streamed < 20_000_000


def test_the_files_in_an_archive_are_synced_with_it(site, crawl, library):
    def crawled():
        return {
            each.path.removeprefix(site.url): each.action for each in crawl().outcomes if "zip" in each.path
        }

    forms = zipped({"a.txt": "Apples.", "b.exe": "MZ"})
    site.routes = {"/": page("Home", "/forms.zip"), "/forms.zip": typed(forms, "application/zip")}
    assert crawled() == {"/forms.zip": "added", "/forms.zip/a.txt": "added", "/forms.zip/b.exe": "none"}
    assert set(crawled().values()) == {"unchanged", "none"}
    assert not [target for target in site.asked() if "zip/" in target]
    del site.routes["/forms.zip"]
    assert list(crawled().values()) == ["removed"] * 3 and len(library.documents()) == 1


def test_endless_urls_neither_trap_a_crawl_nor_crowd_out_pages(site, crawl, stored):
    site.otherwise = lambda target: page("Maze", "a/", "b/", "c/") if "maze" in target else calendar(target)
    site.routes = {f"/{'x' * depth}": page(f"Level {depth}", "x" * (depth + 1)) for depth in range(1, 5)}
    site.routes["/"] = page("Home", "/calendar?year=2026&month=1", "/x", "/maze/")
    planned = [each.path.removeprefix(site.url) for each in crawl(dry_run=True, max_pages=150).outcomes]
    assert set(site.routes) < set(planned) and len(planned) <= 150
    assert 100 < len(crawl(dry_run=True).outcomes) < 220 and len(site.log) < 400
    crawl(max_depth=2)
    assert len(stored()) == 9 and "/xx" in stored()


def test_fetching_waits_for_a_slow_store(site, crawl):
    class Stuck(Observer):
        fetched = None

        def finished(self, outcome):
            while self.fetched is None:
                before = len(site.log)
                time.sleep(0.5)
                self.fetched = before if before == len(site.log) else None

    site.routes["/"], site.otherwise = page("Home", *range(750)), page
    assert len(crawl(dry_run=True, observer=(stuck := Stuck())).outcomes) == 751
    assert stuck.fetched < 650


def test_a_host_sets_the_pace(site, crawl):
    def busy_once(reply, then):
        replies = [reply]
        return lambda _: replies.pop()() if replies else then

    site.routes = {f"/{number}": page(f"Page {number}") for number in range(3)}
    site.routes["/robots.txt"] = typed(b"User-agent: *\nCrawl-delay: 0.2", "text/plain")
    site.routes["/"] = busy_once(
        lambda: Reply(status=429, headers={"Retry-After": "1"}), page("Home", "0", "1", "2")
    )
    later = lambda: Reply(status=503, headers={"Retry-After": formatdate(time.time() + 2, usegmt=True)})  # noqa: E731
    site.routes["/0"] = busy_once(later, page("Page 0"))
    assert len(crawl(dry_run=True).outcomes) == 4
    # Only lower bounds, which no slow machine can break. A request may already have been on its way.
    times = [each.at for each in site.log]
    assert times[-1] - times[0] > 0.2 * (len(times) - 4) + 2
    for place in (site.asked().index(target) for target in ("/", "/0")):
        assert max(b - a for a, b in pairwise(times[place:][:3])) > 0.6


def test_a_site_whose_rules_are_unknown_is_left_alone(site, outside, crawl):
    site.routes["/"] = page("Home")
    with Server() as second, Server() as third:
        site.routes["/robots.txt"] = Reply(status=500)
        second.routes["/robots.txt"] = redirect(f"{outside.url}/robots.txt")
        third.routes["/robots.txt"] = Reply(status=503, headers={"Retry-After": "86400"})
        report = crawl(site.url, second.url, third.url)
    causes = {problem.path: problem.cause for problem in report.problems}
    assert (
        "HTTP 500" in causes[site.url] and "outside" in causes[second.url] and "86,400" in causes[third.url]
    )
    assert {*site.asked(), *second.asked()} == {"/robots.txt"} and len(third.log) == 1


def test_tls_is_verified_and_a_login_stays_with_its_site(tmp_path, site, crawl, stored):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Server(context) as secure:
        secure.routes["/"], site.routes["/"] = page("Staff", site.url), page("Public")
        start = secure.url.replace("://", "://me:open%20sesame@")
        [refused] = crawl(start).problems
        assert "certificate" in refused.cause.lower() and not secure.log
        report = crawl(start, site_ca_file=tmp_path / "ca.pem", domains=f"127.0.0.1:{site.port}")
    assert report.ok and set(stored()) == {"/", f"{secure.url}/"}
    assert {each.headers.get("authorization") for each in secure.log} == {"Basic bWU6b3BlbiBzZXNhbWU="}
    assert not any("authorization" in each.headers for each in site.log)
    assert not any(b"sesame" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_request_holds_the_link_as_it_is_and_nothing_of_the_environment(
    tmp_path, monkeypatch, site, outside, crawl
):
    (netrc := tmp_path / "netrc").write_text("machine 127.0.0.1 login me password sesame")
    monkeypatch.setenv("NETRC", str(netrc))
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, outside.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    targets = ["/a%2Fb//c;v=1?z=[1]&a=%BA%BA+100%&flag", "/s", "/s;jsessionid=A1|b"]
    site.routes = {target: page(target) for target in targets} | {"/s": redirect(targets[2], 302)}
    site.routes["/"] = page("Home", *targets[:2], headers={"Set-Cookie": "seen=1"})
    assert len(crawl(dry_run=True).outcomes) == 3
    assert set(site.asked()) == {"/", "/robots.txt", "/sitemap.xml", *targets}
    assert not any({"cookie", "authorization"} & each.headers.keys() for each in site.log)


def test_bad_answers_cost_little_memory_and_only_their_own_urls(site, crawl):
    class Peak(Observer):
        def notice(self, message):  # that --max-depth left something out, once all is fetched
            [fetcher] = (each for each in psutil.Process().children() if "site.process" in each.cmdline()[-1])
            self.megabytes = (
                int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{fetcher.pid}/status").read_text())[1]) / 1000
            )

    def packed(body, encoding="gzip", **headers):
        return Reply(body, headers={"Content-Encoding": encoding, **headers})

    packer = zlib.compressobj(wbits=31)
    bomb = b"".join(packer.compress(bytes(1_000_000)) for _ in range(300)) + packer.flush()
    site.routes = {
        "/bomb": packed(bomb),
        "/twice": packed(gzip.compress(bomb), "gzip, gzip"),
        "/announced": Reply(b"<p>", headers={"Content-Length": 2_000_000}),
        "/dripping": Reply(b"<p>", endless=True),
        "/garbled": packed(b"This is no gzip."),
        "/gzip": packed(gzip.compress(page("Gzip", "/deeper").body)),
        "/deflate": packed(zlib.compress(page("Deflate").body), "deflate"),
    }
    site.routes["/"] = page("Home", *site.routes)
    peak = Peak() if sys.platform == "linux" else None
    report = crawl(dry_run=True, max_size=1, max_depth=1, fetch_timeout=1, observer=peak)
    assert [each.path.removeprefix(site.url) for each in report.outcomes] == ["/", "/deflate", "/gzip"]
    assert {link.path.removeprefix(site.url): link.cause[:9] for link in report.broken} == {
        **dict.fromkeys(("/bomb", "/twice", "/announced"), "too large"),
        "/dripping": "timed out",
        "/garbled": "no answer",
    }
    assert not peak or peak.megabytes < 200


def test_the_users_encoding_reads_the_links_of_a_page_that_states_none(site, crawl):
    target = f"/{quote('表')}?q={quote('表', encoding='big5')}"
    site.routes["/"] = page("Home", "表?q=表", encoding="big5", headers={"Content-Type": "text/html"})
    site.routes[target] = page("Form")
    assert not crawl(dry_run=True, encoding="big5").broken and target in site.asked(200)
