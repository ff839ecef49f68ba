"""Whether a font's text could be writing in any language. Each test knows one way in which fonts fail."""

import re
import unicodedata
from functools import cache
from itertools import pairwise

import numpy as np

from chunkwright.model.han import HAN_RANGE

SAMPLE = 600  # characters, for the tests that count
FEWEST_STRANGE = 4
MEANINGLESS_SHARE = 0.1  # a lost ligature or bullet leaves the rest readable
SCRIPT_CHANGES = 0.25  # of neighbouring letters
FEWEST_SCRIPTS = 3
FEWEST_IN_SOUP, SOUP_SHARE = 3, 0.12
FEWEST_IN_SEQUENCE = 6
PUNCTUATION_SHARE, FEWEST_MARKS = 0.3, 8
FEWEST_HAN, RARE_HAN_SHARE = 12, 0.45
ENOUGH_HAN, FREQUENT_HAN_SHARE = 80, 0.15
FEWEST_WORDS, FEWEST_LETTERS = 12, 15  # different ones: DNA has four letters
UNSPEAKABLE_SHARE, USUAL_LETTER_SHARE = 0.4, 0.55
SEQUENCE_BLOCK = 10  # letters; proteins are printed in blocks of ten

NO_CHARACTER = re.compile("[\ufffd\ue000-\uf8ff\U000f0000-\U0010ffff]")
_LOST_LETTERS = re.compile(rf"{NO_CHARACTER.pattern}{{3}}|[A-Za-z]\ufffd[A-Za-z]")
_HAN_RUN = re.compile(f"[{HAN_RANGE}]+")
_LEADERS = re.compile(r"([^\w\s])(?: ?\1){11,}")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30ff\uac00-\ud7a3]")
_OTHER_SCRIPT = re.compile("[\u0400-\u1dff\u2c00-\u2dff\ua000-\uabff]")
_SIGN, _ACCENTED = "[¡¢£¤¥¦§¨©ª¬®¯´¶¸º¼½¾¿÷†‡‰‹›ˆ˜˘˙˚˛˝ˇ⁄ƒ\ufffd]", "[À-ÖØ-öø-ÿŒœŸıŁł]"
_SOUP = re.compile(rf"{_SIGN}(?={_ACCENTED})|{_ACCENTED}(?={_SIGN})|[a-zß-öø-ÿ](?=[À-ÖØ-Þ])")
_MARK = r"""[!"#$%&'*+;<=>?@\\^`]"""
_MARK_IN_WORD = re.compile(rf"{_MARK}(?=\S)|(?<=\S){_MARK}")
_WORD = re.compile(r"[A-Za-z]{4,}")
_UNSPEAKABLE = re.compile(
    r"^[^aeiouy]{4}|[^aeiouy]{5}|[^aeiouyhlnrs]{4}|q(?![ui])|[jvx][bdfghjkmqvwxz]|[bcfghpqvw][jqxv]|[bfpw][gkw]"
)
_USUAL_LETTERS = b"aeinorstlu"
# Function words and the commonest morphemes, simplified and then traditional.
_FREQUENT_HAN = frozenset(
    "的一是不了在人有我他这个们中来上大为和国地到以说时要就出会可也你对生能而子那得于着下自之年过发后作里用道"
    "行所然家种事成方多经么去法学如都同现当没动面起看定天分还进好小部其些主样理心她本前开但因只从想实日者意无"
    "力它与长把机十民第公此已工使情明性知全三又关点正业外将两高间由问很最重并物手应向头文体政美相见被利二等产"
    "或新制身果加西月话合回特代内信表化给世位次度门任常先海通教原东提立及比员解水名真论处义各入口条平系气题活"
    "更别女变四总何电数安少报结反受目量建务接必场件计管期市直资金指统区保至形社空决治展科司五基书非则白光放强"
    "即难权王山设式色路记南品据程北张该交规万取格领共确传师清今院识带运步改每联济节约单元额类项号料品商产省县"
    "這個們來為國說時會對於過發後裡種經麼學現當沒動還進樣開從實無與長機關點業將兩間問並應頭體見產話內給門東員"
    "論處義條氣題變總電數報結務場計資統區決書則強權設記據張該規萬領確傳師運聯濟節約單額類項號縣曰也矣乎"
)


def is_nonsense(text: str) -> bool:
    """The text of one font on one page, with its spaces."""
    sample = text[:SAMPLE]
    if _is_numbered_by_use(sample) or _is_punctuation_soup(sample) or _is_cipher(sample):
        return True
    if text.isascii():
        return False
    return (
        _is_meaningless(text) or _is_script_salad(sample) or _is_accent_soup(sample) or _is_random_han(sample)
    )


def is_doubtful(text: str) -> bool:
    """Too little to condemn a font, unless others on its page have failed."""
    return bool(NO_CHARACTER.search(text) or _OTHER_SCRIPT.search(text) or _SOUP.search(text))


