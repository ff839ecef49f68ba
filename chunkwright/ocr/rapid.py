"""RapidOCR's recognition model, run from inside its wheel.

Its own front end would also load OpenCV and two models that we have no use for, and may download others.
"""

from collections.abc import Sequence
from functools import cached_property
from importlib.resources import files
from time import monotonic

import numpy as np
import onnxruntime
from PIL import Image

from chunkwright.ocr.engine import SIMPLIFIED, LineReading, OcrError, Pixels, Token

# In pixels. The model was trained on lines with some paper around them.
LINE_HEIGHT, MARGIN = 48, 6
LONGEST, LONGEST_SILENCE = 6000, 110
CAUTION = 3  # a power; the model gives even scribble a half, and confidences are on Tesseract's scale


class RapidOcr:
    languages = (SIMPLIFIED,)  # its one model reads English and both Chinese scripts

    def read(self, lines: Sequence[Pixels], language: str, seconds: float) -> list[LineReading]:
        deadline, readings = monotonic() + seconds, []
        for line in lines:
            if monotonic() >= deadline:
                raise OcrError("OCR ran out of time", transient=True)
            readings.append(self._read(line))
        return readings

    def _read(self, line: Pixels) -> LineReading:
        height = LINE_HEIGHT - 2 * MARGIN
        width = min(LONGEST, max(1, round(line.shape[1] * height / line.shape[0])))
        strip = np.pad(np.asarray(Image.fromarray(line).resize((width, height))), MARGIN, constant_values=255)
        planes = np.repeat(strip[None, None], 3, axis=1).astype(np.float32) / 127.5 - 1
        scores = self._session.run(None, {self._session.get_inputs()[0].name: planes})[0][0]
        best, step = scores.argmax(axis=1), strip.shape[1] / len(scores)
        # CTC: a character lasts while its class repeats, and class 0 is none.
        steps = np.flatnonzero((best != 0) & (best != np.roll(best, 1)))
        tokens = []
        spaces = np.array([self._alphabet[best[at]].isspace() for at in steps], bool)
        # It passes in silence over a script that it does not know.
        leaps = np.diff(steps, prepend=0) * step > LONGEST_SILENCE
        words = np.cumsum(spaces | leaps)[~spaces]
        for word in np.unique(words):
            places = steps[~spaces][words == word]
            start, end = (places[0] - 0.5) * step - MARGIN, (places[-1] + 1.5) * step - MARGIN
            text = "".join(self._alphabet[best[at]] for at in places)
            confidence = float(scores[places, best[places]].mean()) ** CAUTION
            tokens.append(Token(text, max(0, float(start) / width), min(1, float(end) / width), confidence))
        return LineReading(tuple(tokens))

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        models = [model for model in (files("rapidocr") / "models").iterdir() if "_rec_" in model.name]
        if not (names := [str(model) for model in models if model.name.endswith(".onnx")]):
            raise OcrError("RapidOCR's model is missing: pip install --force-reinstall rapidocr")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # pages already run in parallel
        return onnxruntime.InferenceSession(max(names), options, providers=["CPUExecutionProvider"])

    @cached_property
    def _alphabet(self) -> list[str]:
        characters = self._session.get_modelmeta().custom_metadata_map["character"]
        return ["", *characters.removesuffix("\n").split("\n"), " "]
