"""The names of documents that are no files here: an added one's id, and a URL in object storage."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

from chunkwright.model.errors import UsageError
from chunkwright.model.paths import ADDED, PathLike
from chunkwright.model.record import Summary
from chunkwright.model.where import Where
from chunkwright.sources.objects.bucket import is_object_url, parse_address
from chunkwright.store import Store
from chunkwright.sync.removing import named_documents


def documents_meant(
    store: Store, names: Sequence[PathLike | Iterable[PathLike]], source: str | None, where: Where | None
) -> list[Summary]:
    """An id comes first, since it may look like a folder or a URL, and must not take what is under that."""
    if not names:
        return named_documents(store, names, source, where)
    held = {each.doc_id: each for each in store.summaries(where) if source in (None, each.source)}
    found, others = list[Summary](), list[PathLike]()
    for name in (
        name for each in names for name in ([each] if isinstance(each, str | os.PathLike) else each)
    ):
        if isinstance(name, str) and name in held:
            found.append(held[name])
        elif is_object_url(name):
            found += _under(held.values(), parse_address(str(name)).url)
        else:
            others.append(name)
    rest = named_documents(store, [others], source, where) if others else []
    for file, count in Counter(each.file for each in rest if each.path.startswith(ADDED)).items():
        if count > 1:
            raise UsageError(f"{count} documents are named {file}, so nothing was removed. Give an id.")
    return sorted({each.doc_id: each for each in found + rest}.values(), key=lambda stored: stored.path)


def _under(held: Iterable[Summary], url: str) -> list[Summary]:
    if not (found := [each for each in held if f"{each.path}/".startswith(f"{url}/")]):
        raise UsageError(f"The store has nothing at or under {url}, so nothing was removed.")
    return found
