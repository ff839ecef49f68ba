import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import docx
import pypdfium2 as pdfium
import pytest
from click.testing import CliRunner

import chunkwright
from chunkwright.app.cli import program
from tests.files import QUICK, write_pdf

FIXTURES = Path(__file__).parents[2] / "fixtures"


def account_of(path, **settings):
    _, report = chunkwright.chunk(path, tokenizer="chars", jobs=1, **settings)
    return report.outcomes[0].account


@pytest.mark.parametrize("name", ["report.pdf", "judgment.pdf", "contract.docx", "regulation.docx"])
@pytest.mark.parametrize(("max_tokens", "overlap"), [(400, 0), (150, 50), (40, 10)])
def test_what_was_read_is_in_chunks_or_set_aside(name, max_tokens, overlap):
    account = account_of(FIXTURES / name, max_tokens=max_tokens, overlap=overlap)
    assert account.read == account.in_chunks + sum(account.set_aside.values()) > 300


@pytest.mark.parametrize("name", ["report.pdf", "judgment.pdf"])
def test_what_was_read_is_what_pdfium_finds(name):
    text = "".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(FIXTURES / name))
    assert account_of(FIXTURES / name).read == len(re.sub(r"[\s|.·…\ufffe-]", "", text))


def test_each_reason_has_its_own_count(tmp_path):
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "For staff only."
    document.add_heading("Fruit", 1)
    document.add_paragraph("Well-known apples.").add_run("Pears").font.hidden = True
    document.save(tmp_path / "a.docx")
    assert account_of(tmp_path / "a.docx") == chunkwright.Account(37, 20, {"footer": 12, "hidden": 5})


def test_the_store_keeps_each_account_and_adds_them_up(library):
    accounts = [outcome.account for outcome in library.ingest(FIXTURES, **QUICK).outcomes]
    status = library.status()
    assert Counter(repr(record.account) for record in status.documents) == Counter(map(repr, accounts))
    assert status.account.read == sum(account.read for account in accounts)
    assert status.account.set_aside["page-number"] > 0
    assert status.to_json()["account"]["unaccounted"] == 0


def test_status_names_a_document_whose_text_was_lost(library, tmp_path, opened):
    library.ingest(write_pdf(tmp_path / "a.pdf", "Almonds are brown."), **QUICK)
    [record] = library.status().documents
    opened(str(tmp_path / "store.db")).put_records([replace(record, account=chunkwright.Account(15))])
    shown = CliRunner().invoke(program, ["status", "--store", str(tmp_path / "store.db")]).stdout
    assert re.search(r"unbalanced: .*a\.pdf: 15 read: 0 in chunks, 0 set aside, 15 lost", shown)
