import pytest

from chunkwright.ingest.pdf.file import PdfFile
from tests.ingest.pdf.written import picture, write

LINE = "100 500 m 300 500 l S"


def rounded(boxes):
    return sorted(tuple(round(edge / 5) * 5 for edge in box[:4]) for box in boxes)


@pytest.mark.parametrize(
    "commands",
    [
        LINE,
        f"[3 2] 0 d {LINE}",
        "100 499.7 200 0.6 re f",
        "q 100 0 200 800 re W n 0 500 m 600 500 l S Q",
        "".join(f"{x} 500 m {x + 3} 500 l S " for x in range(100, 300, 5)),
        "".join(f"{x} 499.5 1 1 re f " for x in range(100, 300, 2)),
        picture(100, 499.7, 200, 0.6),
        "".join(picture(x, 499.5, 2, 1) for x in range(100, 300, 4)),
        f"0.5 g 0 400 600 200 re f 1 G {LINE}",
        "0.5 g 100 400 200 99.6 re f 1 g 100 499.7 200 0.6 re f",
    ],
)
def test_a_line_is_one_rule_however_it_is_drawn(tmp_path, page_of, commands):
    page = page_of(write(tmp_path, commands))
    assert (rounded(page.rules), page.images) == ([(100, 300, 300, 300)], [])


@pytest.mark.parametrize(
    "commands",
    [
        f"1 G {LINE}",
        "1 G 100 400 200 100 re S",
        f"/Clear gs {LINE}",
        f"0 0 50 50 re W n {LINE}",
        "1 g 100 500 200 1 re f",
    ],
)
def test_a_line_that_cannot_be_seen_is_no_rule(tmp_path, page_of, commands):
    assert page_of(write(tmp_path, commands)).rules == []


def test_a_fill_is_as_large_as_its_clip_lets_it_be(tmp_path, page_of):
    page = page_of(write(tmp_path, "100 400 200 100 re W n 0.8 g 0 0 600 800 re f"))
    assert page.fills == [(100, 300, 300, 400, 0xCCCCCC)]


def test_a_rounded_rectangle_is_a_frame_and_a_circle_is_not(tmp_path, page_of):
    frame = (
        "110 400 m 290 400 l 295 400 300 405 300 410 c 300 490 l 300 495 295 500 290 500 c 110 500 l"
        " 105 500 100 495 100 490 c 100 410 l 100 405 105 400 110 400 c h 0.9 g B "
    )
    circle = "100 150 m 100 215 200 215 200 150 c 200 85 100 85 100 150 c S"
    page = page_of(write(tmp_path, frame + circle))
    assert rounded(page.fills) == [(100, 300, 300, 400)]
    assert (len(page.rules), len(page.curves)) == (4, 1)


@pytest.mark.parametrize(("across", "down"), [(200, 1), (200, 20), (50, 25)])
def test_a_picture_in_strips_or_tiles_is_one_image(tmp_path, page_of, across, down):
    tiles = [picture(x, y, across, down) for x in range(100, 300, across) for y in range(400, 500, down)]
    page = page_of(write(tmp_path, "".join(tiles) + picture(310, 400, 100, 100)))
    assert (rounded(page.images), page.rules) == ([(100, 300, 300, 400), (310, 300, 410, 400)], [])


def test_a_path_of_a_hundred_thousand_segments_is_one_curve(tmp_path):
    plot = "100 400 m " + "".join(f"{100 + n / 500} {400 + n % 2 * 100} l " for n in range(100_000)) + "S"
    with PdfFile(write(tmp_path, plot), None) as file:
        assert rounded(file.read(1).curves) == [(100, 300, 300, 400)]
