"""Search, Review and Overview in a real browser: what they save, keep and tell apart."""

import csv
import json
import os
import re
import shutil
import subprocess
from datetime import datetime
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from chunkwright import Library, read_questions
from tests.app.web.page_files import ATTACK
from tests.app.web.serving import served
from tests.files import QUICK, write_pdf, write_text

pytestmark = pytest.mark.xdist_group("page")

FORMULA = "=HYPERLINK(1) is a formula."
RULES = "The lock gates are opened at dawn."
FIELDS = {
    "one": {"team": "法务", "year": 2023, "due": "2024-05-06T10:00", "$code": "007"},
    "two": {"team": ATTACK, "year": 2024, "due": "2024-05-07", "signed": True},
    "three": {"team": "a=b; c&d", "year": "2024", "serial": 2**60 + 1},
}
TIMES = {"one": "2024-05-05T15:59Z", "two": "2024-05-05T16:01Z", "three": "2024-05-06T16:01Z"}


def write_sources(north, south):
    rows = "".join(f"<tr><td>Q{n}<td>{n * 7}<td>Dredged last spring" for n in range(25))
    merged = "<tr><td rowspan=2>商誉<td>甲<td>1<tr><td>乙组<td>2"
    write_text(north / "quays.html", f"<table><tr><th>Quay<th>Boats<th>State{rows}{merged}</table>")
    for name, fields in FIELDS.items():
        path = write_text(north / "memos" / f"{name}.txt", f"Memo {name} is about the ferry.")
        write_text(path.with_name(f"{path.name}.meta.json"), json.dumps(fields))
        os.utime(path, (datetime.fromisoformat(TIMES[name]).timestamp(),) * 2)
    for folder in [south, north, *(north / f"wharf{n}" for n in range(4))]:
        write_text(folder / "rules.txt", RULES)
    for number in range(20):
        write_text(south / f"berth{number}.txt", f"Berth {number} is kept for the pilot.")
    write_text(south / "sum.txt", FORMULA)


@pytest.fixture(scope="module")
def harbour(browser, tmp_path_factory):
    top = tmp_path_factory.mktemp("harbour")
    write_sources(top / "north", top / "south")
    with Library(top / "store.db") as library:
        library.ingest(top / "north", top / "south", max_tokens=3000, **QUICK)
    with served(top / "store.db", "--data", top / "data") as url:
        yield SimpleNamespace(url=url, top=top, api=f"{url}/api")


@pytest.fixture
def marks(harbour):
    """Gives the verdicts in the file, which starts empty."""
    (file := harbour.top / "data" / "marks.jsonl").unlink(missing_ok=True)
    return lambda: [json.loads(line)["verdict"] for line in file.read_text("utf-8").splitlines()]


def expect_memos(page, *names):
    for name in names:
        expect(page.locator(".hit header strong", has_text=f"memos/{name}.txt")).to_be_visible()
    expect(page.locator(".hit") if names else page.get_by_text("Nothing found")).to_have_count(
        len(names) or 1
    )


def expect_place(page, place):
    expect(page.locator(".specimen footer")).to_contain_text(re.compile(rf"^(第 )?{place} "))


def test_a_table_hit_shows_and_saves_the_rows_that_matched(harbour, visit):
    page = visit(f"{harbour.url}#search?q=Was+Q23+dredged")
    shown = page.locator(".hit tr:visible")
    expect(shown).to_have_text(["QuayBoatsState", "Q23161Dredged last spring"])
    page.locator(".relevant").dblclick()
    expect(page.locator(".saved")).to_contain_text("1 question")
    page.reload()
    expect(page.locator(".relevant")).to_have_attribute("aria-pressed", "true")
    [question] = read_questions(harbour.top / "data" / "questions.jsonl")
    assert re.findall(r"Q\d+", question.relevant[0].text) == ["Q23"]
    page.get_by_role("button", name="Show 26 more rows").click()
    expect(shown).to_have_count(28)
    page.goto(f"{harbour.url}#search?q=乙组")
    expect(shown).to_have_text(["QuayBoatsState", "商誉甲1", "乙组2"])


def test_dates_filter_in_the_time_zone_that_shows_them(harbour, visit):
    address = f"{harbour.url}#search?q=ferry&since=2024-05-06&until=2024-05-06"
    for zone, name in [("Asia/Shanghai", "two"), ("America/New_York", "three")]:
        page = visit(address, timezone_id=zone)
        expect_memos(page, name)
        expect(page.locator(".hit .origin")).to_contain_text("May 6, 2024")


