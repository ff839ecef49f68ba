"""Inspect in a real browser: the outline, turned pages, tables, previews, quotes and inner files."""

import csv
import re
import zipfile
from dataclasses import replace
from itertools import combinations

import httpx
import pytest
from playwright.sync_api import expect

from chunkwright import Library
from tests.app.web.page_files import ATTACK, ATTACK_NAME, FIXTURES, RED_WORDS
from tests.app.web.page_steps import assert_lit_over_red_ink, open_document, open_hit
from tests.app.web.serving import served
from tests.files import QUICK

pytestmark = pytest.mark.xdist_group("page")

PHONE = {"width": 390, "height": 800}


def check_quote(page, quote):
    page.get_by_label("Paste a quote").fill(quote)
    page.keyboard.press("Enter")


def test_a_deleted_document_offers_a_way_on(site, visit):
    page = visit(f"{site.url}#inspect?doc=gone", refusals=[404])
    expect(page.get_by_text("This document is no longer in the store")).to_be_visible()
    page.get_by_role("link", name="Choose a document").click()
    expect(page.get_by_role("link", name="inked.pdf")).to_be_visible()


def test_a_page_turns_with_its_boxes(site, visit):
    page = visit(site.url)
    open_hit(page, f'"{RED_WORDS[90]}"')
    for turn in (90, 180, 270):
        page.get_by_role("button", name="Turn").click()
        page.locator(".chunk[aria-current] .number").click()
        box = assert_lit_over_red_ink(page)
        assert (box["height"] > box["width"]) == (turn != 180)
    page.reload()
    assert_lit_over_red_ink(page)
    expect(page.locator(".pages")).to_have_attribute("data-turn", "270")


def test_the_labels_of_sideways_lines_do_not_overlap(site, visit):
    page = visit(site.url, viewport=PHONE)
    open_hit(page, '"capybara"')
    page.get_by_role("button", name="Turn").click()
    labels = page.locator("[data-page='200'] .order:visible")
    expect(labels).to_have_count(9)
    boxes = labels.evaluate_all("labels => labels.map(label => label.getBoundingClientRect().toJSON())")
    for a, b in combinations(boxes, 2):
        assert any(
            a[end] <= b[start] or b[end] <= a[start] for start, end in [("x", "right"), ("y", "bottom")]
        )


def test_the_outline_of_a_pdf_is_a_tree_that_leads_to_pages_and_chunks(site, visit):
    page = visit(site.url)
    open_document(page, "report.pdf")
    with Library(site.top / "store.db") as library:
        [stored] = library.documents({"$file": "report.pdf"})
        last = library.chunks(stored.doc_id)[-1].section
    page.locator(".entry").last.click()
    expect(page.locator(".pointed")).to_be_in_viewport(ratio=1)
    expect(page.locator(".chunk[aria-current] .section")).to_have_text(" › ".join(last))

    nested = page.locator(".outline li li .entry").first
    name = nested.get_attribute("title")
    page.locator("button.fold").first.click()
    expect(nested).to_be_hidden()
    page.locator(".chunk", has=page.locator(".section", has_text=name)).first.locator(".number").click()
    expect(nested).to_have_attribute("aria-current", "true")
    expect(nested).to_be_visible()

    page = visit(page.url, viewport=PHONE)
    page.get_by_role("button", name="Outline").click()
    page.locator(".entry").last.click()
    expect(page.locator(".outline")).to_be_hidden()
    expect(page.locator(".pointed")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_headings_of_one_name_lead_each_to_its_own_chunk(site, visit):
    paths = [["A"], ["A", "Notes"], ["A", "Rules"], ["A", "Notes"], ["A", "Merged"], ["B"]]
    texts = [(1, "first"), (2, "rules"), (3, "second"), (3, "Merged in"), (3, "more"), (5, "last")]
    led_to = visit(site.url).evaluate(
        """async ([outline, chunks]) => {
          const { headingTree, linkChunks } = await import("/static/js/inspect/sections.js");
          const { headings } = headingTree(outline);
          return headings.map(linkChunks(headings, chunks).chunkOf).map((chunk) => chunk.text);
        }""",
        [
            [{"section": path} for path in paths],
            [{"section": paths[at], "text": text, "boxes": []} for at, text in texts],
        ],
    )
    assert led_to == ["first", "first", "rules", "second", "Merged in", "last"]


def test_a_table_opens_whole_and_downloads(site, visit):
    with Library(site.top / "store.db") as library:
        [stored] = library.documents({"$file": "report.pdf"})
        table = library.read(stored.doc_id).tables[0]
    page = visit(f"{site.url}#inspect?doc={stored.doc_id}&budget=150&page=2")
    page.get_by_role("button", name="Whole table").first.click()
    expect(page.locator("dialog tr")).to_have_count(table.row_count)
    assert page.locator(".chunk:has(td)").first.locator("tr").count() < table.row_count
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == "report-table-1.csv"
    assert download.value.path().read_bytes() == table.to_csv().encode("utf-8-sig")
    page.keyboard.press("Escape")

    open_document(page, ATTACK_NAME)
    page.get_by_role("button", name="Whole table").first.click()
    expect(page.locator("dialog td").first).to_have_text(f"Meerkat {ATTACK}")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == "img-src-x-onerror-alert-3-lt-table-1.csv"
    assert list(csv.reader(download.value.path().read_text().splitlines()))[1][0] == f"Meerkat {ATTACK}"


def test_another_budget_or_strategy_is_shown_at_once_and_not_stored(site, visit):
    page = visit(site.url)
    open_document(page, "report.pdf")
    expect(page.locator(".chunk").first).to_be_visible()
    count = page.locator(".chunk").count()
    page.get_by_label("Token budget").fill("4000")
    page.get_by_label("Strategy").select_option("page")
    for _ in ("now", "after a reload"):
        expect(page.locator(".preview")).to_contain_text(f"Preview, not stored: 3 chunks, from {count}")
        expect(page.locator(".chunk")).to_have_count(3)
        page.locator(".chunk .number").nth(1).click()
        expect(page.locator("[data-page='2'] .lit .order").first).to_have_text("2")
        page.reload()
    [record] = httpx.get(f"{site.url}/api/documents?q=report.pdf").json()["documents"]
    assert record["chunk_count"] == count
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".chunk")).to_have_count(count)
    expect(page.locator(".preview")).to_be_hidden()


