"""Glyphs that show other characters than they yield, found by looking at them.

A page's suspects are drawn first. If any proves wrong, all the other glyphs of its font are drawn too.

PDFium does not tell a glyph's code. So the font is asked for the glyph's character, and the answer is the
same glyph if it has the same ink.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from chunkwright.ingest.pdf.formulas.signs import tex_signs
from chunkwright.ingest.pdf.graphics.geometry import Flags, Floats, Indexes, Matrix
from chunkwright.ingest.pdf.pdfium import native
from chunkwright.ingest.pdf.pdfium.fonts import describe
from chunkwright.ingest.pdf.pdfium.glyph_pictures import Compositor, Drawn
from chunkwright.ingest.pdf.pdfium.glyph_shapes import Extent
from chunkwright.ingest.pdf.pdfium.mends import OddGlyph, mends_of
from chunkwright.ingest.pdf.pdfium.suspect_glyphs import in_doubt, sample, suspects
from chunkwright.ingest.pdf.text.characters import font_signs, ordinary
from chunkwright.ingest.pdf.text.glyphs import Glyphs, spelled
from chunkwright.ingest.pdf.text.styles import EXTENSION_FONT, plain_name
from chunkwright.ocr.triage.garbled import SIGN_FONT
from chunkwright.ocr.triage.likeness import Grade, Look, looks

MOST_FONTS = 64  # that are kept loaded
STEPS = 200  # to a point, in which ink is measured
FORMS = 2000  # steps in which the ratio of its width to its height is measured
SAME_INK = 0.0004  # ems
LEVEL = 0.3  # the tangent of the steepest line that a glyph can be cut out of
_SYMBOLIC, _NO_EXTENT = 1 << 2, (0.0, 0.0, 0.0, 0.0)
_MIXERS = np.array([0x2545F4914F6CDD1D, 0x1E3779B97F4A7C15, 0x369DEA0F31A53F85, 0x5851F42D4C957F2D])

# Its font, the character that it yields, and what it is set by: that character, a code, or else nothing
# but the size of its ink.
_Glyph = tuple[int, str, str | int | tuple[float, ...]]
# Its font, its character, the proportions of its ink, and whether it is a suspect.
_Kind = tuple[int, str, int, bool]


class _Font(NamedTuple):
    name: str
    is_held: bool  # by the file
    is_checked: bool
    signs: dict[int, str]  # codes that are known to show other characters
    compositor: Compositor


class _Setting(NamedTuple):
    """Of some glyphs on a page."""

    ems: Floats  # the matrices that take their em squares there
    origins: Floats
    ink: Floats  # left, right, bottom and top

    def of(self, number: int) -> "_Setting":
        return _Setting(*(part[number : number + 1] for part in self))

    def is_of(self, extents: Floats) -> Flags:
        """Whether glyphs of those extents would have just this ink."""
        low, high = extents[:, :2, None] * self.ems, extents[:, 2:, None] * self.ems
        errors = np.abs(np.minimum(low, high).sum(axis=1) + self.origins - self.ink[:, ::2])
        errors += np.abs(np.maximum(low, high).sum(axis=1) + self.origins - self.ink[:, 1::2])
        return np.asarray(errors.sum(axis=1) < SAME_INK * np.abs(self.ems).sum(axis=(1, 2)))


class CharacterMaps:
    """Of one document. Its fonts stay loaded, so that a handle means the same font on every page."""

    def __init__(self, document: Any) -> None:
        self._document = native.address(document)
        self._fonts: dict[int, _Font] = {}
        self._looks: dict[_Glyph, Look | None] = {}
        self._extents: dict[_Kind, Extent | None] = {}  # `_NO_EXTENT` for one that needs no further look
        self._seen: set[int] = set()  # keys
        self._odd: dict[int, OddGlyph] = {}  # some of those

    def mended(self, text_page: Any, glyphs: Glyphs, display: Matrix) -> tuple[Glyphs, frozenset[str]]:
        """With the characters that they show, and the names of the fonts where one is in doubt."""
        if len(self._fonts) > MOST_FONTS:
            self.close()
        is_painted = [state.paint != "invisible" for state in glyphs.states]
        if not any(is_painted):
            return glyphs, frozenset()
        page, painted = native.address(text_page), glyphs.each(is_painted)
        if not (doubtful := self._doubtful_fonts(page, glyphs, painted, display)):
            return glyphs, frozenset()
        # A run may pass into another font, so one that begins none may be anywhere.
        is_named = doubtful <= {state.style.font for state in glyphs.states}
        in_doubtful = [state.style.font in doubtful or not is_named for state in glyphs.states]
        chosen = np.flatnonzero(painted & glyphs.each(in_doubtful))
        keys, odd = self._odd_among(page, glyphs, chosen, display)
        (mends, mismapped), codes = mends_of(odd), glyphs.codes.copy()
        codes[chosen] = [mends.get(*pair) for pair in zip(keys, codes[chosen].tolist(), strict=True)]
        return replace(glyphs, codes=codes), mismapped

    def _doubtful_fonts(self, page: int, glyphs: Glyphs, painted: Flags, display: Matrix) -> set[str]:
        found: list[_Glyph] = []
        sampled: defaultdict[int, dict[str, Extent]] = defaultdict(dict)
        others = {}
        for kind, number in _kinds(page, glyphs, painted).items():
            handle, one, _, is_suspect = kind
            if kind not in self._extents:
                self._extents[kind] = self._extent_of(kind)
            if (extent := self._extents[kind]) is None:
                others[kind] = number
            elif extent is _NO_EXTENT:
                continue
            elif is_suspect:
                found.append((handle, one, one))
            else:
                sampled[handle][one] = extent
        for handle, extents in sampled.items():
            found += [(handle, one, one) for one in in_doubt(extents, self._fonts[handle].compositor.extent)]
        self._look_at(dict.fromkeys(found, 0), page)
        seen = [(self._fonts[glyph[0]].name, self._looks[glyph]) for glyph in found]
        if others:
            keys, odd = self._odd_among(page, glyphs, np.array(list(others.values())), display)
            self._extents |= {
                kind: _NO_EXTENT for kind, key in zip(others, keys, strict=True) if key not in odd
            }
            seen += [(one.font, one.look) for one in odd.values()]
        return {name for name, look in seen if look and look.grade >= Grade.STRANGE}

    def _extent_of(self, kind: _Kind) -> Extent | None:
        """None unless its character leads to it. Ink of the right proportions is enough to know that by."""
        handle, one, form, _ = kind
        if not (font := self._font(handle)).is_checked or ord(one) in font.signs:
            return _NO_EXTENT
        left, bottom, right, top = extent = font.compositor.extent(one)
        is_same = abs(right - left - form / FORMS * (top - bottom)) < SAME_INK
        return extent if is_same and font.compositor.fits(extent) else None

    def _odd_among(
        self, page: int, glyphs: Glyphs, numbers: Indexes, display: Matrix
    ) -> tuple[list[int], dict[int, OddGlyph]]:
        """The key of each of those glyphs. Then the keys of those that are unlike their characters."""
        ink = native.char_ink(page, glyphs.source[numbers].tolist())
        keys: list[int] = _keys(glyphs, numbers, ink, display).tolist()
        if not self._seen.issuperset(keys):
            new = list({key: n for n, key in enumerate(keys) if key not in self._seen}.values())
            chosen = numbers[new]
            for handle in set(glyphs.font[chosen].tolist()):
                self._font(handle)
            text = spelled(glyphs.codes[chosen])
            judged = self._judged(page, glyphs.source[chosen].tolist(), text, ink[new])
            self._odd |= {keys[new[n]]: odd for n, odd in judged.items()}
            self._seen.update(keys)
        return keys, {key: self._odd[key] for key in self._odd.keys() & keys}

    def _judged(self, page: int, places: list[int], text: str, ink: Floats) -> dict[int, OddGlyph]:
        """By their numbers, those that are unlike their characters."""
        # Each is asked for its font, since a run may pass into another of the same height.
        handles = list(map(native.text_font, native.char_objects(page, places)))
        fonts = list(map({handle: self._font(handle) for handle in set(handles)}.__getitem__, handles))
        ems = native.char_matrices(page, places) * np.array(native.char_sizes(page, places))[:, None]
        setting = _Setting(ems.reshape(-1, 2, 2), native.char_origins(page, places), ink)
        extents = [
            font.compositor.extent(one) if font.is_checked else _NO_EXTENT
            for font, one in zip(fonts, text, strict=True)
        ]
        found: list[tuple[_Glyph, int]] = []
        for n, is_same in enumerate(setting.is_of(np.array(extents)).tolist()):
            font, one = fonts[n], text[n]
            if font.is_checked and ord(one) not in font.signs:
                if is_same:
                    found.append(((handles[n], one, one), n))
                elif _stands_alone(page, places[n]):
                    found += [((handles[n], one, way), n) for way in _ways(font.compositor, setting.of(n))]
        self._look_at({glyph: places[n] for glyph, n in found}, page)
        odd = {n for glyph, n in found if self._looks[glyph]}
        verdicts = {n: _of_any(text[n], [self._looks[glyph] for glyph, m in found if m == n]) for n in odd}
        return {
            n: OddGlyph(fonts[n].name, fonts[n].is_held, text[n], look)
            for n, look in verdicts.items()
            if look
        }

    def _look_at(self, places: dict[_Glyph, int], page: int) -> None:
        new = {glyph: place for glyph, place in places.items() if glyph not in self._looks}
        self._looks.update(dict.fromkeys(new))
        if drawn := list(self._drawn(new, page)):
            glyphs = [glyph for some, _ in drawn for glyph in some]
            pictures = np.concatenate([pictures for _, (pictures, _) in drawn])
            spots = [spot for _, (_, some) in drawn for spot in some]
            seen = looks([ordinary(one) for _, one, _ in glyphs], pictures, spots)
            self._looks.update(zip(glyphs, seen, strict=True))

    def _drawn(self, places: dict[_Glyph, int], page: int) -> Iterator[tuple[list[_Glyph], Drawn]]:
        rows: defaultdict[tuple[int, bool], list[Any]] = defaultdict(list)
        for glyph, place in places.items():
            handle, _, way = glyph
            compositor = self._fonts[handle].compositor
            if isinstance(way, tuple):
                yield [glyph], compositor.cut_out(page, place)
            elif way and compositor.extent(way) == compositor.extent(0):
                continue  # what the font draws for all that it lacks
            elif compositor.fits(extent := compositor.extent(way)):
                rows[handle, isinstance(way, str)].append(glyph)
            elif extent[0] < extent[2] and extent[1] < extent[3]:
                a, b, c, d = native.char_matrices(page, [place])[0].tolist()
                yield [glyph], compositor.alone(way, is_flipped=a * d < b * c)
        for (handle, is_text), row in rows.items():
            ways = [way for _, _, way in row]
            yield row, self._fonts[handle].compositor.in_a_row("".join(ways) if is_text else ways)

    def _font(self, handle: int) -> _Font:
        if handle not in self._fonts:
            font, compositor = describe(handle), Compositor(self._document, handle)
            name = plain_name(font.name)
            # A stand-in draws the font's own characters only where the file names them for each code.
            is_held = native.font_is_embedded(handle) > 0
            is_true = is_held or (
                not (font.flags & _SYMBOLIC or SIGN_FONT.search(name)) and compositor.is_simple()
            )
            is_checked = is_true and not EXTENSION_FONT.search(name)
            signs = font_signs(name) or tex_signs(name)
            self._fonts[handle] = _Font(name, is_held, is_checked, signs, compositor)
        return self._fonts[handle]

    def close(self) -> None:
        for known in (self._looks, self._extents, self._seen, self._odd):
            known.clear()
        while self._fonts:
            self._fonts.popitem()[1].compositor.close()


def _kinds(page: int, glyphs: Glyphs, painted: Flags) -> dict[_Kind, int]:
    """One of each among the suspects and the sample."""
    is_suspect = suspects(glyphs)
    numbers = np.flatnonzero(painted & (is_suspect | sample(glyphs)))
    left, right, bottom, top = native.char_ink(page, glyphs.source[numbers].tolist()).T
    forms = np.rint(FORMS * (right - left) / np.maximum(top - bottom, 1 / STEPS)).astype(np.int64)
    # A page of tables has a thousand digits of a few kinds.
    mixed = (
        glyphs.font[numbers] + _MIXERS[0] * glyphs.codes[numbers] + _MIXERS[1] * forms + is_suspect[numbers]
    )
    firsts = list(dict(zip(mixed.tolist(), range(len(mixed)), strict=True)).values())
    numbers = numbers[firsts]
    fonts, text = glyphs.font[numbers].tolist(), spelled(glyphs.codes[numbers])
    kinds = zip(fonts, text, forms[firsts].tolist(), is_suspect[numbers].tolist(), strict=True)
    return dict(zip(kinds, numbers.tolist(), strict=True))


def _of_any(claim: str, seen: list[Look | None]) -> Look | None:
    """Several codes may have the same ink. The one on the page is the nearest to the claim."""
    if len(odd := list(filter(None, seen))) < len(seen):
        return None
    nearest = [look for look in odd if claim in ordinary(look.character)] or odd
    return (
        min(nearest)._replace(character="") if len({look.character for look in nearest}) > 1 else min(nearest)
    )


def _keys(glyphs: Glyphs, numbers: Indexes, ink: Floats, display: Matrix) -> Indexes:
    """Several glyphs may yield one character, so a key also has the size of the ink, and its left bearing."""
    measures = ink @ np.array([[-1, 0, display.a], [1, 0, 0], [0, -1, display.c], [0, 1, 0]])
    measures[:, 2] += display.e - glyphs.boxes[numbers, 0]
    steps = np.rint(STEPS * measures).astype(np.int64)
    return np.asarray(glyphs.font[numbers] + _MIXERS[0] * glyphs.codes[numbers] + steps @ _MIXERS[1:])


def _ways(compositor: Compositor, setting: _Setting) -> list[int | tuple[float, ...]]:
    """To draw a glyph that its character does not lead to."""
    (a, b, c, d), (left, right, bottom, top) = setting.ems.ravel().tolist(), setting.ink[0].tolist()
    if not (a * d - b * c and left < right and bottom < top):
        return []
    if codes := np.flatnonzero(setting.is_of(compositor.extents_by_code)).tolist():
        return list(codes)
    em = max(abs(a), abs(b))
    size: tuple[float, ...] = round((right - left) / em, 3), round((top - bottom) / em, 3)
    return [size] if min(abs(a), abs(b)) < LEVEL * em else []


def _stands_alone(page: int, place: int) -> bool:
    """The letters of a ligature share one origin, as does all of a text that stands in for glyphs."""
    origins = native.char_origins(page, range(place - 2, place + 3)).tolist()
    return bool(origins.count(origins[2]) == 1)
