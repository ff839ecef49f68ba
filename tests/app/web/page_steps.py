"""What several tests of the page do."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect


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
    lit = page.locator(selector)
    expect(lit).to_be_in_viewport(ratio=1)
    page.locator(f".sheet:has({selector}) img").evaluate("picture => picture.decode()")
    sheet, box = page.locator(f".sheet:has({selector})").bounding_box(), lit.bounding_box()
    window = page.locator(".pages, .crops").bounding_box()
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