def test_own_fields_filter_without_json(harbour, visit):
    page = visit(f"{harbour.url}#search?q=ferry", refusals=[422])
    page.get_by_text("Filters").click()
    page.get_by_role("button", name="Add a field").click()
    name, value = (page.get_by_label(label, exact=True).last for label in ("Field", "Value"))
    name.fill("team")
    value.focus()
    expect(page.locator("#field-values option")).to_have_count(3)
    expect(page.locator("#field-names option")).to_have_count(6)

    def ask(field, test, text):
        name.fill(field)
        page.get_by_label("Comparison").last.select_option(label=test)
        value.fill(text)
        with page.expect_response("**/api/search?*where=*"):
            value.press("Enter")

    for condition, found in [
        (("team", "is", ATTACK), ["two"]),
        (("team", "is not", "a=b; c&d"), ["one", "two"]),
        (("$code", "is", "007"), ["one"]),
        (("signed", "is", "true"), ["two"]),
        (("serial", "is", str(2**60 + 1)), ["three"]),
        (("due", "at most", "2024-05-06"), ["one"]),
        (("year", "is", "2024"), ["two", "three"]),
    ]:
        ask(*condition)
        expect_memos(page, *found)
    page.get_by_role("button", name="Add a field").click()
    ask("year", "at least", "2024")
    page.reload()
    expect_memos(page, "two")
    expect(page.locator(".origin")).to_contain_text(ATTACK)
    ask("year", "at least", "soon")
    expect(page.get_by_role("alert")).to_contain_text("takes either numbers, or dates")


def test_files_are_offered_and_found_by_a_part_of_their_name_or_by_source(harbour, visit):
    page = visit(f"{harbour.url}#search?q=ferry")
    page.get_by_text("Filters").click()
    page.get_by_label("File name").fill("MEMOS/t")
    expect(page.locator("#files option[value^='memos/t']")).to_have_count(2)
    expect(page.locator("#files option")).to_have_count(2)
    for text, found in [("MEMOS/t", ["two", "three"]), ("absent", []), ("one.txt", ["one"])]:
        page.get_by_label("File name").fill(text)
        page.keyboard.press("Enter")
        expect_memos(page, *found)
    page.get_by_label("Source").select_option(str(harbour.top / "south"))
    expect_memos(page)


def test_copies_link_to_their_places_and_namesakes_look_different(harbour, visit):
    page = visit(f"{harbour.url}#search?q=lock+gates")
    expect(page.locator(".copies a:visible")).to_have_count(3)
    page.get_by_text("2 more places").click()
    links = page.locator(".hit a:visible")
    expect(links).to_have_count(6)
    assert len(set(links.evaluate_all("links => links.map(link => link.href)"))) == 6
    assert len(set(page.locator(".copies li").all_inner_texts())) == 5
    page.locator(".copies a", has_text="wharf3").click()
    expect(page.locator("h1")).to_contain_text("wharf3/rules.txt")
    expect(page.locator(".chunk[aria-current]")).to_contain_text(RULES)

    page.goto(f"{harbour.url}#overview?name=rules")
    expect(page.locator("td.name")).to_have_count(6)
    assert len(set(page.locator("td.name").all_inner_texts())) == 6


def test_a_poor_match_gets_a_notice(harbour, visit):
    page = visit(f"{harbour.url}#search?mode=keyword&q=Which+volcano+erupted+beside+the+glacier+at+dawn")
    expect(page.locator(".columns .notice")).to_contain_text("Nothing matched well")
    page.goto(f"{harbour.url}#search?mode=keyword&q=ferry")
    expect(page.locator(".hit")).to_have_count(3)
    expect(page.locator(".columns .notice")).to_have_count(0)


def test_next_is_disabled_on_a_full_last_page(harbour, visit):
    for address in ("search?q=pilot", "overview?"):
        page = visit(f"{harbour.url}#{address}")
        page.get_by_role("button", name="Next").click()
        expect(page.get_by_role("button", name="Previous")).to_be_enabled()
        expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_a_double_click_or_a_held_key_marks_one_chunk(harbour, visit, marks):
    def expect_marked(count):
        page.evaluate("fetch('api/health').then(answer => answer.json())")  # by now, any mark has been sent
        assert methods.count("PUT") == count
        expect_place(page, count + 1)

    page, methods = visit(f"{harbour.url}#review?seed=1"), []
    page.on("request", lambda request: methods.append(request.method))
    page.locator(".verdicts .good").hover()
    for count in (1, 2):  # the first is saved before the second comes
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect_marked(1)
    for key, count in [("Enter", 2), ("g", 3)]:
        for _ in range(3):
            page.keyboard.down(key)
            expect_marked(count)
        page.keyboard.up(key)
    page.keyboard.press("b")
    expect(page.locator(".tally")).to_contain_text("3 good1 bad")
    assert marks() == ["good", "good", "good", "bad"]


