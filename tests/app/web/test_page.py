"""The web page in a real browser. One module, so that one browser and one server do for all."""

import json
import re
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect

from chunkwright import Library
from chunkwright.model.blocks import AsideReason, Cell, Table
from chunkwright.model.chunk import ChunkKind
from chunkwright.model.markdown import captioned_table
from tests.app.web.page_files import ATTACK, ATTACK_NAME, RED_WORDS
from tests.app.web.page_steps import assert_lit_over_red_ink, open_document, open_hit, search
from tests.app.web.serving import served
from tests.files import QUICK, write_pdf, write_text

pytestmark = pytest.mark.xdist_group("page")


def test_a_hit_opens_with_its_box_over_its_words_on_upright_and_turned_pages(site, visit):
    page = visit(site.url)
    for number, word in enumerate(RED_WORDS.values(), 1):
        search(page, f'"{word}"')
        expect(page.locator(".hit mark")).to_have_text(word)
        expect(page.locator(".hit")).to_contain_text(
            re.compile(rf"inked.pdf p. {number}.*in text · keyword #1")
        )
        page.locator(".hit a").click()
        assert_lit_over_red_ink(page)
    page.reload()
    assert_lit_over_red_ink(page)
    page.go_back()
    expect(page.locator(".hit a")).to_be_focused()


def test_filters_pages_and_modes_show_what_the_api_gives(site, visit):
    def expect_hits(region, **asked):
        answer = httpx.get(f"{site.url}/api/search", params=asked).json()
        assert answer["hits"]
        links = region.locator(".hit header a")
        expect(links.last).to_have_attribute("title", answer["hits"][-1]["citation"])
        shown = links.evaluate_all("links => links.map(link => link.title)")
        assert shown == [hit["citation"] for hit in answer["hits"]]
        return answer["cursor"]

    page = visit(f"{site.url}#search?q=keeper+goat")
    cursor = expect_hits(page, q="keeper goat")
    page.get_by_role("button", name="Next").click()
    expect_hits(page, q="keeper goat", cursor=cursor)
    page.reload()
    expect_hits(page, q="keeper goat", cursor=cursor)
    page.get_by_role("button", name="Side by side").click()
    for mode in ("keyword", "vector", "hybrid"):
        expect_hits(page.get_by_role("region", name=mode), q="keeper goat", mode=mode)

    page = visit(f"{site.url}#search?q=keeper&mode=vector")
    page.get_by_text("Filters").click()
    page.get_by_label("Kind of chunk").select_option("table")
    expect_hits(page, q="keeper", mode="vector", kind="table")
    page.get_by_role("button", name="Add a field").click()
    page.get_by_label("Field", exact=True).fill("team")
    page.get_by_label("Value").fill("law")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Try other words, or clear the filters.")).to_be_visible()
    page.get_by_label("Kind of chunk").select_option("")
    expect_hits(page, q="keeper", mode="vector", file="regulation.docx")


def test_a_late_answer_does_not_replace_a_newer_one(site, visit):
    page, held = visit(f"{site.url}#inspect"), []
    page.route("**/api/documents?q=long*", lambda route: held.append(route))
    with page.expect_request("**/api/documents?q=long*"):
        page.get_by_label("Filter by name").fill("long")
    page.get_by_label("Filter by name").fill("inked")
    expect(page.locator("td a")).to_have_text(["inked.pdf"])
    held[0].fulfill(json=httpx.get(held[0].request.url).json())
    page.evaluate("fetch('api/health').then(answer => answer.json())")
    assert page.locator("td a").all_inner_texts() == ["inked.pdf"]


