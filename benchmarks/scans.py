"""Turns born-digital pages into scans, and measures OCR against their text and beside bare Tesseract."""

import argparse
import os
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageFilter
from rapidfuzz.distance import Levenshtein

from benchmarks.measuring import compile_ours, measure, print_table
from chunkwright.model.account import count_characters

DPI, BLUR, JPEG_QUALITY = 200, 0.8, 60
SKEWS = (0.3, 1.5)  # degrees, either way
AMOUNT = re.compile(r"(?<![\d.,])-?(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)%?(?![.,]?\d)")


def write_pages(path, count, folder):
    """Each chosen page three times: as it is, as a picture, and as a PDF of that picture."""
    with pdfium.PdfDocument(path) as document:
        step = max(1, len(document) // count)
        for index in list(range(step // 2, len(document), step))[:count]:
            name = path.stem if len(document) == 1 else f"{path.stem}-{index + 1}"
            with pdfium.PdfDocument.new() as single:
                single.import_pages(document, [index])
                single.save(folder / "born" / f"{name}.pdf")
            picture = scanned(document[index].render(DPI / 72, grayscale=True).to_pil(), random.Random(name))
            for target in (folder / "pictures" / f"{name}.jpg", folder / "scans" / f"{name}.pdf"):
                picture.save(target, quality=JPEG_QUALITY, dpi=(DPI, DPI))


def scanned(picture, chance):
    skew = chance.choice([-1, 1]) * chance.uniform(*SKEWS)
    return picture.rotate(skew, Image.Resampling.BICUBIC, fillcolor=255).filter(
        ImageFilter.GaussianBlur(BLUR)
    )


def convert(folder, out, *flags):
    return measure(
        [sys.executable, "-m", "chunkwright", "convert", folder, "--out", out, "--jobs", 1, *flags]
    )


def text_pairs(truth, folder, suffix):
    """Each page's own text, and what was recognised."""
    paths = [(path, folder / f"{path.stem}{suffix}") for path in truth.glob("*.md")]
    return [[path.read_text("utf-8") if path.exists() else "" for path in pair] for pair in paths]


def characters(text):
    """Without white space or Markdown's signs."""
    return "".join(character for character in text if character not in "#|\\" and count_characters(character))


def exact_amounts(texts):
    """How many numbers with a comma or a point come out with every digit and sign, and how many there are."""
    pairs = [[Counter(AMOUNT.findall(text)) for text in pair] for pair in texts]
    return sum((want & got).total() for want, got in pairs), sum(want.total() for want, _ in pairs)


def error_rate(texts):
    pairs = [(characters(want), characters(got)) for want, got in texts]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(want) for want, _ in pairs)


def row(name, texts, cpu, bare_cpu):
    exact, amounts = exact_amounts(texts)
    share = f"{exact / amounts:.1%} of {amounts}" if amounts else "none"
    return name, f"{error_rate(texts):.2%}", share, f"{cpu / len(texts):.2f}", f"{cpu / bare_cpu:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="PDF files, or folders of them")
    parser.add_argument("--pages", type=int, default=20, help="of each file, evenly spread")
    parser.add_argument("--lang", default="eng", help="for bare Tesseract; we are told nothing")
    parser.add_argument("--engine", help="ours, if not the default")
    parser.add_argument("--keep", type=Path, help="a folder for our Markdown, to score it")
    arguments = parser.parse_args()
    os.environ["OMP_THREAD_LIMIT"] = "1"  # Tesseract's cheapest way
    compile_ours()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in ("born", "pictures", "scans", "bare"):
            (folder / name).mkdir()
        for path in arguments.paths:
            for file in sorted(path.glob("*.pdf")) if path.is_dir() else [path]:
                write_pages(file, arguments.pages, folder)
        pictures = sorted((folder / "pictures").iterdir())
        convert(folder / "born", folder / "truth", "--ocr", "off")
        flags = ["--ocr-engine", arguments.engine] if arguments.engine else []
        ours = convert(folder / "scans", folder / "ours", *flags).cpu_seconds
        commands = (["tesseract", p, folder / "bare" / p.stem, "-l", arguments.lang] for p in pictures)
        bare = sum(measure(command).cpu_seconds for command in commands)
        rows = [
            row("chunkwright", text_pairs(folder / "truth", folder / "ours", ".md"), ours, bare),
            row("tesseract", text_pairs(folder / "truth", folder / "bare", ".txt"), bare, bare),
        ]
        if arguments.keep:
            shutil.copytree(folder / "ours", arguments.keep, dirs_exist_ok=True)
    print_table(
        [
            f"{len(pictures)} pages",
            "Character errors",
            "Exact amounts",
            "CPU seconds a page",
            "CPU / Tesseract's",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
