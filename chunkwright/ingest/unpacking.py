"""Lays a document's inner files out in a private folder, within limits that hold for the whole nest.

A nest is an outermost file with all that lies in it, however deep. Several workers may unpack parts of one.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from itertools import chain, count
from pathlib import Path
from shutil import rmtree
from tempfile import gettempdir
from typing import NamedTuple

from chunkwright.ingest import is_known_extension, size_limit, unknown_format
from chunkwright.ingest.detect import has_signature
from chunkwright.ingest.formats import BY_EXTENSION
from chunkwright.ingest.limits import MAX_UNPACKED_BYTES, require_within
from chunkwright.ingest.style_sheets import MAX_SHEET_BYTES, is_page, is_sheet, linked_sheets
from chunkwright.model.blocks import UnreadPage
from chunkwright.model.document import Document, InnerFile
from chunkwright.model.errors import ReadError
from chunkwright.model.paths import disk_name
from chunkwright.workers.folders import deleted_if_we_die

MAX_DEPTH = 5  # a sheet in a report in an archive in a forwarded message lies four deep
MAX_FILES = 10_000
# A nest may unpack to the first, and to so many times its own size besides. Logs pack to a thirtieth.
SPARE_BYTES, MAX_GROWTH = 100 << 20, 100
LONGEST_NAME = 500  # characters, with its folders
UNKNOWN_KIND = "unsupported: only known formats are read, so it was skipped"
_BLOCK_BYTES = 4096
_FLAT_FORMATS = ("text", "markdown", "html", "csv")  # these hold no files, and so need no guard
_DRIVE = re.compile(r"^[A-Za-z]:(?=/)")


class Unpacking(NamedTuple):
    """Where one file of a nest puts its inner files. Nothing is made on disk for a file that has none."""

    nest: Path
    outermost: Path
    place: tuple[int, ...] = ()  # the number of each file on the way to this one

    def within(self, number: int) -> "Unpacking":
        return self._replace(place=(*self.place, number))

    def path(self, file: InnerFile) -> Path:
        """Of the file in this place. Its name is kept for the sake of its extension and its title."""
        return (
            self.nest
            / "-".join(map(str, self.place))
            / disk_name((file.unpacked_as or file.name).rpartition("/")[2])
        )

    def clear(self) -> None:
        """Once the file, and all that lies in it, has been read."""
        if not self.place:
            rmtree(self.nest, ignore_errors=True)


@contextmanager
def scratch() -> Iterator[Callable[[Path], Unpacking]]:
    """Gives each outermost file of a run a nest, which lasts no longer than the block."""
    temporary = "/tmp"
    with suppress(FileNotFoundError):  # where nothing can be written, other files are still read
        temporary = gettempdir()
    folder, numbers = Path(temporary, f"chunkwright-{os.urandom(12).hex()}"), count()

    def new_nest(outermost: Path) -> Unpacking:
        if BY_EXTENSION.get(outermost.suffix.lower()) not in _FLAT_FORMATS:
            start_guard()
        return Unpacking(folder / str(next(numbers)), outermost)

    with ExitStack() as guard:
        start_guard = cache(lambda: guard.enter_context(deleted_if_we_die(folder)))
        try:
            yield new_nest
        finally:
            rmtree(folder, ignore_errors=True)


def unpacked(document: Document, unpacking: Unpacking, only: str | None = None) -> Document:
    """Each inner file then has a name of its own, and a hash or a cause in place of its content."""
    files = list(zip(document.inner, _own_names(document.inner), strict=True))
    unpacking.nest.parent.mkdir(0o700, exist_ok=True)
    unpacking.nest.mkdir(exist_ok=True)
    if len(unpacking.place) >= MAX_DEPTH:
        return _without_inner(document, f"the files in it lie over {MAX_DEPTH} deep")
    if len(files) > MAX_FILES or _tally(unpacking.nest / "files", len(files)) > MAX_FILES:
        return _without_inner(document, f"its {len(files):,} files pass the limit of {MAX_FILES:,} in all")
    wanted = (replace(file, name=name) for file, name in files if only in (None, name))
    sheets = {name.lower(): (number, file) for number, (file, name) in enumerate(files) if is_sheet(name)}

    @cache
    def sheet(name: str) -> tuple[Path | None, str]:
        if name.lower() not in sheets:
            return None, ""
        number, file = sheets[name.lower()]
        # As plain text, since a sheet is no document, and would not be unpacked.
        file, at = replace(file, name="sheet.txt"), unpacking.within(len(files) + number)
        copy = _laid_out(file, at)
        return None if copy.cause or copy.size > MAX_SHEET_BYTES else at.path(file), ""

    def with_sheets(file: InnerFile, at: Unpacking) -> InnerFile:
        if file.cause or not (sheets and is_page(file.name)):
            return file
        found = linked_sheets(at.path(file), file.name, sheet)
        return replace(file, content_hash=found.content_hash(file.content_hash), sheets=found.files)

    places = zip(wanted, map(unpacking.within, count()), strict=False)
    return replace(document, inner=tuple(with_sheets(_laid_out(file, at), at) for file, at in places))


def is_unknown_kind(name: str, cause: str) -> bool:
    """Such an inner file is skipped, as it would be in a folder."""
    return cause.startswith("unsupported") and not is_known_extension(Path(name).suffix)


def renamed(files: Sequence[InnerFile], wanted: Sequence[InnerFile]) -> tuple[InnerFile, ...]:
    """Files that are laid out already, under other names."""
    names = zip(files, _own_names(wanted), strict=True)
    return tuple(replace(file, name=name, unpacked_as=file.name) for file, name in names)


def _without_inner(document: Document, reason: str) -> Document:
    cause = f"too large: {reason}; unpack it"
    if not document.blocks:
        raise ReadError(cause)
    return replace(document, inner=(), unread=(*document.unread, UnreadPage(0, cause)))


def _laid_out(file: InnerFile, unpacking: Unpacking) -> InnerFile:
    if file.cause:
        return InnerFile(file.name, cause=file.cause)
    # Equal hashes stand for equal documents, and the same bytes give another one as an inset.
    path, hashed = unpacking.path(file), sha256(ascii(file.preview).encode() * file.inset)
    try:
        pieces = _checked(file, path.suffix, unpacking)
        first = next(pieces, b"")
        path.parent.mkdir(exist_ok=True)
        with path.open("wb") as out:
            for piece in chain([first], pieces):
                hashed.update(piece)
                out.write(piece)
            return replace(file, content=b"", size=out.tell(), content_hash=hashed.hexdigest())
    except ReadError as error:
        path.unlink(missing_ok=True)
        return InnerFile(file.name, cause=str(error))


def _checked(file: InnerFile, suffix: str, unpacking: Unpacking) -> Iterator[bytes]:
    """A stated size only brings the refusal sooner. What counts is what is really read."""
    limit = min(MAX_UNPACKED_BYTES, SPARE_BYTES + MAX_GROWTH * unpacking.outermost.stat().st_size)

    def spend(size: int, foreseen: int = 0) -> None:
        if _tally(unpacking.nest / "blocks", -(-size // _BLOCK_BYTES)) * _BLOCK_BYTES + foreseen > limit:
            raise ReadError(f"too large: with it, the outer file unpacks to over {limit >> 20:,} MB")

    is_known, size = is_known_extension(suffix), 0
    spend(0, file.size if is_known else 0)
    pieces: Iterable[bytes] = [file.content] if isinstance(file.content, bytes) else file.content()
    for piece in pieces:
        spend(len(piece))
        if not (is_known or size or has_signature(piece)):
            break
        size += len(piece)
        require_within(max(size, file.size), size_limit(suffix))
        yield piece
    if not (is_known or size):
        raise ReadError(unknown_format())


def _tally(file: Path, amount: int) -> int:
    """Adds to a total that processes share with no lock: the length of a file that they append to."""
    with file.open("ab", buffering=0) as marks:
        marks.write(bytes(amount))
        return marks.tell()


def _own_names(files: Sequence[InnerFile]) -> Iterator[str]:
    """The second of two namesakes is `a (2).pdf`."""
    names = [_plain(file.name) for file in files]
    given, last = set(names), dict[str, int]()
    for name in names:
        if name in last:
            stem, suffix = os.path.splitext(name)  # noqa: PTH122 (a Path would drop the folders)
            last[name] = next(n for n in count(last[name] + 1) if f"{stem} ({n}){suffix}" not in given)
            yield f"{stem} ({last[name]}){suffix}"
        else:
            last[name] = 1
            yield name


def _plain(name: str) -> str:
    """On one line, and leading nowhere but down."""
    name = unicodedata.normalize("NFC", _DRIVE.sub("", name.replace("\\", "/")))
    name = "".join(" " if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in name)
    parts = (part.strip() for part in name[-LONGEST_NAME:].split("/"))
    return "/".join(part for part in parts if part.strip(".")) or "attachment"
