"""RapidOCR's models, run from inside its wheel.

Its own front end would also load OpenCV, and may download others.
"""

from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from time import monotonic
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image

from chunkwright.ocr.detection import lines_in
from chunkwright.ocr.engine import SIMPLIFIED, FoundLine, LineReading, OcrError, Pixels, Token
from chunkwright.ocr.han_script import Choice, in_one_script, wavers

# In pixels. The model was trained on lines with some paper around them.
LINE_HEIGHT, MARGIN = 48, 6
LONGEST, LONGEST_SILENCE = 6000, 110
CAUTION = 3  # a power; the model gives even scribble a half, and confidences are on Tesseract's scale


class Decoded(NamedTuple):
    choices: list[Choice]
    chances: NDArray[np.float32]
    steps: NDArray[np.intp]
    step: float  # pixels
    width: int


class RapidOcr:
    languages = (SIMPLIFIED,)  # its one model reads English and both Chinese scripts

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[LineReading]:
        deadline, decoded = monotonic() + seconds, []
        for line in lines:
            if monotonic() >= deadline:
                raise OcrError("OCR ran out of time", transient=True)
            decoded.append(self._decoded(line))
        return list(map(_reading, decoded, in_one_script(lines, [each.choices for each in decoded])))

    def find(self, grey: Pixels, side: int) -> list[FoundLine]:
        return lines_in(grey, side, self._detector)

    def _decoded(self, line: Pixels) -> Decoded:
        height = LINE_HEIGHT - 2 * MARGIN
        width = min(LONGEST, max(1, round(line.shape[1] * height / line.shape[0])))
        strip = np.pad(np.asarray(Image.fromarray(line).resize((width, height))), MARGIN, constant_values=255)
        planes = np.repeat(strip[None, None], 3, axis=1).astype(np.float32) / 127.5 - 1
        scores = self._session.run(None, {self._session.get_inputs()[0].name: planes})[0][0]
        best, step = scores.argmax(axis=1), strip.shape[1] / len(scores)
        # CTC: a character lasts while its class repeats, and class 0 is none.
        steps = np.flatnonzero((best != 0) & (best != np.roll(best, 1)))
        rest, each = scores[steps], np.arange(len(steps))
        chances = rest[each, best[steps]]
        rest[each, best[steps]] = 0
        choices = [
            Choice(self._alphabet[first], self._alphabet[second], odds)
            for first, second, odds in zip(
                best[steps], rest.argmax(axis=1), rest.max(axis=1) / chances, strict=True
            )
        ]
        return Decoded(choices, chances, steps, step, width)

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return _loaded("_rec_")

    @cached_property
    def _detector(self) -> onnxruntime.InferenceSession:
        return _loaded("_det_")

    @cached_property
    def _alphabet(self) -> list[str]:
        characters = self._session.get_modelmeta().custom_metadata_map["character"]
        return ["", *characters.removesuffix("\n").split("\n"), " "]


def _loaded(kind: str) -> onnxruntime.InferenceSession:
    models = [model for model in (files("rapidocr") / "models").iterdir() if kind in model.name]
    if not (names := [str(model) for model in models if model.name.endswith(".onnx")]):
        raise OcrError("RapidOCR's model is missing: pip install --force-reinstall rapidocr")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # pages already run in parallel
    return onnxruntime.InferenceSession(max(names), options, providers=["CPUExecutionProvider"])


def _reading(decoded: Decoded, characters: list[str]) -> LineReading:
    choices, chances, steps, step, width = decoded
    # It is no less sure of a character for wavering between its two forms.
    sure = chances * [1 + choice.odds * wavers(choice) for choice in choices]
    spaces = np.array([character.isspace() for character in characters], bool)
    # It passes in silence over a script that it does not know.
    words = np.cumsum(spaces | (np.diff(steps, prepend=0) * step > LONGEST_SILENCE))
    tokens = []
    for word in np.unique(words[~spaces]):
        own = np.flatnonzero(~spaces & (words == word))
        start, end = (steps[own[0]] - 0.5) * step - MARGIN, (steps[own[-1]] + 1.5) * step - MARGIN
        text, confidence = "".join(characters[at] for at in own), float(sure[own].mean()) ** CAUTION
        tokens.append(
            Token(
                text,
                max(0, float(start) / width),
                min(1, float(end) / width),
                confidence,
                float(sure[own].min()),
            )
        )
    return LineReading(tuple(tokens))
