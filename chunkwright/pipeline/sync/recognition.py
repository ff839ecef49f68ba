"""When OCR makes a stored document worth reading again, and when a new reading is worse than the last."""

from chunkwright.ingest.options import ReadOptions
from chunkwright.model.record import DocumentRecord, Recognition
from chunkwright.pipeline.revisions import Parsed

# Causes that need not recur. Any other would, until something else is installed.
_PASSING = ("ran out of time", "Tesseract failed")


def recognition_of(parsed: Parsed, options: ReadOptions) -> Recognition:
    return Recognition(
        options.ocr,
        options.ocr_engine,
        options.ocr_languages,
        _installation(options) if parsed.document.unread else "",
        parsed.pictures,
        parsed.pictures_read,
    )


def could_read_more(last: DocumentRecord, options: ReadOptions) -> bool:
    """Of a file that has not changed."""
    before = last.recognition
    if options.ocr == "off":
        return False
    other_mode = options.ocr != ("auto" if before.mode == "off" else before.mode)
    other_engine = (options.ocr_engine, options.ocr_languages) != (before.engine, before.languages)
    recognised = before.pictures_read or any(decision.recognised for decision in last.page_decisions)
    if other_mode or (other_engine and recognised):
        return True
    if not last.unread:
        return False
    if before.mode == "off" or other_engine:
        return True
    installed = _installation(options)
    passing = any(sign in page.cause for page in last.unread for sign in _PASSING)
    return bool(installed) and (passing or installed != before.installation)


def loses_recognised_text(last: DocumentRecord, new: DocumentRecord) -> bool:
    """The text of a file that has since been edited is no longer the file's, so it is no loss."""
    if last.content_hash != new.content_hash:
        return False
    now = {decision.page for decision in new.page_decisions if decision.recognised}
    gone = {decision.page for decision in last.page_decisions if decision.recognised} - now
    fewer_pictures = new.recognition.pictures_read < last.recognition.pictures_read
    if new.recognition.mode == "off":
        return bool(gone) or fewer_pictures
    lost = {page for page, _ in new.unread} - {page for page, _ in last.unread}
    if new.recognition.mode == "force":  # a page with sound text of its own can then go unread too
        return bool(lost)
    return bool(lost & gone) or (fewer_pictures and bool(new.unread) and new.recognition.mode == "images")


def _installation(options: ReadOptions) -> str:
    from chunkwright.ocr.engines import installation  # it brings NumPy, which most runs can do without

    return "" if options.ocr == "off" else installation(options.ocr_engine, options.ocr_languages)