def _is_meaningless(text: str) -> bool:
    """Signs and bullets stand alone; letters with no character behind them come in runs, or inside words."""
    if not NO_CHARACTER.search(text):
        return False
    text = _LEADERS.sub("", text) if NO_CHARACTER.sub("", text).strip() else text
    lost = len(NO_CHARACTER.findall(text))
    return (
        lost >= FEWEST_STRANGE and lost > MEANINGLESS_SHARE * len(text) and bool(_LOST_LETTERS.search(text))
    )


def _is_script_salad(text: str) -> bool:
    """Glyph numbers read as Unicode fall all over it."""
    if not _OTHER_SCRIPT.search(text):
        return False
    words = [[_script(letter) for letter in word if letter > "\u036f"] for word in text.split()]
    pairs = [pair for word in words for pair in pairwise(filter(None, word))]
    changes = [pair for pair in pairs if pair[0] != pair[1]]
    scripts = {script for pair in changes for script in pair}
    return len(scripts) >= FEWEST_SCRIPTS and len(changes) > SCRIPT_CHANGES * len(pairs)


@cache
def _script(character: str) -> str:
    if unicodedata.category(character)[0] in "PZN" or NO_CHARACTER.match(character):
        return ""
    if _KANA_OR_HANGUL.match(character):
        return "CJK"
    name = unicodedata.name(character, "unassigned").split()[0]
    return "sign" if unicodedata.category(character)[0] == "S" else name


def _is_accent_soup(text: str) -> bool:
    """Bytes read as Latin-1. No language puts its accented letters among signs, or capitals inside words."""
    found = _SOUP.findall(text)
    return len(set(found)) >= FEWEST_IN_SOUP and len(found) > SOUP_SHARE * len(text.replace(" ", ""))


def _is_numbered_by_use(text: str) -> bool:
    """A subset that numbers its glyphs as they are first used starts with !"#$%&."""
    if "!" not in text or "#" not in text:
        return False
    codes = [ord(character) for character in dict.fromkeys(text) if "!" <= character <= "/"]
    steps = sum(after == before + 1 for before, after in pairwise(codes))
    return steps >= max(FEWEST_IN_SEQUENCE, len(codes) / 2) - 1


def _is_punctuation_soup(text: str) -> bool:
    """The later pages of such a subset."""
    marks = _MARK_IN_WORD.findall(text) if "#" in text or "$" in text or "&" in text else []
    if len(set(marks)) < FEWEST_MARKS or len(marks) < PUNCTUATION_SHARE * len(text.replace(" ", "")):
        return False
    letters = "".join(word for word in _WORD.findall(text) if not _UNSPEAKABLE.search(word.lower()))
    return len(letters) < len(marks) / 2  # code has names among its punctuation


def _is_cipher(text: str) -> bool:
    """Letters swapped for others lose the vowels and consonants that every Latin alphabet leans on."""
    letters = text.encode("ascii", "ignore").lower()
    counts = np.bincount(np.frombuffer(letters, np.uint8), minlength=128)[ord("a") : ord("z") + 1]
    total = int(counts.sum())
    if len(letters) - len(letters.translate(None, _USUAL_LETTERS)) >= USUAL_LETTER_SHARE * total:
        return False
    if np.count_nonzero(counts) < FEWEST_LETTERS or total < len(text) / 2:
        return False
    words = {word.lower() for word in _WORD.findall(text)}
    if len(words) < FEWEST_WORDS or 2 * sum(len(word) >= SEQUENCE_BLOCK for word in words) > len(words):
        return False
    return sum(bool(_UNSPEAKABLE.search(word)) for word in words) > UNSPEAKABLE_SHARE * len(words)


def _is_random_han(text: str) -> bool:
    han = "".join(_HAN_RUN.findall(text))
    if len(different := set(han)) < FEWEST_HAN:
        return False
    if len(different - everyday_han()) > RARE_HAN_SHARE * len(different):
        return True
    if len(different) < ENOUGH_HAN or _KANA_OR_HANGUL.search(text):
        return False
    return sum(map(_FREQUENT_HAN.__contains__, han)) < FREQUENT_HAN_SHARE * len(han)


def is_everyday(han: str) -> bool:
    return han in everyday_han()


@cache
def everyday_han() -> frozenset[str]:
    """The first level of the mainland's, Taiwan's and Japan's standard, which each put first."""
    levels = {"gb2312": (0xB0, 0xD8), "big5": (0xA4, 0xC7), "euc_jp": (0xB0, 0xD0)}
    found = ""
    for codec, leads in levels.items():
        trails = [*range(0x40, 0x7F)] * (codec == "big5") + [*range(0xA1, 0xFF)]
        # A line break after each keeps the decoder in step past the codes that are unused.
        codes = np.stack(np.broadcast_arrays(np.arange(*leads)[:, None], trails, ord("\n")), axis=2)
        found += codes.astype(np.uint8).tobytes().decode(codec, "ignore")
    return frozenset("".join(_HAN_RUN.findall(found)))
