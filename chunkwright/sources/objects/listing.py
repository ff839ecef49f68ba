"""From the URLs that a user names to the objects that will be read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from chunkwright.ingest import is_known_extension
from chunkwright.ingest.style_sheets import MAX_SHEET_BYTES, is_sheet
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.model.paths import HIDDEN_PREFIXES
from chunkwright.sources.folder.files import SIDECAR_SUFFIX
from chunkwright.sources.globs import Globs
from chunkwright.sources.objects.bucket import Prefix, StoredObject, parse_address

NOTHING_THERE = "no document is there, so none was removed"


class ObjectDocument(NamedTuple):
    prefix: Prefix
    content: StoredObject
    sidecar: StoredObject | None

    @property
    def stamp(self) -> str:
        return f"{self.content.version}+{self.sidecar.version if self.sidecar else ''}"


@dataclass(slots=True)
class Survey:
    globs: Globs
    wanted: dict[str, ObjectDocument] = field(default_factory=dict)  # by URL
    prefixes: list[Prefix] = field(default_factory=list)  # those that were listed, and hold documents
    unreachable: dict[str, str] = field(default_factory=dict)  # the others, with the cause
    skipped: set[str] = field(default_factory=set)
    sheets: dict[str, StoredObject] = field(default_factory=dict)  # by URL

    def state(self) -> object:
        return {url: each.stamp for url, each in self.wanted.items()}, self.sheets, self.unreachable


def survey(urls: Iterable[str], globs: Globs) -> Survey:
    found = Survey(globs)
    for prefix in map(Prefix, sorted(map(parse_address, urls), key=lambda address: address.url)):
        try:
            _enter(prefix, found)
        except ReadError as error:
            found.unreachable[prefix.url] = str(error)
    if not found.prefixes and NOTHING_THERE not in found.unreachable.values():
        causes = "; ".join(f"{url}: {cause}" for url, cause in found.unreachable.items())
        raise UsageError(f"Nothing to read, so nothing was changed. {causes}")
    found.skipped -= found.wanted.keys()
    return found


def _enter(prefix: Prefix, found: Survey) -> None:
    objects, has_documents = prefix.objects(), False
    for url, content in objects.items():
        if url.endswith(SIDECAR_SUFFIX):
            continue
        is_named, key = url == prefix.url, url[len(prefix.url) + 1 :]
        has_documents |= (is_document := is_named or _is_document(key))
        if is_named or (is_document and found.globs.admits(key)):
            found.wanted.setdefault(url, ObjectDocument(prefix, content, objects.get(url + SIDECAR_SUFFIX)))
        else:
            found.skipped.add(url)
            found.sheets |= {url: content} if is_sheet(url) and content.size <= MAX_SHEET_BYTES else {}
    if has_documents:
        found.prefixes.append(prefix)
    else:
        found.unreachable[prefix.url] = NOTHING_THERE


def _is_document(key: str) -> bool:
    is_hidden = any(part.startswith(HIDDEN_PREFIXES) and part.strip(".") for part in key.split("/"))
    return not is_hidden and is_known_extension(key[key.rfind(".") :])
