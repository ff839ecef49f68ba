"""How often text that states no encoding is read rightly, refused, or misread.

The texts are the translations that come with the system's programs, in each language's older encodings.
"""

import argparse
import gettext
import random
import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from chunkwright.ingest.decoding import decoded
from chunkwright.model.errors import ReadError

LANGUAGES = {
    "cp1252": "fr de es pt it sv da fi nl ca nb is", "cp1250": "pl cs hu ro sk sl hr", "cp1254": "tr",
    "iso8859-2": "pl cs hu", "cp1257": "lt lv et", "mac-roman": "fr de es", "cp1251": "ru uk bg sr",
    "koi8-r": "ru", "cp866": "ru", "cp1253": "el", "cp1255": "he", "cp1256": "ar", "cp874": "th",
    "gbk": "zh_CN", "big5": "zh_TW", "cp932": "ja", "euc_jp": "ja", "euc_kr": "ko",
}  # fmt: skip
SHORTEST_SENTENCE = 45  # bytes of UTF-8
_NOT_PROSE = re.compile(r"[%\\<>_\0-\x1f]|--")


def sentences(folder, language):
    """Each in English, and translated."""
    found = set()
    for path in (folder / language / "LC_MESSAGES").glob("*.mo"):
        with path.open("rb") as file, suppress(ValueError, LookupError, OSError):
            found.update(
                each for each in gettext.GNUTranslations(file)._catalog.items() if isinstance(each[0], str)
            )
    return sorted(
        (english, own)
        for english, own in found
        if len(own.encode()) > SHORTEST_SENTENCE
        and english.isascii()
        and not _NOT_PROSE.search(english + own)
    )


def samples(pairs, draw):
    english, own = zip(*draw.sample(pairs, 5), strict=True)
    names = [word.title() for word in re.findall(r"\w+", " ".join(own)) if not word.isascii()] or ["Ann"]
    yield "One sentence", own[0]
    yield "Five sentences", " ".join(own)
    yield "Five in capitals", " ".join(own).upper()
    yield "One word among English", f"{english[0]} {draw.choice(names)[:12]} {english[1]}"
    yield "A column of words", "".join(f"{name[:12]},{draw.randint(1, 999)}\r\n" for name in names[:12])


def outcome(text, encoding):
    try:
        return "Right" if decoded(text.encode(encoding)) == text else "Wrong"
    except ReadError:
        return "Refused"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locales", type=Path, default=Path("/usr/share/locale"))
    parser.add_argument("--count", type=int, default=100, help="of each kind, for each language and encoding")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    draw, counts = random.Random(arguments.seed), defaultdict(Counter)
    for encoding, languages in LANGUAGES.items():
        for language in languages.split():
            pairs = [
                (english, own)
                for english, own in sentences(arguments.locales, language)
                if not own.isascii() and own.encode(encoding, "ignore").decode(encoding) == own
            ]
            for _ in range(arguments.count if len(pairs) >= 5 else 0):
                for kind, text in samples(pairs, draw):
                    with suppress(UnicodeEncodeError):  # a capital that the encoding lacks
                        counts[kind][outcome(text, encoding)] += 1
    print("| Text | Right | Refused | Wrong |\n|---|---|---|---|")
    for kind, own in counts.items():
        print(f"| {kind} | {own['Right']:,} | {own['Refused']:,} | {own['Wrong']:,} |")


if __name__ == "__main__":
    main()
