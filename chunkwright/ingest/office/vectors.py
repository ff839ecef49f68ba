"""What an EMF, WMF or SVG picture draws: its size, how much of that it fills, and its words."""

import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, count, pairwise

from lxml import etree

from chunkwright.ingest.office.package import Element, local_name, numeric

_Figure = tuple[list[list[complex]], bool]  # its outlines, and whether they are filled
_OPAQUE_COPIES = (0xCC0020, 0xF00021, 0x42, 0xFF0062)  # of a bitmap, the brush, black and white
_PLACEABLE = b"\xd7\xcd\xc6\x9a"
_NUMBER = re.compile(r"-?(?:\d*\.\d+|\d+)(?:e-?\d\d?)?")
_ARGUMENTS = {"m": 2, "l": 2, "t": 2, "h": 1, "v": 1, "s": 4, "q": 4, "c": 6, "a": 7}


def filled_share(content: bytes) -> float:
    """Of all that it draws. One that cannot be read counts as filled."""
    read = _emf if content[40:44] == b" EMF" else _svg if b"<svg" in content[:4096] else _wmf
    try:
        figures = list(read(content))
    except (struct.error, ValueError, LookupError, etree.XMLSyntaxError):
        return 1
    points = [point for lines, _ in figures for line in lines for point in line]
    xs, ys = [own.real for own in points] or [0], [own.imag for own in points] or [0]
    areas = [list(map(_area, lines)) for lines, is_filled in figures if is_filled and lines]
    filled = sum(max(0, 2 * max(own) - sum(own)) for own in areas)  # the lesser outlines are holes
    return filled / ((max(xs) - min(xs)) * (max(ys) - min(ys)) or 1)


def drawn_size(content: bytes) -> tuple[float, float]:
    """Of an EMF or WMF picture, in points. Most of PowerPoint's WMF pictures state only their proportions."""
    if content[40:44] == b" EMF":
        (left, top, right, bottom), per_inch = struct.unpack_from("<24x4i", content), 2540
    elif content.startswith(_PLACEABLE):
        left, top, right, bottom, per_inch = struct.unpack_from("<6x4hH", content)
    else:
        extent = next((record for kind, record in _wmf_records(content) if kind == 0x20C), b"")
        (bottom, right), left, top, per_inch = struct.unpack_from("<2h", extent), 0, 0, 96
    return abs(right - left) * 72 / per_inch, abs(bottom - top) * 72 / per_inch


def drawn_words(content: bytes) -> Iterator[str]:
    """The pieces of text, in order, of an EMF picture or of the one that a WMF picture carries."""
    with suppress(struct.error, ValueError):
        if content[40:44] != b" EMF":
            comments = (record for kind, record in _wmf_records(content) if kind == 0x626)
            content = b"".join(record[38:] for record in comments if record[4:8] == b"WMFC")
        for record in (record for kind, record in _emf_records(content) if kind == 84):
            length, start = struct.unpack_from("<36x2I", record)
            yield record[start - 8 :][: 2 * length].decode("utf-16-le", "replace")


