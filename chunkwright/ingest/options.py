from dataclasses import dataclass, field
from typing import Literal

from chunkwright.model.record import TableEngine

OcrMode = Literal["auto", "images", "force", "off"]


@dataclass(frozen=True, slots=True)
class ReadOptions:
    password: str | None = field(default=None, repr=False)
    ocr: OcrMode = "auto"
    tables: TableEngine = "builtin"