def test_a_quote_is_lit_on_its_page_or_its_difference_is_shown(site, visit):
    page = visit(f"{site.url}#inspect")
    page.get_by_text("Or check a quote").click()
    check_quote(page, "Zzyzx qwfp vbnm")
    expect(page.locator(".verdict")).to_have_text("Not found No passage is like the quote.")
    check_quote(page, "A young stoat was seen")
    expect(page.locator(".pane .verdict")).to_contain_text("Found p. 3")
    assert_lit_over_red_ink(page, ".pointed")

    check_quote(page, "Article 4 A tired otter was seen")
    expect(page.locator(".verdict")).to_contain_text("The quote has “tired” where the source has “young”.")
    expect(page.locator("blockquote mark")).to_have_text("tired")
    assert_lit_over_red_ink(page, ".pointed")

    check_quote(page, f"Mongoose {ATTACK}")
    expect(page.locator(".pointed")).to_have_count(0)
    page.get_by_role("link", name=re.compile("onerror.*paragraph")).click()
    expect(page.locator(".quote .card mark")).to_have_text(f"Mongoose {ATTACK}")
    expect(page.locator(".entry[aria-current]")).to_contain_text(f"Heading {ATTACK}")
    expect(page.locator("main :is(img, script, #planted)")).to_have_count(0)


def test_only_the_quoted_cells_are_marked_also_over_two_chunks(site, visit):
    marks = visit(site.url).evaluate(
        """async () => {
          const { h } = await import("/static/js/dom.js");
          const { markAcross } = await import("/static/js/inspect/marking.js");
          const cards = [["Pier", "4", "Quay", "4"], ["Name", "Dock 4", "4"]].map((cells) =>
            h("tr", null, cells.map((text) => h("td", null, text))),
          );
          markAcross(cards, "Quay | 4\\nDock");
          return cards.flatMap((card) => [...card.children].map((cell) => cell.innerHTML));
        }"""
    )
    assert marks == ["Pier", "4", "<mark>Quay</mark>", "<mark>4</mark>", "Name", "<mark>Dock</mark> 4", "4"]


def test_an_archive_and_its_members_lead_to_each_other(site, visit, tmp_path):
    with zipfile.ZipFile(tmp_path / "资料.zip", "w") as archive:
        archive.write(FIXTURES / "judgment.pdf", "court/判决.pdf")
        archive.writestr("bad.pdf", "Not a PDF.")
    with Library(site.top / "store.db", model=site.model) as library:
        library.ingest(tmp_path, vectors=False, jobs=1)
        try:
            page = visit(f"{site.url}#inspect")
            page.get_by_label("Filter by name").fill("资料")
            page.get_by_role("link", name="资料.zip", exact=True).click()
            expect(page.locator(".inner li")).to_have_text(
                [re.compile("bad.pdfFailedcorrupt"), re.compile(r"court/判决.pdf\d+ chunks")]
            )
            page.get_by_role("link", name="court/判决.pdf").click()
            expect(page.locator("h1")).to_have_text("court/判决.pdf")
            page.get_by_alt_text("Picture of page 1", exact=True).evaluate("picture => picture.decode()")
            page.get_by_role("link", name="资料.zip").click()
            expect(page.get_by_text("2 files inside")).to_be_visible()
        finally:
            library.remove(tmp_path)


def test_what_a_transform_removed_is_named_and_stays_out_of_every_view(visit, tmp_path):
    text = b"# Staff\n\nThe roster follows.\n\n| Name | Code |\n|---|---|\n| Ann | secret42 |\n"

    def redact(chunk):
        return replace(chunk, text=chunk.text.replace("secret42", ""))

    with Library(tmp_path / "store.db") as library:
        library.add(text, name="staff.md", id="staff", transform=redact, **QUICK)
    with served(tmp_path / "store.db") as url:
        page = visit(f"{url}#inspect?doc=staff&tab=aside")
        expect(page.locator(".asides summary")).to_contain_text("Removed by a transform")
        page.close()
        for route in ("tables/1", "tables/1/csv", "preview?strategy=fixed"):
            shown = httpx.get(f"{url}/api/documents/staff/{route}").text
            assert "Ann" in shown and "secret42" not in shown
