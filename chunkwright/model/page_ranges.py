"""The pages that a caller asks for, as in 1,3,5-."""

import re
import unicodedata

from chunkwright.model.errors import ReadError, UsageError

ALL_PAGES = "all"
_RANGE = re.compile(r"\s*([0-9]{1,9})\s*(?:([-–])\s*([0-9]{1,9})?\s*)?")


def checked_pages(given: object) -> str:
    """Without spaces, as a document remembers it."""
    if given == ALL_PAGES:
        return ALL_PAGES
    ranges = sorted(set(_ranges(str(given))), key=lambda ends: (ends[0], ends[1] or 0))
    return ",".join(str(first) if first == last else f"{first}-{last or ''}" for first, last in ranges)


def chosen_pages(pages: str, count: int) -> list[int]:
    """In order, each once. A range may run past the last page, but must begin within the file."""
    if pages == ALL_PAGES:
        return list(range(1, count + 1))
    ranges = _ranges(pages)
    if (latest := max(first for first, _ in ranges)) > count:
        raise ReadError(f"out of range: --pages asks for page {latest}, and the last is page {count}")
    return sorted({page for first, last in ranges for page in range(first, min(last or count, count) + 1)})


def includes_first(pages: str) -> bool:
    return pages == ALL_PAGES or any(first == 1 for first, _ in _ranges(pages))


def _ranges(pages: str) -> list[tuple[int, int | None]]:
    ranges: list[tuple[int, int | None]] = []
    for part in unicodedata.normalize("NFKC", pages).split(","):
        if match := _RANGE.fullmatch(part):
            first = int(match[1])
            last = int(match[3]) if match[3] else None if match[2] else first
        if not match or first < 1 or (last is not None and last < first):
            raise UsageError(
                f"--pages counts up from 1, as in 1-10 or 1,3,5-, or is {ALL_PAGES}; not {pages!r}."
            )
        ranges.append((first, last))
    return ranges