def test_a_long_document_draws_only_the_pages_near_the_view(site, visit):
    page, drawn = visit(site.url), set()
    page.on("request", lambda asked: drawn.update(map(int, re.findall(r"/pages/(\d+)", asked.url))))
    open_hit(page, '"capybara"')
    expect(page.locator("[data-page='200'] .lit")).to_be_in_viewport(ratio=1)
    expect(page.locator(".chunk[aria-current]")).to_be_in_viewport(ratio=1)
    assert page.locator(".sheet").count() == 234 and page.locator(".chunk").count() > 2000
    assert page.locator(".chunk:not(:empty)").count() < 100
    page.get_by_label("Go to page").fill("30")
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("Picture of page 30")).to_be_in_viewport()
    expect(page.get_by_text("Article 262 The keeper")).to_be_in_viewport()
    assert {30, 200} <= drawn <= {29, 30, 31, 199, 200, 201}


def test_boxes_chunks_and_text_set_aside_are_linked_both_ways(site, visit):
    page = visit(site.url)
    open_document(page, "report.pdf")
    page.locator(".box.text:has(.order:text-is('2'))").click()
    expect(page.locator(".chunk[aria-current] .number")).to_have_text("2")
    page.keyboard.press("j")
    expect(page.locator(".lit .order").first).to_have_text("3")
    page.locator(".chunk:has(td) .number").first.click()
    expect(page.locator(".box.table.lit").last).to_be_in_viewport()
    page.get_by_role("button", name="Order").click()
    page.reload()
    expect(page.locator(".box.table.lit").last).to_be_in_viewport()
    expect(page.locator(".box .order:visible")).to_have_count(0)
    places = page.locator(".box.table").evaluate_all("boxes => boxes.map(box => box.style.cssText)")
    assert len(places) == len(set(places))  # the parts of a split table would pile up and hide the page

    page.locator("#tab-aside").click()
    page.locator("details", has_text="Header").get_by_role("button").last.click()
    expect(page.locator(".box.aside.lit")).to_be_in_viewport()
    expect(page.locator(".lit .reason")).to_have_text("Header")

    open_document(page, "scanned.pdf")
    expect(page.locator("figcaption").last).to_contain_text(re.compile("Unread: .*OCR is off"))
    page.locator("#tab-details").click()
    expect(page.locator(".details")).to_contain_text(re.compile("Page 2.*OCR is off.*Read20In chunks20"))

    open_document(page, "regulation.docx")
    page.locator(".outline").get_by_role("button", name=re.compile("第六条 paragraph")).click()
    expect(page.locator(".chunk[aria-current]")).to_contain_text("遗失图书")


def test_the_chunks_of_a_changed_or_moved_file_still_show(site, visit):
    write_pdf(site.top / "docs" / "edited.pdf", "Something else.")
    (site.top / "docs" / "moved.pdf").rename(site.top / "moved.pdf")
    page = visit(site.url)
    for word, warning in [("walrus", "has changed"), ("narwhal", "has been moved")]:
        open_hit(page, f'"{word}"')
        expect(page.locator(".notice")).to_contain_text(warning)
        expect(page.locator(".sheet")).to_have_count(0)

    with Library(site.top / "store.db", model=site.model) as library:
        library.ingest(write_text(site.top / "docs" / "edited.pdf", "No longer a PDF."), jobs=1)
    search(page, '"walrus"')
    expect(page.locator(".hit .badge")).to_have_text("Stale")


def test_a_sample_is_reviewed_from_the_keyboard(site, visit):
    sample = httpx.get(f"{site.url}/api/review", params={"seed": 5}).json()["items"]
    page = visit(f"{site.url}#review?seed=5")
    for key, place in [("", 1), ("g", 2), ("b", 3), ("s", 4), ("g", 5), ("u", 4), ("Control+g", 4), ("b", 5)]:
        if key:
            page.keyboard.press(key)
        expect(page.locator(".specimen a")).to_have_attribute("title", sample[place - 1]["chunk"]["citation"])
    expect(page.locator(".tally")).to_have_text("1 good2 bad33% good")
    expect(page.locator(".crops .lit")).to_be_in_viewport()
    marks = map(json.loads, (site.top / "data" / "marks.jsonl").read_text().splitlines())
    expected = {
        sample[place]["chunk"]["id"]: verdict for place, verdict in [(0, "good"), (1, "bad"), (3, "bad")]
    }
    assert {mark["chunk_id"]: mark["verdict"] for mark in marks} == expected


