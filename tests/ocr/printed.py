"""Small invented scans."""

import io
import subprocess
from functools import cache

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from chunkwright.layout.document import assemble
from chunkwright.ocr.page import lay_out_scan, recognise
from chunkwright.ocr.tesseract import Tesseract

ENGINE = Tesseract(["eng", "chi_sim", "chi_tra"])


@cache
def font(size, chinese=False):
    if not chinese:
        return ImageFont.load_default(size)
    files = subprocess.check_output(
        ["fc-list", ":lang=zh-cn:lang=zh-tw", "--format=%{file}\n"], text=True
    ).split("\n")
    assert files[0], "These tests need a Chinese font, such as Debian's fonts-wqy-zenhei."
    return ImageFont.truetype(min(filter(None, files)), size)


class Paper:
    """In pixels at 200 dpi."""

    def __init__(self, width=1200, height=900):
        self.picture = Image.new("RGB", (width, height), "white")
        self.draw = ImageDraw.Draw(self.picture)

    def lines(self, x, y, lines, size=30, fill="black"):
        for number, text in enumerate(lines):
            self.draw.text((x, y + 1.45 * size * number), text, fill, font(size, not text.isascii()))
        return self

    def scanned(self, degrees=0):
        turned = self.picture.rotate(
            degrees, Image.Resampling.BICUBIC, expand=degrees % 90 == 0, fillcolor="white"
        )
        saved = io.BytesIO()
        turned.filter(ImageFilter.GaussianBlur(0.7)).save(saved, "JPEG", quality=70)
        return Image.open(saved)


def read(picture, **options):
    return assemble([lay_out_scan(recognise(picture, 1, ENGINE, **options))])


def chinese_notice(folder):
    lines = ["读者借阅图书，应当按照规定期限归还。", "逾期不还的，图书馆可以暂停其借阅资格。"]
    Paper(900, 260).lines(50, 60, lines, 40).picture.save(folder / "chinese.png", dpi=(200, 200))
    return folder / "chinese.png"
