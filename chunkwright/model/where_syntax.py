"""Reads a filter as the user writes it. Whatever could pass more than was meant is refused."""

import json
from collections.abc import Iterable, Mapping
from itertools import islice
from reprlib import repr as brief
from typing import Any

from chunkwright.model.chunk import Meta, MetaItem
from chunkwright.model.errors import UsageError
from chunkwright.model.fields import checked_item, checked_name, comparable, named_values
from chunkwright.model.where import (
    BUILT_IN,
    NOTHING,
    Bound,
    BuiltInIs,
    FieldBetween,
    FieldIs,
    Joined,
    Where,
    all_of,
)

# Each is within what a server takes by default, with room for a query and a scope.
MAX_DEPTH, MAX_CONDITIONS, MAX_VALUES = 10, 100, 50_000

WhereGiven = Mapping[str, Any] | str  # the text is JSON

_RANGE_OPERATORS = ("gt", "gte", "lt", "lte")
_OPERATORS = ("any", *_RANGE_OPERATORS)
_KEYS = ", ".join(f"${name}" for name in (*BUILT_IN, "and", "or", "not"))


def read_where(given: WhereGiven | Where) -> Where | None:
    """None where it is empty."""
    if isinstance(given, Where):
        return given
    spec = read_json(given, "where") if isinstance(given, str) else given
    return None if isinstance(spec, Mapping) and not spec else _WhereReader().whole(spec, 1)


def required_where(given: WhereGiven) -> Where:
    """For a call in which a filter that was left empty by mistake would do harm."""
    if (where := read_where(given)) is None:
        raise UsageError("where is empty, and would take in every document. Give it a condition.")
    return where


def read_json(text: str, subject: str) -> Any:
    def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise UsageError(f"An object in {subject} has the same key twice.")
        return found

    try:
        return json.loads(text, object_pairs_hook=unrepeated)
    except (ValueError, RecursionError) as error:
        raise UsageError(f'{subject} must be JSON, such as {{"team": "legal"}}: {error}') from None


def checked_equalities(fields: Mapping[str, object]) -> Meta:
    if len(named_values(fields)) > MAX_CONDITIONS:
        raise UsageError(f"meta can name at most {MAX_CONDITIONS} fields.")
    return {checked_name(name): _one_value(name, value) for name, value in fields.items()}


def _one_value(name: str, value: object) -> MetaItem:
    if _is_list(value):
        raise UsageError(f'To match any of several values of {name!r}, give where {{"any": [...]}} for it.')
    return checked_item(name, value)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


class _WhereReader:
    def __init__(self) -> None:
        self._conditions = self._values = 0

    def whole(self, spec: object, depth: int) -> Where:
        if depth > MAX_DEPTH:
            raise UsageError(f"where is nested more than {MAX_DEPTH} deep.")
        if not isinstance(spec, Mapping):
            raise UsageError(f"where and its parts must map names to conditions, not be {brief(spec)}.")
        if (where := all_of(*(self._entry(key, value, depth) for key, value in spec.items()))) is None:
            raise UsageError("A part of where is empty. Give it a condition, or leave it out.")
        return where

    def _entry(self, key: object, value: Any, depth: int) -> Where:
        name = checked_name(key)
        if name == "$not":
            return Joined("not", (self.whole(value, depth + 1),))
        if name in ("$and", "$or"):
            if not _is_list(value):
                raise UsageError(f"{name} takes a list of filters, not {brief(value)}.")
            if parts := tuple(self.whole(part, depth + 1) for part in value):
                return Joined("and" if name == "$and" else "or", parts)
            self._count_condition()
            return NOTHING
        self._count_condition()
        if name.startswith("$") and not name.startswith("$$"):
            return self._built_in(name, value)
        return self._field(name.removeprefix("$"), value)

    def _built_in(self, key: str, value: object) -> Where:
        if key[1:] not in BUILT_IN:
            raise UsageError(f"where has no {key}. It has {_KEYS}. For a field of that name, write ${key}.")
        items, bounds = self._operands(key, value)
        texts = tuple(item for item in items or () if isinstance(item, str))
        if items is None or bounds or len(texts) < len(items):
            raise UsageError(f"{key} takes text, or any of several texts.")
        return BuiltInIs(key[1:], texts)

    def _field(self, name: str, value: object) -> Where:
        items, bounds = self._operands(name, value)
        if items is None:
            return _between(name, bounds)
        if bounds:
            between = _between(name, bounds)
            items = tuple(item for item in items if between.holds(comparable(item)))
        return FieldIs(name, items, is_plain=not isinstance(value, Mapping))

    def _operands(self, name: str, value: object) -> tuple[tuple[MetaItem, ...] | None, dict[str, MetaItem]]:
        """The values that are allowed, if any are named, and the bounds by operator."""
        if not isinstance(value, Mapping):
            return (_one_value(name, value),), {}
        if not value or any(operator not in _OPERATORS for operator in value):
            raise UsageError(f"{brief(value)} is no condition on {name!r}. Use: {', '.join(_OPERATORS)}.")
        bounds = {side: checked_item(name, value[side]) for side in _RANGE_OPERATORS if side in value}
        return self._any_of(name, value["any"]) if "any" in value else None, bounds

    def _any_of(self, name: str, values: Any) -> tuple[MetaItem, ...]:
        if not _is_list(values):
            raise UsageError(f"any takes a list of values for {name!r}, not {brief(values)}.")
        listed = list(islice(values, MAX_VALUES + 1))
        self._values += len(listed)
        if self._values > MAX_VALUES:
            raise UsageError(f"where lists more than {MAX_VALUES:,} values.")
        # In one order, since a cursor must fit the same set in another process.
        return tuple(sorted((checked_item(name, item) for item in listed), key=comparable))

    def _count_condition(self) -> None:
        self._conditions += 1
        if self._conditions > MAX_CONDITIONS:
            raise UsageError(f"where has more than {MAX_CONDITIONS} conditions. One any can list thousands.")


def _between(name: str, bounds: Mapping[str, MetaItem]) -> FieldBetween:
    values = {operator: comparable(item) for operator, item in bounds.items()}
    kind, *others = {each.kind for each in values.values()}
    if others or not all(each.is_ordered for each in values.values()):
        raise UsageError(f"The range of {name!r} takes either numbers, or dates such as 2024-05-06.")
    lows = [Bound(values[each].value, each == "gte") for each in ("gt", "gte") if each in values]
    highs = [Bound(values[each].value, each == "lte") for each in ("lt", "lte") if each in values]
    low = max(lows, key=lambda bound: (bound.value, not bound.included), default=None)
    return FieldBetween(name, kind, low, min(highs, default=None))
