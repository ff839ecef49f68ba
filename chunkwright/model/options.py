"""Every option of reading, chunking and running, declared once.

Keywords, flags, variables, the config file, an upload's parameters and a broker's tasks derive from these.
"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, cast, get_args

from chunkwright.model.chunk import Meta
from chunkwright.model.declaration import declared, option
from chunkwright.model.document import InnerFile, SheetFiles
from chunkwright.model.errors import UsageError
from chunkwright.model.fields import checked_fields, named_values
from chunkwright.model.page_ranges import ALL_PAGES, checked_pages
from chunkwright.model.paths import PathLike, path_text

TableEngine = Literal["builtin", "camelot"]
OcrMode = Literal["auto", "images", "force", "off"]
OcrEngine = Literal["tesseract", "rapidocr"]
Analyzer = Literal["builtin", "ik"]
Strategy = Literal["structure", "page", "fixed", "recursive"]
OWN_STRATEGY = cast(Strategy, "own")  # all that a store can remember of the caller's object
NO_TRANSFORM = "none"

ONE_TITLE = '--title names one file. For several, give each a sidecar with a "title".'


def checked_meta(fields: Mapping[str, object]) -> Meta:
    """Of fields as a file or a form holds them, where null means no field."""
    return checked_fields({name: value for name, value in named_values(fields).items() if value is not None})


def _several(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def _included(given: str | Iterable[str]) -> tuple[str, ...]:
    return _several(given) or ("!*",)  # an empty list takes nothing, as this pattern does


def _place(given: PathLike) -> str | None:
    return str(Path(given).expanduser().resolve()) if os.fspath(given) else None


def _languages(given: str) -> str | None:
    return "+".join(dict.fromkeys(re.findall(r"[^\s,+]+", given))) or None


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise UsageError(f"--encoding {name!r} is not known. Give a name such as gbk or cp1251.") from None
    return name


def _source_name(name: str) -> str:
    if not name.strip():
        raise UsageError("--source needs a name.")
    return path_text(name)


def _title(given: str) -> str:
    if not isinstance(given, str):
        raise UsageError(f"--title must be text, not {type(given).__name__}.")
    return " ".join(path_text(given).split())


def _strategy(given: object) -> object:
    names = get_args(Strategy)
    is_object = not isinstance(given, type) and (hasattr(given, "split_text") or callable(given))
    if not (is_object or given in names):
        raise UsageError(
            f"--strategy must be one of {', '.join(names)}, or in Python an object with split_text(text)."
        )
    return given


def _transform(given: object) -> object:
    if not (callable(given) or given == NO_TRANSFORM):
        raise UsageError(f'transform takes a function from a chunk to a chunk or None, or "{NO_TRANSFORM}".')
    return given


def _terms(given: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({term.strip() for term in given} - {""}))


@dataclass(frozen=True, kw_only=True)
class StoreReadOptions:
    """The reading options that a store holds all of its documents to."""

    tables: TableEngine = option("builtin", "What reads the cells of a PDF's tables.", remembered=True)
    comments: bool = option(False, "Make comments searchable, as chunks of their own.", remembered=True)


@dataclass(frozen=True, kw_only=True)
class ReadOptions(StoreReadOptions):
    """A stored document is read again when one that it remembers changes."""

    pages: str = option(
        ALL_PAGES,
        "Read only these pages or slides, as in 1-10 or 1,3,5-.",
        "RANGES",
        clean=checked_pages,
        remembered=True,
    )
    ocr: OcrMode = option(
        "auto", "What OCR reads: the pages that need it, pictures too, every page, or none.", remembered=True
    )
    ocr_lang: str | None = option(
        None,
        "Tesseract's languages, as in deu+eng. By default, Chinese and English.",
        "NAMES",
        clean=_languages,
        remembered=True,
    )
    ocr_engine: OcrEngine | None = option(
        None, "By default, each one that is installed reads what it reads best.", remembered=True
    )
    encoding: str | None = option(
        None,
        "Of text files that state none, such as gbk. By default it is detected.",
        "NAME",
        clean=_encoding,
        remembered=True,
    )
    password: str | None = option(None, "Opens encrypted PDF, Office and ZIP files.", "TEXT", secret=True)
    images: str | None = option(
        None, "Save the pictures there, under their placeholders' names.", "DIR", clean=_place
    )
    charset: str = ""  # that a server's Content-Type header names
    sheets: SheetFiles = ()  # the style sheets that a page's source found for it
    inset: bool = False  # as `InnerFile.inset`
    preview: tuple[str, ...] = ()  # as `InnerFile.preview`

    @property
    def ocr_languages(self) -> tuple[str, ...]:
        return tuple(self.ocr_lang.split("+")) if self.ocr_lang else ()

    def for_inner_file(self, file: InnerFile) -> "ReadOptions":
        return replace(
            self, pages=ALL_PAGES, charset="", sheets=file.sheets, inset=file.inset, preview=file.preview
        )


@dataclass(frozen=True, kw_only=True)
class ChunkOptions:
    """A store remembers these, and cuts a document again when one changes."""

    tokenizer: str = option(
        "", "Counts tokens. By default the model's own; chars needs no download.", "NAME|chars"
    )
    max_tokens: int = option(400, "The budget for a chunk's title, section and text.", "N", least=32)
    overlap: int = option(0, "Tokens repeated where a paragraph is cut, up to half the budget.", "N", least=0)
    strategy: Strategy = option(
        "structure",
        "Cut along headings and paragraphs, by page, at the budget, or by LangChain's recursive splitter.",
        clean=_strategy,
    )


@dataclass(frozen=True, kw_only=True)
class TransformOptions:
    transform: Literal["none"] | None = option(
        None,
        "Store text as it is, though a Python program gave this store a transform.",
        clean=_transform,
        typed_only=True,
    )


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    jobs: int | None = option(None, "Worker processes. By default, one for each core.", "N", least=1)
    timeout: float = option(900, "Fail a file that makes no progress for this long.", "SECONDS", above=0)
    max_memory: int = option(8000, "Fail a file whose worker grows past this.", "MB", above=0)


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    source: str | None = option(
        None, "Names the folder, so that it stays the same source if it moves.", "NAME", clean=_source_name
    )
    meta: Meta = option(
        {},
        "A field of your own for every chunk. KEY:=JSON gives a number, true, false or a list.",
        "KEY=VALUE",
        clean=checked_fields,
        repeated=True,
    )
    # The variable and the config key of this name are a search's filter.
    title: str | None = option(
        None, "The title of one file, in place of its own.", "TEXT", clean=_title, typed_only=True
    )


@dataclass(frozen=True, kw_only=True)
class KeywordOptions:
    """A store remembers these."""

    analyzer: Analyzer = option("builtin", "What cuts Chinese into keywords. ik needs a server's IK plugin.")
    dictionary: tuple[str, ...] = option(
        (), "Terms that a keyword search keeps whole, one a line.", "FILE", clean=_terms
    )


@dataclass(frozen=True, kw_only=True)
class SyncOptions:
    include: tuple[str, ...] = option(
        (),
        "Take only the files or URLs whose paths match, as in .gitignore.",
        "GLOB",
        clean=_included,
        repeated=True,
    )
    exclude: tuple[str, ...] = option(
        (), "Leave out those whose paths match.", "GLOB", clean=_several, repeated=True
    )
    dry_run: bool = option(False, "Print the plan, and change nothing.")
    retry_failed: bool = option(False, "Also try the files that hung or crashed a worker.")
    vectors: bool = option(True, "Skip embedding. A later run fills the vectors in.", flag="--no-vectors")


@dataclass(frozen=True, kw_only=True)
class CrawlOptions:
    domains: tuple[str, ...] = option(
        (),
        "Also follow links to this domain and its subdomains.",
        "NAME",
        flag="--domain",
        clean=_several,
        repeated=True,
    )
    rate: float = option(2, "Requests a second to each host. 0 lifts the limit.", "N", least=0)
    max_depth: int = option(30, "Links from a start page.", "N", least=0)
    max_pages: int = option(50_000, "URLs tried in one crawl.", "N", above=0)
    max_size: float = option(50, "Of one download, once unpacked.", "MB", above=0)
    fetch_timeout: float = option(120, "For one download.", "SECONDS", above=0)
    site_ca_file: str | None = option(
        None, "Certificates that the sites' are checked against.", "FILE", clean=_place
    )
    data: str | None = option(
        None, "For the crawl's state. By default, the store's name with -data.", "DIR", clean=_place
    )


# What each function, and the command of its name, takes.
READ = declared(ReadOptions, RunOptions) | {"title": declared(LabelOptions)["title"]}
SPLIT = declared(ChunkOptions, TransformOptions) | {"comments": READ["comments"]}
CONVERT = declared(ReadOptions, RunOptions, without=["comments"])
CHUNK = declared(LabelOptions, ChunkOptions, TransformOptions) | READ
INGEST = declared(SyncOptions, KeywordOptions) | CHUNK
ADD = {name: INGEST[name] for name in INGEST if name not in ("include", "exclude", "dry_run", "retry_failed")}
CRAWL = declared(CrawlOptions) | {
    name: each for name, each in INGEST.items() if name not in ("title", "pages")
}
RECUT = declared(ChunkOptions, TransformOptions, RunOptions) | {"vectors": INGEST["vectors"]}
WORK = declared(RunOptions) | {"password": READ["password"]}
DOCTOR = {name: INGEST[name] for name in ("ocr_lang", "ocr_engine", "analyzer")}
# Those that each document remembers for itself. An upload takes these: they decide nothing for others.
PER_DOCUMENT = {
    name: each for name, each in READ.items() if each.remembered and not hasattr(StoreReadOptions, name)
} | {"title": READ["title"]}
