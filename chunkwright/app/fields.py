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
            raise UsageError(f"{pair!r} needs a number, true or false after ':='.") from None
    return fields
