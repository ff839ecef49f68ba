"""A theme's colours, and the fills of shapes that refer to them. A colour of None cannot be told."""

from collections.abc import Iterable, Mapping

from chunkwright.ingest.colors import BLACK, WHITE, Rgb, from_hex, with_lightness
from chunkwright.ingest.office.package import Element, local_name

_USUAL_ROLES = {"tx1": "dk1", "bg1": "lt1", "tx2": "dk2", "bg2": "lt2"}
_PRESETS = {"black": BLACK, "white": WHITE, "windowText": BLACK, "window": WHITE}
_FILLS = tuple("{*}" + kind + "Fill" for kind in ("no", "solid", "grad", "blip", "patt", "grp"))


def stated_fill(holders: Iterable[Element]) -> Element | None:
    """That of the first holder which has one, be it `noFill`."""
    return next((fill for holder in holders for fill in holder.iterchildren(*_FILLS)), None)


def shape_fill(shape: Element, inherited: Iterable[Element] = ()) -> Element | None:
    """None where the shape is clear. `inherited` are the placeholders behind it, the nearest first."""
    for each in (shape, *inherited):
        if (fill := stated_fill(each.iterfind("{*}spPr"))) is not None:
            return None if is_clear(fill) else fill
        if (fill := each.find("{*}style/{*}fillRef")) is not None and _whole(fill.get("idx")) % 1000:
            return fill
    return None


def is_clear(fill: Element) -> bool:
    return fill.tag.endswith("}noFill")


class Palette:
    """A theme's colours. `roles` says which of them stand for text and background."""

    def __init__(self, theme: Element | None, roles: Mapping[str, str] | None = None):
        self._roles = {**_USUAL_ROLES, **(roles or {})}
        self._colors: dict[str, Rgb | None] = {"dk1": BLACK, "lt1": WHITE}
        self._theme = theme
        for slot in () if theme is None else theme.iterfind("{*}themeElements/{*}clrScheme/*"):
            self._colors[local_name(slot)] = self.within(slot)

    def named(self, name: str) -> Rgb | None:
        return self._colors.get(self._roles.get(name, name))

    def of_fill(self, fill: Element) -> Rgb | None:
        """Also of a reference to one of the theme's fills."""
        if fill.tag.endswith("Ref"):
            is_background, place = divmod(_whole(fill.get("idx")), 1000)
            path = f"{{*}}themeElements/*/{{*}}{'bgF' if is_background else 'f'}illStyleLst/*"
            styles = [] if self._theme is None else self._theme.findall(path)
            style = styles[place - 1] if 0 < place <= len(styles) else None
            if style is not None and style.tag.endswith("}solidFill"):
                return self.within(style, self.within(fill))
        return self.within(fill) if fill.tag.endswith("}solidFill") else None

    def within(self, holder: Element, given: Rgb | None = None) -> Rgb | None:
        """The colour that an element holds. A theme's fill is `given` its colour by the shape."""
        if not len(holder):
            return None
        name = holder[0].get("val", "")
        if holder[0].tag.endswith("}schemeClr"):
            color = given if name == "phClr" else self.named(name)
        else:
            color = from_hex(holder[0].get("lastClr", name)) or _PRESETS.get(name)
        changes = {local_name(change): _share(change.get("val", "")) for change in holder[0]}
        scale, offset = changes.pop("lumMod", 1), changes.pop("lumOff", 0)
        if color is None or changes.pop("alpha", 1) < 1 or changes:
            return None
        return with_lightness(color, scale, offset)


def is_opaque(fill: Element) -> bool:
    is_painted = fill.tag.endswith(("}solidFill", "}gradFill", "}pattFill", "}fillRef"))
    return is_painted and all(_share(alpha.get("val", "")) >= 1 for alpha in fill.iter("{*}alpha"))


def _share(text: str) -> float:
    return _whole(text[:-1]) / 100 if text.endswith("%") else _whole(text) / 100_000


def _whole(text: str | None) -> int:
    return int(text) if text and text.removeprefix("-").isdecimal() else 0
