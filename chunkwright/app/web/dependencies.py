"""What the routes are given: the service, declared options as parameters, and the refusal of any other."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from inspect import Parameter, Signature
from pathlib import Path
from threading import Lock
from typing import Annotated, Any, get_origin

from fastapi import Depends, Query, Request
from fastapi.dependencies.models import Dependant

from chunkwright import Library, QueryLog, UsageError
from chunkwright.app.fields import wanted_fields
from chunkwright.model.chunk import Meta
from chunkwright.model.declaration import Declared, Option
from chunkwright.model.declaration import Request as Keywords
from chunkwright.model.where import Where

FORMS = ("multipart/form-data", "application/x-www-form-urlencoded")


@dataclass(frozen=True, slots=True)
class Service:
    library: Library
    data: Path  # the folder for uploads, marks and questions, made on first use
    max_upload: int  # bytes
    vectors: bool = True
    password: str | None = field(default=None, repr=False)  # for encrypted PDF files
    query_log: QueryLog | None = None
    writing: Lock = field(default_factory=Lock)  # so that two uploads cannot both take a name


def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


def query_options(options: Declared, **limits: dict[str, Any]) -> Any:
    """A dependency that takes these as query parameters, named as their flags are, and gives keywords.

    `limits` holds, by keyword, the arguments of `Query` where HTTP has a bound or a default of its own.
    """
    names = {each.flag.lstrip("-").replace("-", "_"): each for each in options.values()}

    def given(**values: Any) -> dict[str, Any]:
        keywords = {each.name: _keyword(each, values[name]) for name, each in names.items()}
        Keywords(options, keywords)  # a wrong value is refused before the route changes anything
        return keywords

    parameters = [_parameter(name, each, limits.get(each.name, {})) for name, each in names.items()]
    given.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return Depends(given)


def _parameter(name: str, option: Option, limits: dict[str, Any]) -> Parameter:
    default = () if option.repeated else None if option.remembered else option.default
    plain = str if option.kind is Where else option.kind
    kind = tuple[str, ...] if option.repeated else plain | None if default is None else plain
    query = Query(**dict[str, Any](default=default, description=option.help) | limits)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=query, annotation=kind)


def _keyword(option: Option, value: Any) -> Any:
    """An absent list arrives as (), and `file=` as ("",), which passes nothing."""
    if option.kind == Meta:
        return wanted_fields(value)
    return option.default if value == () else value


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
