import pytest

from chunkwright.layout.document import assemble
from chunkwright.ocr.engine import OcrError
from chunkwright.ocr.engines import Incomplete
from chunkwright.ocr.page import lay_out_scan, recognise
from chunkwright.ocr.tesseract import Tesseract
from tests.layout.typeset import texts
from tests.ocr.printed import Paper, read


def notice(text):
    return Paper(600, 300).lines(100, 130, [text], 36).scanned()


@pytest.mark.parametrize(
    "text", ["失物招領", "现金找零", "現金找零", "會議室在三樓", "小心地滑请慢行", "請隨手關門"]
)
def test_a_few_characters_keep_their_script(text):
    assert texts(read(notice(text))) == [text]


@pytest.mark.parametrize(
    ("installed", "own", "other", "package"),
    [
        ("chi_sim", "会议室在三楼", "會議室在三樓", "chi-tra"),
        ("chi_tra", "會議室在三樓", "会议室在三楼", "chi-sim"),
    ],
)
def test_a_script_whose_data_is_missing_is_refused_and_not_converted(installed, own, other, package):
    engine = Incomplete(Tesseract(["eng", installed]))
    assert texts(assemble([lay_out_scan(recognise(notice(own), 1, engine))])) == [own]
    with pytest.raises(OcrError, match=f"apt install .*{package}"):
        recognise(notice(other), 1, engine)
