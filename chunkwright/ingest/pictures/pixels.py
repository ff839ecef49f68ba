"""A picture of any kind, as a viewer shows it and at the size that OCR reads best."""

import ctypes
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import compress
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageOps, _imaging
from scipy import ndimage

from chunkwright.model.errors import ReadError
from chunkwright.workers.subprocesses import is_our_process

MOST_PIXELS = 100_000_000  # A3 at 600 dpi has 70 million
MOST_PIXELS_READ = 25_000_000
FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "BMP", "WEBP")
# Heights in pixels of the taller letters. Body text at 200 dpi has about the best.
BEST_LETTER, GOOD_LETTERS = 22, (17, 32)
FEWEST_LETTERS = 4
MOST_ENLARGED = 4.0
MEASURED_SIDE = 2400
INK = 0.25  # darker or lighter than the paper around it, as a share of the range
CORE = 1.3  # times that
SPECKLED = 1.2  # times as tall are the blots that have such a core
_TOO_LARGE = f"too large: a picture may have at most {MOST_PIXELS // 1_000_000} million pixels"

# libtiff prints each fault on standard error, besides reporting it. Pillow warns of damaged tags.
if is_our_process():
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
    with suppress(AttributeError, OSError):
        ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)


class Displayed(NamedTuple):
    image: Image.Image  # in mode L or RGB, with square pixels
    dpi: float


@contextmanager
def opened(source: Path | IO[bytes]) -> Iterator[Image.Image]:
    """Whatever goes wrong with the picture while it is open is a ReadError."""
    try:
        with Image.open(source, formats=FORMATS) as image:
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise ReadError(_TOO_LARGE) from error
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, KeyError) as error:
        raise ReadError("corrupt: the picture is damaged or cut short") from error


def displayed(image: Image.Image) -> Displayed:
    if image.width * image.height > MOST_PIXELS:
        raise ReadError(_TOO_LARGE)
    across, down = _stated_dpi(image)
    if image.getexif().get(0x0112) in (5, 6, 7, 8):  # an orientation that swaps the axes
        across, down = down, across
    image, dpi = _on_paper(ImageOps.exif_transpose(image) or image), max(across, down)
    if across != down:  # a fax
        image = image.resize((round(image.width * dpi / across), round(image.height * dpi / down)))
    return Displayed(image, dpi)


def fitted(image: Image.Image) -> Image.Image:
    """Scaled by the size of its letters, since cameras and screenshots state no true resolution."""
    letter = _letter_height(image)
    scale = 1.0 if not letter or GOOD_LETTERS[0] <= letter <= GOOD_LETTERS[1] else BEST_LETTER / letter
    scale = min(scale, MOST_ENLARGED, (MOST_PIXELS_READ / (image.width * image.height)) ** 0.5)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.LANCZOS)


def original_of(picture: Image.Image, image: Image.Image) -> Callable[[], Image.Image] | None:
    """Where `fitted` has reduced the image, in which small print may then be clearer."""
    return (lambda: image) if picture.width < image.width else None


def _stated_dpi(image: Image.Image) -> tuple[float, float]:
    """One pixel is one point where none is stated, or none that a device has."""
    across, down = map(float, image.info.get("dpi", (0, 0)))
    if across >= 30 and down >= 30 and max(across / down, down / across) < 3:
        return round(across), round(down)
    return 72, 72


def _on_paper(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these, and nearly all would be white
        values = np.nan_to_num(np.asarray(image, np.float32))
        return Image.fromarray((values.clip(0) * (255 / (values.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        grey, alpha = np.asarray(layer.convert("LA")).transpose(2, 0, 1)
        shown = grey[alpha > 127]
        paper = Image.new("RGB", image.size, "black" if shown.size and shown.min() > 200 else "white")
        paper.paste(layer, mask=layer)
        return paper
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _letter_height(image: Image.Image) -> float | None:
    shrink = 1 + max(image.size) // MEASURED_SIDE
    grey = np.asarray(image.convert("L").reduce(shrink), np.int16)
    contrast = grey - ndimage.uniform_filter(grey, max(31, max(grey.shape) // 8))
    depth = np.abs(contrast) / np.float32(INK * max(64, int(np.ptp(grey))))
    blots, count = ndimage.label(depth > 1, np.ones((3, 3)))
    sizes = [(rows.stop - rows.start, cols.stop - cols.start) for rows, cols in ndimage.find_objects(blots)]
    has_core = np.bincount(blots[depth > CORE], minlength=count + 1)[1:] > 0
    every, cored = _usual_height(sizes), _usual_height(compress(sizes, has_core))
    # Where a shade is about as dark as ink, a photograph's grain breaks it into specks.
    return shrink * (cored if cored > SPECKLED * every else every) or None


def _usual_height(sizes: Iterable[tuple[int, int]]) -> float:
    """0 where there are too few."""
    # A tall thin blot is a rule, or a word of touching letters on a page that lies sideways.
    heights = [min(high, 2 * wide) for high, wide in sizes if min(high, wide) > 2]
    return float(np.percentile(heights, 75)) if len(heights) >= FEWEST_LETTERS else 0.0
