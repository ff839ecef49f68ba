"""Takes the README's picture of the web page from fixtures/: `python -m scripts.picture`."""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from chunkwright import Library
from scripts.browser import launch_chromium
from tests.app.web.serving import served

ROOT = Path(__file__).parents[1]

with TemporaryDirectory() as scratch:
    store = Path(scratch, "picture.db")
    with Library(store) as library:
        library.ingest(ROOT / "fixtures" / "report.pdf", vectors=False)
    with served(store) as url, sync_playwright() as playwright, launch_chromium(playwright) as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 800}, device_scale_factor=1.5, locale="en")
        page.goto(f"{url}/#search?q=spillway&kind=table")
        page.locator(".hit a").first.click()
        page.locator(".sheet:has(.lit) img").evaluate("picture => picture.decode()")
        shot = Image.open(BytesIO(page.screenshot())).convert("RGB")

shot.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(
    ROOT / "docs" / "web.png", optimize=True
)
