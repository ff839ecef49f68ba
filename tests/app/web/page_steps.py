"""What several tests of the page do."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

# A sheet is drawn anew a frame and `DWELL` (inspect/pages.js) after a turn or a scroll. Timers fire in order,
# so this one must be the longer. All is then measured in one step, in which no element can be replaced.
MEASURE = """async (selector) => {
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  await new Promise((done) => setTimeout(done, 120));
  await document.querySelector(`.sheet:has(${selector}) img`).decode();
  return [`.sheet:has(${selector})`, selector, ".pages, .crops"].map(
    (each) => document.querySelector(each).getBoundingClientRect().toJSON());
}"""


def search(page, words):
    page.goto(page.url.partition("#")[0] + "#search?mode=keyword")
    expect(page.locator("#query")).to_have_value("")
    page.locator("#query").fill(words)
    page.keyboard.press("Enter")
    expect(page.locator(".hit").first).to_contain_text(words.strip('"'))


def open_hit(page, words):
    search(page, words)
    page.locator(".hit .why").first.click()
    expect(page.locator(".chunk[aria-current]")).to_contain_text(words.strip('"'))


def open_document(page, name):
    page.goto(page.url.partition("#")[0] + "#inspect")
    page.get_by_label("Filter by name").fill(name)
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name=name).click()


def assert_lit_over_red_ink(page, selector=".box.lit"):
    expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    expect(page.locator(f".sheet:has({selector}) img")).to_be_attached()
    sheet, box, window = page.evaluate(MEASURE, selector)
    pixels = np.asarray(Image.open(BytesIO(page.screenshot())).convert("RGB")).astype(int)
    red, green = pixels[..., 0], pixels[..., 1]
    rows, columns = np.nonzero((red - green > 110) & (green < 130))
    bottom = min(each["y"] + each["height"] for each in (sheet, window))
    inside = (max(sheet["y"], window["y"]) < rows) & (rows < bottom)
    inside &= (window["x"] < columns) & (columns < window["x"] + window["width"])
    ink = [columns[inside].min(), rows[inside].min(), columns[inside].max(), rows[inside].max()]
    assert ink == pytest.approx(
        [box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]], abs=7
    )
    return box
