"""A route's parameters: those that declared options give it, and the refusal of any other."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from inspect import Parameter, Signature
from typing import Any, get_origin

from fastapi import Depends, Query, Request
from fastapi.dependencies.models import Dependant

from chunkwright import UsageError
from chunkwright.model.declaration import Declared
from chunkwright.model.declaration import Request as Keywords

FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")


def query_options(options: Declared) -> Any:
    """A dependency that takes these as query parameters, and gives them as keywords."""

    def given(**values: Any) -> dict[str, Any]:
        return Keywords(options, values).given

    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=Query(None, description=each.help),
            annotation=each.kind | None,
        )
        for name, each in options.items()
    ]
    given.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return Depends(given)


async def refuse_unknown(request: Request) -> None:
    """For every route. FastAPI drops what a route does not take, so a misspelt filter would seem applied."""
    route = request.scope["route"]
    given = (name for name, _ in request.query_params.multi_items())
    _check("query parameter", given, dict(_query_types(route.dependant)))
    fields = route.body_field.field_info.annotation.model_fields if route.body_field else {}
    _check("body field", await _body_names(request), {name: each.annotation for name, each in fields.items()})


def _query_types(dependant: Dependant) -> Iterator[tuple[str, Any]]:
    yield from ((each.alias, each.field_info.annotation) for each in dependant.query_params)
    for dependency in dependant.dependencies:
        yield from _query_types(dependency)


async def _body_names(request: Request) -> list[str]:
    if request.headers.get("content-type", "").lower().startswith(FORMS):
        return [name for name, _ in (await request.form()).multi_items()]
    try:
        # As pairs, since a dictionary would keep only the last of a repeated name.
        pairs = json.loads(await request.body() or "{}", object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, tuple):
        raise UsageError("The body is neither a form nor a JSON object.")
    return [name for name, _ in pairs]


def _check(kind: str, names: Iterable[str], types: Mapping[str, Any]) -> None:
    for name, count in Counter(names).items():
        if name not in types:
            raise UsageError(f"This route has no {kind} {name!r}. It takes: {', '.join(types) or 'none'}.")
        if count > 1 and get_origin(types[name]) not in (tuple, list):
            raise UsageError(f"The {kind} {name!r} takes one value, and was given {count}.")