def test_eval_reads_a_hit_marked_as_relevant(site, visit):
    page = visit(f"{site.url}#search?q=young+otter&mode=keyword")
    expect(page.locator(".hit")).to_have_count(3)
    for place, pressed in [(1, "true"), (0, "true"), (1, "false")]:
        page.locator(".relevant").nth(place).click()
        expect(page.locator(".relevant").nth(place)).to_have_attribute("aria-pressed", pressed)
    page.reload()
    expect(page.locator(".hit:has([aria-pressed=true])")).to_contain_text("otter was seen")
    flags = [page.locator(".saved code").inner_text(), "--store", site.top / "store.db", "--mode", "keyword"]
    command = [sys.executable, "-m", "chunkwright", "eval", *flags, "--model", site.model, "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert report["runs"]["keyword"]["questions"] == [{"id": 1, "recall": 1, "ndcg": 1, "mrr": 1}]


def test_markup_in_a_document_is_text_in_every_view(site, visit):
    def expect_text(**places):
        for selector, text in places.values():
            expect(page.locator(selector).filter(has_text=text).first).to_be_visible()
        expect(page.locator("main :is(img, script, #planted)")).to_have_count(0)

    page = visit(site.url)
    search(page, '"Meerkat"')
    page.keyboard.type(" a/b")  # the slash is a shortcut only outside a field
    expect(page.locator("#query")).to_have_value('"Meerkat" a/b')
    expect_text(cell=(".hit td", ATTACK), name=(".hit strong", ATTACK_NAME), section=(".section", ATTACK))
    search(page, '"planted"')
    expect_text(highlight=(".hit .prose", "id=planted>&amp;</mark>"))
    open_hit(page, '"Mongoose"')
    expect_text(text=(".prose", ATTACK), outline=(".outline", ATTACK), name=("h1", ATTACK_NAME))
    expect(page.locator(".chunk sup")).to_have_text("2")
    page.locator("#tab-aside").click()
    expect_text(aside=(".asides button", ATTACK), title=(".about", ATTACK))
    page.get_by_role("link", name="Overview").click()
    page.get_by_role("button", name=f"Delete {ATTACK_NAME}").click()
    expect_text(name=("td a", ATTACK_NAME), title=("td small", ATTACK), question=("dialog", ATTACK_NAME))


def test_a_store_behind_a_token_is_filled_reviewed_and_emptied(site, visit, tmp_path):
    write_text(tmp_path / "docs" / "broken.pdf", "Not a PDF.")
    with Library(tmp_path / "store.db") as library:
        library.ingest(tmp_path / "docs", **QUICK)
    with served(tmp_path / "store.db", "--token", "sixteen-characters") as url:
        page = visit(f"{url}#overview", refusals=[401, 409])
        for token, complaints in [("wrong", 1), ("sixteen-characters", 0)]:
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text("That is not the token.")).to_have_count(complaints)
        expect(page.locator(".problems")).to_contain_text(re.compile(r"broken.pdf\s*Failed.+"))

        for name in ("inked.pdf", ATTACK_NAME, "inked.pdf"):
            page.locator("[type=file]").set_input_files(site.top / "docs" / name)
            expect(page.locator("td a", has_text=name)).to_be_visible()
        page.get_by_role("button", name="Replace").click()
        expect(page.locator(".log a")).to_have_count(3)
        held = int(page.locator(".totals dd").nth(2).inner_text())
        bars = page.locator(".plot title").all_text_contents()
        assert (
            sum(int(bar.split()[2]) for bar in bars)
            == held
            == int(page.locator(".totals dd").nth(3).inner_text())
        )

        page.goto(f"{url}#search?q=otter&mode=compare")
        expect(page.get_by_role("region", name="Vector")).to_contain_text("No vectors to search")
        page.goto(f"{url}#review?order=suspicious")
        seen = []
        for place in range(1, held + 1):
            expect(page.locator(".specimen footer")).to_contain_text(f"{place} of {held}")
            seen.append(page.locator(".specimen").inner_text())
            if "young" in seen[-1]:
                assert_lit_over_red_ink(page)
            expect(page.locator(".reading :is(img, script, #planted)")).to_have_count(0)
            page.keyboard.press("s")
        expect(page.get_by_text("That was the whole sample")).to_be_visible()
        assert sum("young" in card for card in seen) == 3 and f"Meerkat {ATTACK}" in "".join(seen)

        page.goto(f"{url}#overview?name=inked")
        for answer, left in [("Cancel", 1), ("Delete", 0)]:
            page.get_by_role("button", name="Delete inked.pdf").click()
            page.get_by_role("dialog").get_by_role("button", name=answer).click()
            expect(page.locator("td a")).to_have_count(left)
        page.close()


