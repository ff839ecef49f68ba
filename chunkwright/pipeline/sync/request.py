"""What a run asks for beside the store's own settings. The values are plain, for a task to carry."""

from dataclasses import dataclass, field, replace

from chunkwright.ingest.options import ReadOptions
from chunkwright.model.record import DocumentRecord, OcrEngine, OcrMode, Recognition, StoreSettings
from chunkwright.pipeline.metadata import Meta
from chunkwright.pipeline.reading import read_options


@dataclass(frozen=True, slots=True)
class Request:
    """None leaves the fields, or an OCR setting, as each document last had them."""

    meta: Meta | None = None
    vectors: bool = True  # False embeds nothing, but still reuses what the store has
    ocr: OcrMode | None = None
    ocr_engine: OcrEngine | None = None
    ocr_lang: str | None = None
    password: str | None = field(default=None, repr=False)
    images: str | None = None  # the folder for pictures
    retry_failed: bool = False
    encoding: str | None = None

    def options(self, settings: StoreSettings) -> ReadOptions:
        return read_options(
            self.password, self.ocr, settings.tables, self.ocr_engine, self.ocr_lang, self.encoding
        )

    def options_for(self, last: DocumentRecord | None, asked: ReadOptions) -> ReadOptions:
        before = last.recognition if last else Recognition()
        if last and last.encoding and not self.encoding:
            asked = replace(asked, encoding=last.encoding)
        wanted = (
            self.ocr or ("auto" if before.mode == "off" else before.mode),
            self.ocr_engine or before.engine,
            asked.ocr_languages or before.languages,
        )
        if wanted == (asked.ocr, asked.ocr_engine, asked.ocr_languages):
            return asked
        return replace(asked, ocr=wanted[0], ocr_engine=wanted[1], ocr_languages=wanted[2])

    def meta_for(self, last: DocumentRecord | None) -> Meta:
        if self.meta is not None:
            return self.meta
        return last.meta if last else {}
