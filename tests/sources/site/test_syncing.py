"""What later crawls change in a store, and what they leave."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from chunkwright import Library, Observer, StoreError, UsageError
from tests.servers.embeddings import embedding_server
from tests.servers.site import Reply, page, pdf, redirect, typed
from tests.sources.site.conftest import QUICK


def actions(report, site):
    changed = (each for each in report.outcomes if each.action != "unchanged")
    return {each.path.removeprefix(site.url): each.action.replace("none", each.status) for each in changed}


def test_only_a_clear_answer_removes_a_page(site, crawl, stored):
    changes = {
        "/404": (Reply(status=404), "removed"),
        "/410": (Reply(status=410), "removed"),
        "/noindex": (page("Secret", head='<meta name="robots" content="none">'), "removed"),
        "/private": (page("/private"), "removed"),
        "/merged": (redirect("/"), "removed"),
        "/renamed": (redirect("/a-new-name"), "removed"),
        "/edited": (page("Edited"), "updated"),
        "/401": (Reply(status=401), "failed"),
        "/500": (Reply(status=500), "failed"),
        "/slow": (page("Slow", delay=60), "failed"),
        "/302": (redirect("/", 302), "failed"),
        "/astray": (redirect("/nowhere"), "failed"),
    }
    site.routes = {target: page(target) for target in changes} | {"/": page("Home", *changes)}
    crawl()
    site.routes = {target: reply for target, (reply, _) in changes.items()}
    site.routes |= {"/": page("Home"), "/a-new-name": page("/renamed")}  # and nothing links to them now
    site.routes["/robots.txt"] = typed(b"User-agent: chunkwright\nDisallow: /private", "text/plain")
    expected = {target: action for target, (_, action) in changes.items()}
    assert actions(crawl(fetch_timeout=0.7), site) == expected | {"/": "updated", "/a-new-name": "added"}
    records = stored()
    assert {target for target in changes if target not in records} == {
        target for target, action in expected.items() if action == "removed"
    }
    assert all(records[target].stale and records[target].chunk_count for target in ("/500", "/slow"))


def test_a_site_in_trouble_loses_nothing(site, crawl, stored):
    targets = [f"/{number}" for number in range(14)]
    healthy = {target: page(target) for target in targets} | {"/": page("Home", *targets)}
    site.routes = healthy
    crawl()

    def last_answer(_):
        site.routes = {}
        return healthy["/"]

    for routes in ({}, {"/": last_answer}):
        site.routes = routes
        assert "none was removed" in crawl().problems[0].cause and len(stored()) == 15
    site.routes = dict.fromkeys(healthy, page("Please sign in"))
    assert len(crawl().problems) == 14 and len(stored()) == 15
    assert stored()["/3"].title == "/3"


def test_duplicates_have_one_stable_winner_and_an_heir(site, crawl, stored):
    site.routes = {"/": page("Home", "/first"), "/first": page("Rules")}
    crawl()
    # All three change, and the stored one answers last.
    site.routes = {"/": page("Home", "/a", "/copy", "/first"), "/a": page("New rules", "/", "/#menu")}
    site.routes |= {"/copy": page("New rules"), "/first": page("New rules", delay=1.5)}
    report = crawl()
    assert actions(report, site) == {"/": "updated", "/first": "updated"} and set(stored()) == {"/", "/first"}
    assert report.duplicates == {site.url + target: f"{site.url}/first" for target in ("/a", "/copy")}
    del site.routes["/first"]
    changes = actions(crawl(), site)
    assert changes in ({"/first": "removed", heir: "added"} for heir in ("/a", "/copy"))


def test_dates_settings_and_a_lost_state(tmp_path, site, library, crawl, stored):
    dated = {"Last-Modified": "Tue, 02 Mar 2021 08:00:00 GMT"}
    own = '<meta property="article:published_time" content="2020-05-06T07:00:00Z">'
    site.routes = {"/": page("Home", "/own", "/header"), "/own": page("Own", head=own, headers=dated)}
    site.routes["/header"] = page("Header", headers=dated)

    def dates():
        chunks = {target: library.chunks(record.doc_id)[0] for target, record in stored().items()}
        assert all(chunks[target].modified == record.modified for target, record in stored().items())
        return {target: chunk.modified for target, chunk in chunks.items()}

    crawl()
    first = dates()
    assert (first["/own"], first["/header"]) == ("2020-05-06T07:00:00+00:00", "2021-03-02T08:00:00+00:00")
    site.routes["/"] = page("Home", "/own", "/header", "/#another-menu")
    assert crawl(f"{site.url}/own", max_tokens=100, meta={"unit": "A"}, source="college").ok
    assert not site.asked(304) and dates() == first
    assert {(record.source, record.meta["unit"]) for record in stored().values()} == {("college", "A")}
    for file in (tmp_path / "store.db-data").iterdir():
        file.write_bytes(b"rubbish" * 1000)
    assert not actions(crawl(), site) and not site.asked(304) and dates() == first


def test_folders_and_sites_keep_out_of_each_other(tmp_path, site, library, crawl, stored):
    (folder := tmp_path / "files").mkdir()
    (folder / "a.txt").write_text("A file on disk.")
    targets = ["/news", "/news/1", "/newsletter", "/list"]
    site.routes = {target: page(target) for target in [*targets, "/deep/x"]}
    site.routes |= {"/": page("Home", *targets, "/skip/x"), "/list": page("List", "/deep/x")}
    library.ingest(folder, source="all", vectors=False, tokenizer="chars", jobs=1)
    crawl(source="all", include=["news*", "deep/"], exclude="skip/")
    assert "/skip/x" not in site.asked()
    assert not actions(library.ingest(folder, source="all", vectors=False), site)
    assert set(stored()) == {"a.txt", "/news", "/news/1", "/newsletter", "/deep/x"}
    assert set(actions(library.remove(f"{site.url}/news#top"), site)) == {"/news", "/news/1"}
    with pytest.raises(UsageError, match="nothing was removed"):
        library.remove(f"{site.url}/new")
    library.remove(site.url)
    assert set(stored()) == {"a.txt"}


def test_a_killed_crawl_leaves_no_process_and_resumes(tmp_path, site, library, stored):
    def start(*arguments):
        flags = ["--store", tmp_path / "store.db", "--rate", "0", "--no-vectors", "--tokenizer", "chars"]
        command = [sys.executable, "-m", "chunkwright", "crawl", *arguments, *flags]
        return psutil.Popen(command, stderr=subprocess.PIPE, text=True)

    def await_stored(count):
        while True:
            with suppress(StoreError):
                if len(stored()) >= count:
                    return
            assert process.poll() is None
            time.sleep(0.05)

    site.routes = {"/": page("Home", "/1"), "/1": page("One", "/2"), "/2": page("Two", delay=600)}
    with start(site.url) as process:
        await_stored(2)
        children = process.children()
        assert not [link for child in children for link in child.net_connections() if link.status == "LISTEN"]
        process.kill()
        process.communicate(timeout=60)  # the fetcher and the workers share this pipe, so they have ended
    site.log.clear()
    site.routes["/2"] = page("Two", "/missing")
    with start(site.url, f"{site.url}/") as process:
        said = process.communicate()[1]
    assert process.returncode == 0 and "1 broken link" in said and "2 unchanged, 1 added" in said
    assert site.asked(200) == ["/2"] and not site.asked(304)

    for arguments, code, words in (
        ([f"{site.url}/missing"], 1, "HTTP 404"),
        ([site.url, "--broker", site.url], 2, "does not apply"),
    ):
        with start(*arguments) as process:
            assert words in process.communicate()[1] and process.returncode == code
    assert len(site.asked(304)) == 3


def test_a_dry_run_foretells_the_crawl_and_changes_nothing(tmp_path, site, crawl, stored):
    targets = ["/same", "/edited", "/gone", "/failing", "/merged"]
    site.routes = {target: page(target) for target in targets} | {"/": page("Home", *targets)}
    assert set(actions(crawl(dry_run=True), site).values()) == {"added"} and not list(tmp_path.iterdir())
    crawl()
    site.routes |= {"/edited": page("Edited", "/new"), "/new": page("New"), "/gone": Reply(status=404)}
    site.routes |= {"/failing": Reply(status=403), "/merged": redirect("/same")}
    records, state = stored(), (tmp_path / "store.db-data" / "crawl-state-1.sqlite")
    remembered, foretold = state.read_bytes(), crawl(dry_run=True)
    assert sorted(site.asked(304)) == ["/", "/same"]
    assert stored() == records and state.read_bytes() == remembered
    assert actions(foretold, site) == {
        "/edited": "updated",
        "/new": "added",
        "/gone": "removed",
        "/failing": "failed",
        "/merged": "removed",
    }
    assert actions(crawl(), site) == actions(foretold, site)


def test_missing_vectors_need_no_download_and_an_interruption_no_request(tmp_path, site):
    class Interrupting(Observer):
        def embedding(self, path, chunk_count):
            raise KeyboardInterrupt

    site.routes = {"/": page("Home", "/form"), "/form": typed(pdf("Leave form"), "application/pdf")}
    with embedding_server() as server, Library(tmp_path / "own.db", model=server.model) as library:
        library.crawl(site.url, **QUICK)
        options = QUICK | {"vectors": True}
        site.log.clear()
        foretold = actions(library.crawl(site.url, **options, dry_run=True), site)
        with pytest.raises(KeyboardInterrupt):
            library.crawl(site.url, **options, observer=Interrupting())
        assert len(site.asked(304)) == 4 and not site.asked(200)
        site.log.clear()
        done = actions(library.crawl(site.url, **options), site)
        assert done == foretold == dict.fromkeys(site.routes, "embedded")
        assert not site.routes.keys() & site.asked()
        assert all(each.vector_count == each.chunk_count > 0 for each in library.status().documents)


def test_a_new_budget_cuts_again_and_keeps_dates_titles_and_duplicates(site, crawl, stored):
    text = " ".join(f"Rule {number} is kept." for number in range(30))
    site.routes = {
        "/": page("Home", "/a", "/copy", "/f.pdf"),
        "/f.pdf": typed(pdf("Fees"), "application/pdf"),
    }
    site.routes["/a"] = page("Rules", text=text)
    crawl(max_tokens=1000)
    site.routes["/copy"] = page("Rules", "/", text=text)
    first, before = crawl(), stored()
    second, after = crawl(max_tokens=100), stored()
    assert actions(second, site) == dict.fromkeys(("/", "/a", "/f.pdf"), "updated")
    assert second.duplicates == first.duplicates == {f"{site.url}/copy": f"{site.url}/a"}
    assert before["/a"].chunk_count == 1 < after["/a"].chunk_count
    for target, record in after.items():
        assert (record.title, record.modified) == (before[target].title, before[target].modified)
    assert not actions(crawl(), site) and sorted(site.asked(304)) == sorted(after)


def test_a_page_that_scripts_make_is_reported(site, crawl):
    site.routes = {"/": page("Home", "/app"), "/app": Reply(b"<div id=root></div><script src=a.js></script>")}
    assert ["scripts make" in each.cause for each in crawl().outcomes if each.status == "failed"] == [True]
