"""Turns born-digital pages into scans, and measures OCR against their text and beside bare Tesseract."""

import argparse
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageFilter
from rapidfuzz.distance import Levenshtein

from benchmarks.measuring import compile_ours, measure, print_table
from chunkwright.model.account import count_characters

DPI, BLUR, JPEG_QUALITY = 200, 0.8, 60
SKEWS = (0.3, 1.5)  # degrees, either way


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


def characters(path):
    """Without white space or Markdown's signs."""
    text = path.read_text("utf-8") if path.exists() else ""
    return "".join(character for character in text if character not in "#|\\" and count_characters(character))


def error_rate(truth, folder, suffix):
    pairs = [(characters(path), characters(folder / f"{path.stem}{suffix}")) for path in truth.glob("*.md")]
    return sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(want) for want, _ in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="PDF files, or folders of them")
    parser.add_argument("--pages", type=int, default=20, help="of each file, evenly spread")
    parser.add_argument("--lang", default="eng", help="for bare Tesseract; we are told nothing")
    parser.add_argument("--engine", default="tesseract", help="ours")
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
        ours = convert(folder / "scans", folder / "ours", "--ocr-engine", arguments.engine).cpu_seconds
        commands = (["tesseract", p, folder / "bare" / p.stem, "-l", arguments.lang] for p in pictures)
        bare = sum(measure(command).cpu_seconds for command in commands)
        rows = [
            (
                name,
                f"{error_rate(folder / 'truth', folder / out, suffix):.2%}",
                f"{cpu / len(pictures):.2f}",
                f"{cpu / bare:.2f}",
            )
            for name, out, suffix, cpu in (
                ("chunkwright", "ours", ".md", ours),
                ("tesseract", "bare", ".txt", bare),
            )
        ]
        if arguments.keep:
            shutil.copytree(folder / "ours", arguments.keep, dirs_exist_ok=True)
    print_table(
        [f"{len(pictures)} pages", "Character errors", "CPU seconds a page", "CPU / Tesseract's"], rows
    )


if __name__ == "__main__":
    main()
