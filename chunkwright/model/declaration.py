"""How an option is declared, and how the values that a caller gives are checked against it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from math import inf
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from chunkwright.model.errors import UsageError

Options = TypeVar("Options")
Declared = dict[str, "Option"]  # by keyword

_KINDS: dict[type, tuple[type, str]] = {
    bool: (Integral, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    flag: str = ""  # where it is not the keyword with hyphens
    least: float | None = None
    above: float | None = None
    clean: Callable[[Any], Any] | None = None  # checks what was given, and makes it the field's type
    repeated: bool = False  # its flag can be given several times
    secret: bool = False  # it is never stored, printed or sent to a broker
    remembered: bool = False  # a later run uses it again, unless that run gives another
    typed_only: bool = False  # no variable or config file sets it
    name: str = ""
    kind: Any = None  # the field's type, without None
    default: Any = None

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    def checked(self, value: Any) -> Any:
        if self.clean:
            return self.clean(value)
        if self.choices:
            self._require(value in self.choices, f"one of {', '.join(self.choices)}, not {value!r}")
            return value
        accepted, wording = _KINDS[self.kind]
        self._require(isinstance(value, accepted), f"{wording}, not {type(value).__name__}")
        if self.least is not None:
            self._require(self.least <= value < inf, f"at least {self.least}")
        if self.above is not None:
            self._require(self.above < value < inf, f"above {self.above}")
        return self.kind(value)

    def _require(self, condition: bool, wanted: str) -> None:
        if not condition:
            raise UsageError(f"{self.flag} must be {wanted}.")


def option(default: Any, help: str, metavar: str | None = None, **details: Any) -> Any:
    """A field of a dataclass that is also a keyword, a flag, a variable and a key of the config file."""
    declaration = Option(help, metavar, **details)
    metadata, is_shown = {"option": declaration}, not declaration.secret
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata, repr=is_shown)


def declared(*groups: type, without: Collection[str] = ()) -> Declared:
    found = (each for group in groups for each in fields(group) if each.metadata)
    return {each.name: _described(each) for each in found if each.name not in without}


def _described(each: Field[Any]) -> Option:
    kind: Any = each.type
    if get_origin(kind) in (Union, UnionType):
        [kind] = set(get_args(kind)) - {NoneType}
    declaration: Option = each.metadata["option"]
    flag = declaration.flag or f"--{each.name.replace('_', '-')}"
    default = None if each.default is MISSING else each.default
    return replace(declaration, name=each.name, kind=kind, default=default, flag=flag)


class Request:
    """The options that a caller gave. Any other stays as it is remembered, or else at its default."""

    def __init__(self, accepted: Declared, given: Mapping[str, Any]) -> None:
        if unknown := sorted(given.keys() - accepted.keys()):
            raise TypeError(f"There is no option {unknown[0]!r}. There are: {', '.join(accepted)}.")
        self._accepted = accepted
        self.given = {name: accepted[name].checked(v) for name, v in given.items() if v is not None}

    def of(self, group: Callable[[], Options]) -> Options:
        return self.over(group())

    def over(self, remembered: Options) -> Options:
        changes = {name: value for name, value in self.given.items() if hasattr(remembered, name)}
        return replace(remembered, **changes) if changes else remembered  # type: ignore[type-var]

    def changed(self, **changes: Any) -> "Request":
        return Request(self._accepted, self.given | changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Request) and self.given == other.given

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in self.given.items() if not self._accepted[name].secret}
