"""The user's own fields, from the caller and from a sidecar file."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path

from chunkwright.model.chunk import MetaValue
from chunkwright.model.errors import ReadError, UsageError
from chunkwright.pipeline.stamps import SIDECAR_SUFFIX
from chunkwright.pipeline.walk import path_text

Meta = dict[str, MetaValue]


def checked_meta(fields: Mapping[str, object]) -> Meta:
    meta = {}
    for key, value in fields.items():
        if not isinstance(key, str) or not key:
            raise UsageError("A field needs a name.")
        if not isinstance(value, MetaValue) or (isinstance(value, float) and not math.isfinite(value)):
            raise UsageError(f"The field {key!r} must be text, a number, true or false.")
        if any("\ud800" <= character <= "\udfff" for character in f"{key}{value}"):
            raise UsageError(f"The field {key!r} is not valid Unicode.")
        meta[key] = value
    return meta


def sidecar_meta(path: Path) -> Meta:
    sidecar = path.with_name(path.name + SIDECAR_SUFFIX)
    try:
        # A name at the file system's limit leaves no room for a sidecar's.
        if not os.path.lexists(sidecar):
            return {}
        fields = json.loads(sidecar.read_bytes())
        if not isinstance(fields, dict):
            raise ValueError("it must hold one JSON object")
        return checked_meta(fields)
    except (OSError, ValueError, UsageError) as error:
        raise ReadError(f"cannot use {path_text(sidecar.name)}: {error}") from error
