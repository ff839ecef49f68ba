"""What a store knows about each document, and about itself."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from chunkwright.model.account import Account
from chunkwright.model.chunk import MetaValue
from chunkwright.model.document import PageDecision, SetAside, UnreadPage

Status = Literal["ok", "partial", "failed"]
TableEngine = Literal["builtin", "camelot"]
OcrMode = Literal["auto", "images", "force", "off"]
OcrEngine = Literal["tesseract", "rapidocr"]
Analyzer = Literal["builtin", "ik"]


@dataclass(frozen=True, slots=True)
class StoreSettings:
    """The settings that shape a store's content."""

    model: str
    dimensions: int | None  # None until vectors are first stored
    tokenizer: str
    max_tokens: int
    overlap: int
    tables: TableEngine = "builtin"
    comments: bool = False
    analyzer: Analyzer = "builtin"
    dictionary: tuple[str, ...] = ()  # terms that a keyword search keeps whole


@dataclass(frozen=True, slots=True)
class Recognition:
    """How OCR was set when a document was read."""

    mode: OcrMode = "auto"
    engine: OcrEngine | None = None
    languages: tuple[str, ...] = ()
    installation: str = ""  # the engine and data at hand, where pages were left unread
    pictures: int = 0
    pictures_read: int = 0  # those that gave text


@dataclass(frozen=True, slots=True)
class DocumentRecord:
    doc_id: str
    source: str
    file: str
    path: str  # where the file was last read from
    revision: str  # of the chunks that search returns; empty where there are none
    content_hash: str
    status: Status
    cause: str | None
    stale: bool  # the file now fails, and these are its last good chunks
    title: str
    file_type: str
    file_size: int
    modified: str
    page_count: int
    chunk_count: int
    vector_count: int
    unread: tuple[UnreadPage, ...]
    set_aside: tuple[SetAside, ...]
    account: Account
    meta: dict[str, MetaValue]
    page_decisions: tuple[PageDecision, ...] = ()
    recognition: Recognition = Recognition()
    stamp: str = ""  # the file's size and times when it was last hashed; empty where they prove nothing
    request: str = ""  # a digest of what the last run asked for
    recipe: str = ""  # a digest of the settings that shaped the chunks
    titled: bool = True  # the title is the document's own, and so is embedded with each chunk
    name_matters: bool = False  # under another name, the file might be given another title
    hidden_cells: bool = False  # a workbook has rows, columns or sheets that were hidden by hand
    encoding: str | None = None  # that the user named when it was read
    fatal: str = ""  # the revision that hung or crashed its worker, which is tried again only on request

    def to_json(self) -> dict[str, Any]:
        """Without the text that was set aside."""
        return {name: getattr(self, name) for name in self.__slots__ if name != "set_aside"} | {
            "unread": [page._asdict() for page in self.unread],
            "page_decisions": [page._asdict() for page in self.page_decisions],
            "recognition": asdict(self.recognition),
            "account": self.account.to_json(),
        }


class Summary(NamedTuple):
    """As much of a record as a sync needs of a file that has not changed. Quick to list by the thousand."""

    doc_id: str
    source: str
    file: str
    path: str
    stamp: str
    request: str
    content_hash: str
    status: Status
    chunk_count: int
    vector_count: int
    account: Account