def _emf_records(content: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(content):
        kind, size = struct.unpack_from("<II", content, at)
        yield kind, content[at + 8 : at + size]
        at += max(size, 8)


def _wmf_records(content: bytes) -> Iterator[tuple[int, bytes]]:
    at = 18 + 22 * content.startswith(_PLACEABLE)
    if content[at - 16 : at - 14] != b"\x09\x00":
        raise ValueError("not a metafile")
    while at < len(content):
        size, kind = struct.unpack_from("<IH", content, at)
        yield kind, content[at + 6 : at + 2 * size]
        at += 2 * max(size, 3)


def _area(line: list[complex]) -> float:
    return abs(sum((a.conjugate() * b).imag for a, b in pairwise(line + line[:1]))) / 2


def _box(x: float, y: float, across: float, down: float) -> list[list[complex]]:
    return [[complex(x, y), complex(x + across, y), complex(x + across, y + down), complex(x, y + down)]]


def _points(numbers: Sequence[float]) -> list[complex]:
    return list(map(complex, numbers[::2], numbers[1::2]))


def _polygons(record: bytes, at: int, sizes: Sequence[int], code: str) -> list[list[complex]]:
    points = _points(struct.unpack_from(f"<{2 * sum(sizes)}{code}", record, at))
    return [points[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def _emf(content: bytes) -> Iterator[_Figure]:
    brushes = {number - (1 << 31): number != 5 for number in range(6)}  # the stock ones
    fills, is_drawn, in_path, path = True, False, False, [list[complex]()]
    for kind, record in _emf_records(content):
        n, code = struct.unpack_from("<18i", record[:72].ljust(72, b"\0")), "h" if kind > 84 else "i"
        lines = []
        match kind:
            case 14:  # the end
                break
            case 39:  # a brush is made
                brushes[n[0]] = n[1] == 0
            case 37:  # an object is chosen
                fills = brushes.get(n[0], fills)
            case 40:  # or deleted
                brushes.pop(n[0], None)
            case 42 | 43 | 44:  # an ellipse, or a box
                yield _box(n[0], n[1], n[2] - n[0], n[3] - n[1]), fills and kind != 42 and not in_path
            case 76 | 77 | 78 | 114:  # a bitmap, of which the last two kinds are blended
                yield _box(*n[4:8]), n[8] in _OPAQUE_COPIES
            case 81:
                yield _box(*n[4:6], *n[16:18]), n[15] in _OPAQUE_COPIES
            case 2 | 3 | 4 | 85 | 86 | 87:  # a curve, a polygon or a line
                lines = _polygons(record, 20, n[4:5], code)
            case 8 | 91:
                lines = _polygons(record, 24 + 4 * n[4], struct.unpack_from(f"<{n[4]}I", record, 24), code)
            case 5 | 6 | 88 | 89:  # the path goes on
                path[-1] += _polygons(record, 20, n[4:5], code)[0]
            case 27 | 54:
                path += [[]] if kind == 27 else []
                path[-1].append(complex(*n[:2]))
            case 59 | 60:  # it begins or ends
                in_path, path = kind == 59, [[]] if kind == 59 else path
            case 62 | 63 | 64:
                yield path, fills and kind != 64
                path = [[]]
        if in_path:
            path += lines
        elif lines:
            yield lines, fills and kind in (3, 8, 86, 91)
        is_drawn |= bool(lines) or kind in (42, 43, 44, 54, 62, 63, 64, 77, 78, 81, 83, 84, 114)
    if not is_drawn and b"EMF+" in content:
        raise ValueError("only in the records of GDI+")


def _wmf(content: bytes) -> Iterator[_Figure]:
    fills, objects = True, dict[int, bool | None]()
    for kind, record in _wmf_records(content):
        n = struct.unpack_from("<11h", record[:22].ljust(22, b"\0"))
        match kind:
            case 0x2FC | 0x2FA | 0x2FB | 0xF7 | 0x142 | 0x1F9 | 0x6FF:  # a brush, or another object
                free = next(slot for slot in count() if slot not in objects)
                objects[free] = n[0] == 0 if kind == 0x2FC else None
            case 0x1F0:
                objects.pop(n[0], None)
            case 0x12D if (brush := objects.get(n[0])) is not None:
                fills = brush
            case 0x418 | 0x41B | 0x61C:  # an ellipse, or a box
                bottom, right, top, left = n[2:6] if kind == 0x61C else n[:4]
                yield _box(left, top, right - left, bottom - top), fills and kind != 0x418
            case 0x61D | 0x940 | 0xB41 | 0xF43:  # a bitmap
                first = {0x61D: 2, 0x940: 4, 0xB41: 6, 0xF43: 7}[kind] + (kind == 0x940 and len(record) == 18)
                yield (
                    _box(*n[first : first + 4][::-1]),
                    int.from_bytes(record[:4], "little") in _OPAQUE_COPIES,
                )
            case 0x324 | 0x325:  # a polygon or a line
                yield _polygons(record, 2, n[:1], "h"), fills and kind == 0x324
            case 0x538:
                yield _polygons(record, 2 + 2 * n[0], struct.unpack_from(f"<{n[0]}H", record, 2), "h"), fills


def _svg(content: bytes) -> Iterator[_Figure]:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    rules = [rule.partition("{") for own in root.iter("{*}style") for rule in (own.text or "").split("}")]
    stated = root.get("viewBox") or f"0 0 {root.get('width', 0)} {root.get('height', 0)}"
    page = [float(own) for own in _NUMBER.findall(stated)]
    if root.find(".//*[@transform]") is None:
        yield _box(page[0], page[1], page[2], page[3]), False
    for shape in root.iter("{*}rect", "{*}image", "{*}polygon", "{*}path"):
        if next(shape.iterancestors("{*}defs", "{*}clipPath", "{*}mask"), None) is not None:
            continue
        style: dict[str, str] = {}
        for own in (shape, *shape.iterancestors()):
            style = _svg_style(own, rules) | style
        is_clear = style.get("fill") in ("none", "transparent") or style.get("display") == "none"
        is_faded = any(numeric(style.get(name), 1) < 1 for name in ("opacity", "fill-opacity"))
        if local_name(shape) in ("rect", "image"):
            sides = zip(
                (shape.get(name, "") for name in ("x", "y", "width", "height")), page[2:] * 2, strict=True
            )
            lines = _box(*(numeric(own) * (side / 100 if "%" in own else 1) for own, side in sides))
        else:
            lines = _svg_path(shape.get("d") or "M" + shape.get("points", ""))
        yield lines, not is_clear and not is_faded


def _svg_style(element: Element, rules: Sequence[tuple[str, str, str]]) -> dict[str, str]:
    names = {"." + name for name in element.get("class", "").split()}
    texts = [text for chosen, _, text in rules if names & set(chosen.replace(",", " ").split())]
    settings = "".join(";".join([*texts, element.get("style", "")]).split()).split(";")
    return {str(k): str(v) for k, v in element.items()} | dict(own.partition(":")[::2] for own in settings)


def _svg_path(path: str) -> list[list[complex]]:
    """Only the ends of its curves."""
    lines, last = [list[complex]()], 0j
    for command, text in re.findall(r"([mlthvsqcaz])([^mlthvsqcaz]*)", path, re.IGNORECASE):
        numbers, kind = list(map(float, _NUMBER.findall(text))), command.lower()
        last = lines[-1][0] if kind == "z" else last
        lines += [[]] if kind == "m" else []
        for end in range(size := _ARGUMENTS.get(kind, 1), len(numbers) + 1, size):
            origin, value = last * command.islower(), numbers[end - 1]
            if kind == "h":
                last = complex(origin.real + value, last.imag)
            elif kind == "v":
                last = complex(last.real, origin.imag + value)
            else:
                last = origin + complex(numbers[end - 2], value)
            lines[-1].append(last)
    return lines
