"""Which stored documents a user's words for them mean."""

import os
from collections.abc import Collection, Iterable, Sequence

from chunkwright.model.errors import UsageError
from chunkwright.model.paths import PathLike, absolute, inside, is_web, path_text
from chunkwright.model.record import Summary
from chunkwright.model.where import Where
from chunkwright.store import Store


def named_documents(
    store: Store, names: Sequence[PathLike | Iterable[PathLike]], source: str | None, where: Where | None
) -> list[Summary]:
    """Every name must mean something, so that a slip removes nothing. An empty list of them names nothing."""
    if not names and source is None and where is None:
        raise UsageError("Name the files or folders to remove, or a --source, or give --where.")
    held = store.summaries(where)
    if source is not None:
        held = [stored for stored in held if stored.source == source]
        if not held and where is None:
            raise UsageError(f"The store has no source {source}, so nothing was removed.")
    listed = (name for each in names for name in ([each] if isinstance(each, str | os.PathLike) else each))
    found = [stored for name in listed for stored in _matches(held, name)] if names else held
    return sorted({stored.doc_id: stored for stored in found}.values(), key=lambda stored: stored.path)


def _matches(held: Collection[Summary], name: PathLike) -> list[Summary]:
    if name == "":  # as a path, it would mean the whole current folder
        raise UsageError("A name is empty, so nothing was removed.")
    if isinstance(name, str) and is_web(name.lower()):
        return _under_url(held, name)
    given, place = path_text(name), path_text(absolute(name))
    by_place = [each for each in held if each.path in (place, given) or each.path.startswith(inside(place))]
    if by_place:
        return by_place
    # A file here that the store does not hold must not be taken for its namesake from elsewhere.
    by_name = [] if os.path.lexists(name) else [each for each in held if given in (each.file, each.doc_id)]
    if not by_name:
        raise UsageError(f"The store has no file {given}, so nothing was removed.")
    if len(sources := sorted({each.source for each in by_name})) > 1:
        raise UsageError(f"{given} is in several sources. Choose one with --source: {', '.join(sources)}")
    return by_name


def _under_url(held: Collection[Summary], name: str) -> list[Summary]:
    """A prefix ends between the parts of a URL: /news is no prefix of /newsletter, nor ?id=1 of ?id=10."""
    from chunkwright.sources.site.urls import address_of, url_of

    url = url_of(address_of(name) or "")
    within = () if "?" in url else (url.removesuffix("/") + "/", url + "?")
    if not url or not (found := [each for each in held if each.path == url or each.path.startswith(within)]):
        raise UsageError(f"The store has nothing at or under {url or 'that URL'}, so nothing was removed.")
    return found
