"""The user's own fields, as they are typed."""

import json
from collections.abc import Sequence
from typing import Any

from chunkwright import UsageError


def parse_fields(pairs: Sequence[str]) -> dict[str, Any]:
    fields = {}
    for pair in filter(None, pairs):
        key, equals, value = pair.partition("=")
        if not equals:
            raise UsageError(f"{pair!r} is not of the form KEY=VALUE.")
        try:
            fields[key.removesuffix(":")] = json.loads(value) if key.endswith(":") else value
        except ValueError:
            raise UsageError(f"{pair!r} needs a number, true, false or a JSON list after ':='.") from None
    return fields


def wanted_fields(pairs: Sequence[str]) -> dict[str, Any]:
    """No pair is passed over, since a search without it would find more."""
    fields = parse_fields(pairs)
    if len(fields) < len(pairs):
        raise UsageError("Each meta filter must be KEY=VALUE, with a key of its own.")
    return fields