def test_review_keeps_its_place_and_undo(harbour, visit, marks):
    page = visit(f"{harbour.url}#review")
    for place, key in enumerate("gsb", 1):
        expect_place(page, place)
        page.keyboard.press(key)
    expect_place(page, 4)
    fourth = page.locator(".specimen a").get_attribute("href")
    page.locator(".specimen a").click()
    expect(page.locator(".chunk[aria-current]")).to_be_visible()
    for step in (page.go_back, page.locator("#language").click, page.reload):
        step()
        expect_place(page, 4)
        expect(page.locator(".specimen a")).to_have_attribute("href", fourth)
    page.locator("#order-marks").click()
    expect(page.locator(".marks li")).to_have_count(2)
    page.locator("#order-random").click()
    for place in (4, 3):
        expect_place(page, place)
        page.keyboard.press("u")
    expect_place(page, 2)
    assert marks() == ["good"]


def test_marks_are_listed_changed_and_exported_as_text(harbour, visit, marks):
    by_hand = {"chunk_id": "gone", "verdict": "bad", "text": ATTACK, "marked": 7}
    write_text(harbour.top / "data" / "marks.jsonl", json.dumps(by_hand))
    [hit] = httpx.get(f"{harbour.api}/search?q=formula").json()["hits"]
    httpx.put(f"{harbour.api}/marks/{hit['id']}", json={"verdict": "good"})
    page = visit(f"{harbour.url}#review?order=marks")
    expect(page.locator(".marks .prose")).to_have_text([FORMULA, ATTACK])
    expect(page.locator(".marks li").last).to_contain_text("No longer in the store")
    page.get_by_role("button", name="Change to bad").click()
    expect(page.locator(".tally")).to_contain_text("0 good2 bad")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [f"'{FORMULA}", ATTACK]
    page.get_by_role("button", name="Unmark").last.click()
    expect(page.locator(".marks li")).to_have_count(1)
    assert marks() == ["bad"]
    page.locator(".marks li a").click()
    expect(page.locator(".chunk[aria-current]")).to_contain_text(FORMULA)


def test_the_filters_and_the_review_fit_a_narrow_phone(harbour, visit):
    page = visit(f"{harbour.url}#search?q=ferry&not=team%3Dx", viewport={"width": 360, "height": 700})
    expect(page.locator(".hit")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.goto(f"{harbour.url}#review")
    expect_place(page, 1)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.skipif(not shutil.which("zip"), reason="Python cannot write an encrypted archive")
def test_an_archive_with_a_locked_file_takes_its_password(harbour, visit, tmp_path):
    write_text(tmp_path / "nest.txt", "The plover nests here.")
    subprocess.run(["zip", "-qP", "sesame", "locked.zip", "nest.txt"], cwd=tmp_path, check=True)
    page = visit(f"{harbour.url}#overview?name=nest")
    page.locator(".drop input").set_input_files(tmp_path / "locked.zip")
    page.get_by_label("Password").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_contain_text("Complete")
    expect(page.locator(".failures li")).to_have_count(0)


def test_a_failed_upload_stays_and_an_encrypted_one_takes_its_password(harbour, visit, tmp_path):
    write_pdf(locked := tmp_path / "locked.pdf", "The heron is secret.", password="open sesame")
    page, asked = visit(f"{harbour.url}#review", refusals=[422]), []
    page.on("request", lambda request: asked.append(request.url))
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".totals")).to_be_visible()
    assert f"{harbour.api}/status" not in asked  # which reads every document
    page.get_by_role("button", name="Give uploads a field").click()
    page.get_by_label("Field", exact=True).fill("floor")
    page.get_by_label("Value").fill("3")
    page.locator(".drop input").set_input_files([write_text(tmp_path / "<b>.pdf", "No PDF."), locked])
    page.get_by_role("link", name="Search").click()
    page.get_by_role("link", name="Overview").click()
    failures = page.locator(".failures [role=alert]")
    expect(failures).to_contain_text(["<b>.pdf: corrupt", "locked.pdf is encrypted"])
    page.get_by_label("Password").fill("wrong")
    page.keyboard.press("Enter")
    expect(failures.last).to_contain_text("That is not the password")

    page.locator("#language").click()
    page.reload()
    expect(failures).to_contain_text(["<b>.pdf: corrupt", "locked.pdf 的密码不正确"])
    page.get_by_label("密码").fill("open sesame")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="重新选择文件").click()
    chooser.value.set_files(locked)
    expect(page.locator(".log a")).to_have_text("locked.pdf")
    [hit] = httpx.get(f"{harbour.api}/search?q=heron").json()["hits"]
    assert hit["meta"] == {"floor": 3}
    assert "sesame" not in page.evaluate("JSON.stringify([{ ...localStorage }, { ...sessionStorage }])")
    page.get_by_role("button", name="关闭", exact=True).click()
    page.reload()
    expect(page.locator(".totals")).to_be_visible()
    expect(failures).to_have_count(0)
