"""The user's own fields: what they may hold, how their values compare, and changes made by hand."""

import math
import re
from collections.abc import Mapping, Set
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any, Literal, NamedTuple

from chunkwright.model.chunk import Meta, MetaItem, MetaValue, digest
from chunkwright.model.errors import UsageError

MAX_ITEMS = 10_000  # of a list field
LARGEST_INTEGER = 10**308  # about that of a float; a server's JSON parser stops at 1,000 digits

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d){,2})?)?", re.ASCII)
_SURROGATE = re.compile("[\ud800-\udfff]")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# By field: the value that a run or a sidecar gave it, and the one set by hand. None is no field.
Updates = dict[str, list[MetaValue | None]]


class Comparable(NamedTuple):
    """Values of two kinds are never equal, so true is not 1. A moment is counted in microseconds."""

    kind: Literal["text", "boolean", "number", "moment"]
    value: Any

    @property
    def is_ordered(self) -> bool:
        return self.kind in ("number", "moment")


def comparable(item: MetaItem) -> Comparable:
    """A day is its first moment, and a time without a zone is in UTC."""
    if not isinstance(item, str):
        return Comparable("boolean" if isinstance(item, bool) else "number", item)
    if _MOMENT.fullmatch(item):
        with suppress(ValueError):  # as for a thirteenth month
            moment = datetime.fromisoformat(item)
            elapsed = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
            return Comparable("moment", elapsed // timedelta(microseconds=1))
    return Comparable("text", item)


def items_of(value: MetaValue) -> list[MetaItem]:
    return value if isinstance(value, list) else [value]


def checked_fields(fields: Mapping[str, object]) -> Meta:
    """As JSON holds them: a date or a datetime becomes its ISO text."""
    return {checked_name(name): _checked_value(name, value) for name, value in named_values(fields).items()}


def named_values(fields: Mapping[str, object]) -> Mapping[str, object]:
    if not isinstance(fields, Mapping):
        raise UsageError(f"meta must map each field's name to its value, not be {brief(fields)}.")
    return fields


def checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise UsageError("A field needs a name.")
    return _checked_text(name, name)


def checked_item(name: str, item: object) -> MetaItem:
    if isinstance(item, date):
        item = item.isoformat()
    if isinstance(item, str):
        return _checked_text(name, item)
    if isinstance(item, bool):
        return item
    if isinstance(item, Integral):
        if abs(int(item)) > LARGEST_INTEGER:
            raise UsageError(f"The number for the field {name!r} is too large. Give it as text.")
        return int(item)
    if isinstance(item, Real) and math.isfinite(item):
        return float(item)
    raise UsageError(f"The field {name!r} must be text, a number, true, false or a date, not {brief(item)}.")


def _checked_text(name: str, text: str) -> str:
    if _SURROGATE.search(text):
        raise UsageError(f"The field {name!r} is not valid Unicode.")
    return str.__str__(text)  # the value of a subclass, such as an enumeration's member


def _checked_value(name: str, value: object) -> MetaValue:
    if not isinstance(value, list | tuple | Set):
        return checked_item(name, value)
    if len(value) > MAX_ITEMS:
        raise UsageError(f"The field {name!r} has more than {MAX_ITEMS:,} items.")
    items = [checked_item(name, item) for item in value]
    return sorted(items, key=comparable) if isinstance(value, Set) else items


def standing_updates(updates: Updates, given: Meta) -> Updates:
    """A change by hand stands until a run or a sidecar gives that field a new value."""
    return {
        name: pair for name, pair in updates.items() if digest(given.get(name, pair[0])) == digest(pair[0])
    }


def with_updates(given: Meta, updates: Updates) -> Meta:
    merged = given | {name: value for name, (_, value) in updates.items()}
    return {name: value for name, value in merged.items() if value is not None}
