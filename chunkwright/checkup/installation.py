"""Each part that Chunkwright leans on is given a small job."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from chunkwright.checkup.findings import Check, Finding, checked, expect
from chunkwright.checkup.store_trial import STEPS, StoreTrial
from chunkwright.embedding.embedder import load_embedder
from chunkwright.embedding.names import is_endpoint, is_object, model_folder
from chunkwright.ingest.legacy.libreoffice import convert
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.ocr.engine import Engine, OcrError
from chunkwright.ocr.engines import Incomplete, choose_engine, lacks_data
from chunkwright.ocr.paired import Paired
from chunkwright.store import open_store
from chunkwright.store.protocol import MAX_HITS
from chunkwright.sync.settings import DEFAULTS

OCR_SECONDS = 120
_NUMBER = "20487315"  # every language has digits
_SLIDES = b"""<?xml version="1.0"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
office:mimetype="application/vnd.oasis.opendocument.presentation">
<office:body><office:presentation/></office:body></office:document>"""
# By the component's name: a format, the one that it becomes, and a file.
_OFFICE_SAMPLES = {
    "writer": ("rtf", "docx", rb"{\rtf1 Sample}"),
    "calc": ("csv", "xlsx", b"1,2"),
    "impress": ("fodp", "pptx", _SLIDES),
}


def check_sqlite() -> Check:
    def trial() -> str:
        with TemporaryDirectory() as folder, closing(open_store([f"{folder}/0"], create=True)) as store:
            steps = StoreTrial(store, DEFAULTS, lambda: len(store.sample(MAX_HITS)))
            for step in (StoreTrial.write, *STEPS):
                step(steps)
        return f"{sqlite3.sqlite_version} with FTS5 writes, searches and deletes."

    return checked("sqlite", trial, "The temporary folder must also have room.")


def check_ocr(options: ReadOptions) -> Check:
    def trial() -> str:
        try:
            engine = choose_engine(options.ocr_engine, options.ocr_languages)
        except OcrError as error:
            is_wanted = options.ocr_engine or options.ocr_languages
            raise Finding(
                "Scans cannot be read.", f"{error}.", "failed" if is_wanted else "absent"
            ) from error
        installed = engine.installed if isinstance(engine, Incomplete) else engine
        parts = (engine.tesseract, engine.rapid) if isinstance(engine, Paired) else (installed,)
        works = f"Scans are read by {' and '.join(map(_tried, parts))}"
        if missing := [language for language in engine.languages if language not in installed.languages]:
            raise Finding(f"{works} only.", f"{lacks_data(missing)}.", "absent")
        return f"{works}."

    return checked("ocr", trial, "Install the OCR engine and its language data again.")


def _tried(engine: Engine) -> str:
    picture = Image.new("L", (400, 80))
    ImageDraw.Draw(picture).text((10, 10), _NUMBER, 255, ImageFont.load_default(40))
    line = np.asarray(ImageOps.invert(picture.crop(picture.getbbox())))
    name = type(engine).__name__
    for language in engine.languages:
        [reading] = engine.read([line], language, OCR_SECONDS)
        expect(
            any(map(str.isdigit, reading.text)), f"{name}'s {language} read {_NUMBER} as {reading.text!r}."
        )
    return f"{name} ({', '.join(engine.languages)})"


def check_libreoffice() -> Check:
    def trial() -> str:
        lacking = [name for name, sample in _OFFICE_SAMPLES.items() if not _converts(*sample)]
        expect(len(lacking) < len(_OFFICE_SAMPLES), "It is installed, but converts nothing.")
        if lacking:
            packages = " ".join(f"libreoffice-{name}" for name in lacking)
            raise Finding(
                f"It lacks {' and '.join(lacking)}.", f"On Debian, apt install {packages}.", "absent"
            )
        return "It converts documents, workbooks and slides of older formats."

    return checked("libreoffice", trial, "Install it again, with Writer, Calc and Impress.")


def _converts(file_format: str, modern_format: str, content: bytes) -> bool:
    try:
        return bool(convert(content, "sample", file_format, modern_format))
    except ReadError as error:
        if str(error).startswith("unsupported"):
            remedy = "For .doc, .ppt and the like, install it: on Debian, apt install libreoffice."
            raise Finding("It is not installed.", remedy, "absent") from error
        return False


def check_model(name: str, requested: str | None, *, download: bool) -> Check:
    def trial() -> str:
        if is_object(name):
            raise Finding("The store's embedder is an object of your own.", "Try it in a search.", "skipped")
        if is_endpoint(name) and not requested:
            raise Finding("The store's model is on a server.", "To send it a text, give --model.", "skipped")
        if not (download or is_endpoint(name) or _is_here(name)):
            remedy = "The first ingest downloads it, or give --download."
            raise Finding(f"{name} is not on this machine.", remedy, "absent")
        embedder = load_embedder(name, requested)
        rows = embedder.embed_documents(["Rivers flood in spring.", "The deposit is refunded in a month."])
        other, answer = rows @ embedder.embed_query("When is the deposit refunded?")
        expect(answer > other, f"{name} does not put an answer nearer its question than another text.")
        return f"{name} gives sensible vectors of {rows.shape[1]} dimensions."

    return checked("model", trial, "Check --model, the network, and the model's files or key.")


def _is_here(name: str) -> bool:
    """Chunking alone fetches a model's tokenizer and settings, and not its weights."""
    folder = model_folder(name)
    has_weights = folder and any(path.suffix in (".safetensors", ".bin") for path in folder.iterdir())
    return Path(name).is_absolute() or bool(has_weights)
