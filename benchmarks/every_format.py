"""Seeded files of every format that can be read, with files inside them where a format allows."""

import shutil
import subprocess
import tempfile
from email.message import EmailMessage
from pathlib import Path
from unittest.mock import patch
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pptx
from compressed_rtf import compress
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from benchmarks.binary_workbook import write_xlsb
from benchmarks.books import write_epub
from benchmarks.small_files import write_small
from chunkwright.ingest.formats import FORMATS
from scripts.fixtures.judgment import write_judgment
from scripts.fixtures.report import write_report
from tests.ingest.mail import test_msg as mapi
from tests.ingest.mail.compound import compound_file

FIXTURES = Path(__file__).parents[1] / "fixtures"
SUFFIXES = {name: known.extensions.split()[0] for name, known in FORMATS.items()}
SLOW_FORMATS = [name for name, known in FORMATS.items() if known.effort.each >= 1]  # OCR and LibreOffice
LIBREOFFICE_FORMATS = [name for name, known in FORMATS.items() if known.reader.startswith("legacy")]
QUICK_SUFFIXES = [suffix for name, suffix in SUFFIXES.items() if name not in SLOW_FORMATS]
_INNER, _FLAT_SUFFIXES = "inner", (".txt", ".html", ".csv", ".docx")
_SAVED_FROM = {
    **dict.fromkeys((".doc", ".rtf", ".odt"), "contract.docx"),
    **dict.fromkeys((".xls", ".ods"), "charted.xlsx"),
    **dict.fromkeys((".ppt", ".odp"), "charted.pptx"),
}


def write_any(path, dice):
    """A format that has no writer here fails, so that a new one cannot be missed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _WRITERS.get(path.suffix, write_small)(path, dice)
    return path


def write_every_format(folder, dice, *, libreoffice=True):
    folder.mkdir(parents=True)
    for path in (*FIXTURES.glob("*.docx"), *FIXTURES.glob("*.png"), FIXTURES / "report.pdf"):
        shutil.copy(path, folder)
    _chart_in_sheet(write_small(folder / "charted.xlsx", dice))
    _chart_on_slide(write_small(folder / "charted.pptx", dice))
    write_any(folder / "rich.msg", dice)
    # Damage to a packed stream would mostly end it, rather than change what it draws.
    with patch("reportlab.rl_config.pageCompression", 0):
        write_judgment(folder / "unpacked-judgment.pdf")
        write_report(folder / "unpacked-report.pdf")
        for name, suffix in SUFFIXES.items():
            if name in LIBREOFFICE_FORMATS and not libreoffice:
                continue
            if suffix in _SAVED_FROM:
                _save_as(folder / _SAVED_FROM[suffix], suffix, folder.parent.parent / "profile")
            else:
                write_any(folder / f"small{suffix}", dice)
    return sorted(folder.iterdir())


def _save_as(path, suffix, profile):
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    command += ["--convert-to", suffix[1:], "--outdir", path.parent, path]
    subprocess.run(command, check=True, capture_output=True)


def _chart_in_sheet(path):
    sheet, chart = (book := openpyxl.load_workbook(path)).active, BarChart()
    sheet["C4"].number_format, sheet["C5"] = "yyyy-mm-dd", "=C3+C4"
    sheet["A3"].comment = Comment("Check", "Li")
    sheet.row_dimensions[6].hidden, sheet.auto_filter.ref = True, "A2:C10"
    chart.add_data(Reference(sheet, range_string="Sheet!B2:C10"), titles_from_data=True)
    sheet.add_chart(chart, "E2")
    book.save(path)


def _chart_on_slide(path):
    slide, data = (deck := pptx.Presentation(path)).slides[0], CategoryChartData(number_format="0.0%")
    data.categories = ["North", "South"]
    data.add_series("Share", [0.4, 0.6])
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 10**6, 10**6, data)
    slide.notes_slide.notes_text_frame.text = "Mention the spillway."
    deck.save(path)


def _content(suffix, dice):
    with tempfile.TemporaryDirectory() as folder:
        return write_any(Path(folder, f"{_INNER}{suffix}"), dice).read_bytes()


def _inner_files(path, dice):
    suffixes = _FLAT_SUFFIXES if path.stem == _INNER else (*_FLAT_SUFFIXES, ".zip", ".eml")
    return {f"{_INNER}{suffix}": _content(suffix, dice) for suffix in dice.sample(suffixes, 2)}


def _zip(path, dice):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in _inner_files(path, dice).items():
            archive.writestr(name, content)


def _epub(path, dice):
    bodies = (_content(".html", dice).decode().partition("<body>")[2].partition("</body>")[0] for _ in "ab")
    pages = {f"{number}.xhtml": body for number, body in enumerate(bodies)}
    write_epub(path, pages, labels={"0.xhtml": "Opening"}, extra={"OPS/look.css": ".a{display:none}"})


def _mime(path, dice):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["To"] = "码头 repairs", "林海 <lin@example.com>", "ines@example.com"
    mail["Date"] = "Mon, 06 May 2024 09:30:00 +0800"
    page = _content(".html", dice).decode()
    if path.suffix == ".mht":
        mail.add_related(page, subtype="html")
    else:
        mail.set_content(_content(".txt", dice).decode())
        mail.add_alternative(page, subtype="html")
        for name, content in _inner_files(path, dice).items():
            mail.add_attachment(content, "application", "octet-stream", filename=name)
    path.write_bytes(bytes(mail))


def _msg(path, dice):
    rtf = rb"{\rtf1\ansi\ansicpg936{\fonttbl{\f0 SimSun;}}\'c2\'eb\u22836? %s\par}" % _content(".txt", dice)
    body = {mapi.RTF: compress(rtf)} if path.stem == "rich" else {mapi.HTML: _content(".html", dice)}
    properties = {mapi.SENDER: "Ines Roy", mapi.SENT: 133594326000000000, **body}
    files = [{mapi.FILE_NAME: name, mapi.DATA: data} for name, data in _inner_files(path, dice).items()]
    path.write_bytes(compound_file(mapi.message(properties, [{mapi.NAME: "林海", mapi.KIND: 1}], files)))


_WRITERS = {
    ".zip": _zip,
    ".epub": _epub,
    ".eml": _mime,
    ".mht": _mime,
    ".msg": _msg,
    ".xlsb": lambda path, dice: write_xlsb(path, "The pier closes."),
}
