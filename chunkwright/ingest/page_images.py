"""A file's pages as a viewer displays them, for the formats whose chunks have boxes."""

from contextlib import closing
from io import BytesIO
from pathlib import Path

from PIL.Image import Image, Resampling

from chunkwright.model.errors import ReadError

DRAWN_TYPES = ("pdf", "png", "jpeg", "tiff")
MOST_PIXELS = 16_000_000  # a long narrow page is drawn less wide than asked
JPEG_QUALITY = 85

Size = tuple[float, float]


def page_sizes(path: Path, file_type: str, page_count: int, password: str | None) -> list[Size | None]:
    """In the points that boxes are in. None for a page that cannot be drawn."""
    if file_type == "pdf":
        from chunkwright.ingest.pdf.rendering import pdf_page_sizes

        return pdf_page_sizes(path, password)[:page_count]
    sizes: list[Size | None] = []
    for number in range(1, page_count + 1):
        try:
            image, dpi = _frame(path, number)
            sizes.append((image.width * 72 / dpi, image.height * 72 / dpi))
        except ReadError:
            sizes.append(None)
    return sizes


def page_jpeg(path: Path, file_type: str, number: int, width: int, password: str | None) -> bytes:
    image = _pdf_page(path, number, width, password) if file_type == "pdf" else _frame(path, number)[0]
    image.thumbnail((width, min(MOST_PIXELS // width, 65_000)), Resampling.LANCZOS)
    image.convert("RGB").save(jpeg := BytesIO(), "JPEG", quality=JPEG_QUALITY, subsampling=0)
    return jpeg.getvalue()


def _pdf_page(path: Path, number: int, width: int, password: str | None) -> Image:
    from pypdfium2 import PdfiumError

    from chunkwright.ingest.pdf.pdfium.covering_annotations import show_covers
    from chunkwright.ingest.pdf.pdfium.reader import open_document

    try:
        with closing(open_document(path, password)) as document:
            document.init_forms()  # filled fields are read as text, so they must show
            with closing(document[number - 1]) as page:
                show_covers(page)
                across, down = page.get_size()
                image: Image = page.render(min(width / across, (MOST_PIXELS / across / down) ** 0.5)).to_pil()
                return image.copy()
    except PdfiumError as error:
        raise ReadError(f"the page cannot be drawn: {error}") from error


def _frame(path: Path, number: int) -> tuple[Image, float]:
    from chunkwright.ingest.pictures.pixels import displayed, opened

    with opened(path) as image:
        image.seek(number - 1)
        return displayed(image)