def test_the_language_follows_the_browser_until_it_is_switched(site, visit):
    page = visit(
        f"{site.url}#search?q=遗失图书&mode=keyword", locale="zh-CN", viewport={"width": 390, "height": 800}
    )
    expect(page.locator(".hit").first).to_contain_text(re.compile(r"第 [\d–]+ 段.*关键词第 1 名"))
    page.get_by_role("button", name="English").click()
    page.reload()
    expect(page.locator(".hit").first).to_contain_text("keyword #1")
    assert page.evaluate("[document.documentElement.lang, document.documentElement.scrollWidth]") == [
        "en",
        390,
    ]

    en, zh = (
        page.evaluate(f"import('/static/js/words/{code}.js').then(m => m.default)") for code in ("en", "zh")
    )
    blanks = [{key: set(re.findall(r"\{\w+\}", text)) for key, text in each.items()} for each in (en, zh)]
    assert blanks[0] == blanks[1]
    schemas = httpx.get(f"{site.url}/openapi.json").json()["components"]["schemas"]
    named = {
        "aside": AsideReason.__args__,
        "kind": ChunkKind.__args__,
        "status": schemas["Document"]["properties"]["status"]["enum"],
        "suspect": schemas["ReviewItem"]["properties"]["reasons"]["items"]["enum"],
    }
    assert {f"{group}.{name}" for group, names in named.items() for name in names} <= set(en)


def test_keyword_search_says_when_a_quoted_phrase_is_why_nothing_was_found(site, visit):
    for locale, words in (("en-US", "No passage holds “goat goat”"), ("zh-CN", "没有段落包含“goat goat”")):
        page = visit(f'{site.url}#search?q="goat+goat"+keeper&mode=compare', locale=locale)
        expect(page.get_by_text(words)).to_have_count(1)
        expect(page.locator("ol.hits")).to_have_count(2)


@pytest.mark.parametrize("span", [1, 2])
def test_a_table_stands_between_its_caption_and_its_note(site, visit, span):
    table = Table((Cell(0, 0, "Quay", column_span=span), Cell(1, 0, "North"), Cell(1, 1, "4")))
    cells = [cell._asdict() for cell in table.cells]
    chunk = {"text": f"{captioned_table('Boats', table)}\n\nSource: the log."}
    shown = visit(site.url).evaluate(
        """async (chunk) => {
          const main = document.querySelector("[type=module]").src;
          const { chunkBody } = await import(new URL("parts/chunk.js", main));
          return chunkBody(chunk).map((part) => [part].flat().map((node) => node.textContent).join(""));
        }""",
        chunk | {"table": {"header_rows": 1, "cells": cells}},
    )
    assert shown == ["Boats", "QuayNorth4", "Source: the log."]
