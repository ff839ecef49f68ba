import numpy as np
import pytest

from chunkwright.layout.document import assemble
from chunkwright.ocr.engine import OcrError
from chunkwright.ocr.engines import Incomplete, choose_engine
from chunkwright.ocr.han_script import Choice, in_one_script
from chunkwright.ocr.page import lay_out_scan, recognise
from chunkwright.ocr.tesseract import Tesseract
from tests.layout.typeset import texts
from tests.ocr.printed import Paper, read


def notice(text):
    return Paper(600, 300).lines(100, 130, [text], 36).scanned()


@pytest.mark.parametrize(
    "text", ["失物招領", "现金找零", "現金找零", "會議室在三樓", "小心地滑请慢行", "請隨手關門", "情況"]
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


def test_the_default_engine_asks_the_ink_where_two_forms_are_nearly_alike():
    picture = Paper(600, 300).lines(100, 130, ["大别山"], 26).scanned()
    assert texts(assemble([lay_out_scan(recognise(picture, 1, choose_engine()))])) == ["大别山"]


@pytest.mark.parametrize(
    ("own", "others", "odds", "expected"),
    [("认", "認", 0.3, "内"), ("認", "认", 0.3, "內"), ("中", "認", 0.3, "內"), ("認", "認", 0.001, "内")],
    ids=["simplified line", "traditional line", "traditional page", "surely printed so"],
)
def test_a_doubtful_form_follows_its_line_and_then_its_page(own, others, odds, expected):
    choices = [[Choice("内", "內", odds), Choice(own, "", 0)], [Choice(others, "", 0)]]
    blank = np.full((30, 60), 255, np.uint8)
    assert in_one_script([blank, blank], choices) == [[expected, own], [others]]
