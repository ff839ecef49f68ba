"""An equation on one line, without fusing the parts that only its layout kept apart."""

import re
import unicodedata
from itertools import takewhile

from chunkwright.ingest.notation import (
    BIG_OPERATORS,
    choice,
    division,
    grouped,
    in_plain_letters,
    lowered,
    root,
    scripts,
)
from chunkwright.ingest.office.package import MATH, Element, W
from chunkwright.model.han import HAN_RANGE

_OPEN_ENDED = (MATH + "f", MATH + "func", MATH + "rad")

_SET_APART = (MATH + "f", MATH + "sPre")
_WORDS = re.compile(rf"[{HAN_RANGE}]|[A-Za-z]{{3}} [A-Za-z]{{3}}")
# In a row these would take in their neighbour, or give it their exponent.
_LOOSE_BASES = (MATH + "f", MATH + "sSup", MATH + "sSubSup", MATH + "nary", MATH + "rad")
_ACCENTS = dict(
    zip(
        "^ˆ~˜¯‾―_˙¨→ˇ",
        "\u0302\u0302\u0303\u0303\u0305\u0305\u0305\u0332\u0307\u0308\u20d7\u030c",
        strict=True,
    )
)


def equation_text(element: Element) -> str:
    if element.tag == MATH + "t":
        return in_plain_letters(element.text or "").replace("\u200b", "")
    if element.tag in (W + "del", W + "moveFrom"):
        return ""
    members = [(child.tag, text) for child in element if (text := equation_text(child))]
    parts, text = [text for _, text in members], _in_a_row(members)
    named = {tag.removeprefix(MATH): text for tag, text in members}
    match element.tag.removeprefix(MATH):
        case "lim" if text in _ACCENTS or (len(text) == 1 and unicodedata.combining(text)):
            return _ACCENTS.get(text, text)
        case "lim" if next(element.iterancestors(), element).tag == MATH + "limUpp":
            return scripts("", text)
        case "sup":
            return scripts("", text)
        case "sub" | "lim":
            return lowered(text)
        case "limLow":
            return text + " "
        case "f" if _sign(element, "type", "bar") == "noBar":
            is_binomial = len(parts) == 2 and _is_in_parentheses(element)
            return (
                choice(parts[0].strip(), parts[1].strip()) if is_binomial else "; ".join(map(grouped, parts))
            )
        case "f" if len(parts) == 2:
            return division(parts[0].strip(), parts[1].strip(), bool(_WORDS.search(parts[1])))
        case "e" if _is_loose_base(element):
            return f"({text})"
        case "acc":
            return grouped(text) + _sign(element, "chr", "\u0302")
        case "bar":
            return grouped(text) + ("\u0305" if _sign(element, "pos", "bot") == "top" else "\u0332")
        case "rad":
            return root(named.get("deg", ""), _in_a_row([own for own in members if own[0] != MATH + "deg"]))
        case "d":
            inner = _sign(element, "sepChr", "|").join(parts)
            return _sign(element, "begChr", "(") + inner + _sign(element, "endChr", ")")
        case "nary":
            limits = "".join(text for tag, text in members if tag != MATH + "e")
            return f"{_sign(element, 'chr', '∫')}{limits.strip()} {named.get('e', '')}"
        case "mr" | "func":
            return " ".join(part.strip() for part in parts)
        case "eqArr":  # Word aligns its rows at &, and sets what follows # at the margin
            return "; ".join(parts).replace("&", "").replace("#", " ")
        case "m" | "oMathPara":
            return "; ".join(parts)
    return text


def _in_a_row(members: list[tuple[str, str]]) -> str:
    """Two and a half is not 21/2, and the letter after a root is no part of it."""
    row, last_tag = "", ""
    for at, (tag, text) in enumerate(members):
        following = members[at + 1][1].lstrip()[:1] if at + 1 < len(members) else ""
        if _would_bind(tag, text, row.rstrip()[-1:], following):
            tag, text = "", f"({text})"
        row = row.rstrip() if tag in (MATH + "sub", MATH + "sup", MATH + "lim") else row
        would_fuse = row[-1:].isalnum() and text[0].isalnum()
        # A prescript would pass for a script of the term before it.
        would_fuse |= (row[-1:].isalnum() or row[-1:] in tuple(")]>")) and tag == MATH + "sPre"
        row += " " + text if would_fuse and (last_tag in _OPEN_ENDED or tag in _SET_APART) else text
        last_tag = tag
    return row


def _would_bind(tag: str, text: str, before: str, after: str) -> bool:
    """A factor after a fraction would join its denominator, and one before a cube root would be cubed."""
    if tag == MATH + "f":
        return before in ("/", "÷") or after.isalnum() or after in tuple("(√<!/÷" + BIG_OPERATORS)
    return tag == MATH + "rad" and text.startswith("<sup>") and (before.isalnum() or before in (")", ">"))


def _is_loose_base(base: Element) -> bool:
    holder = next(base.iterancestors(), base)
    inner = (own for own in base.iter(*_LOOSE_BASES) if _is_bare_within(own, base))
    if holder.tag not in (MATH + "sSup", MATH + "sSubSup") or next(inner, None) is None:
        return False
    return not re.fullmatch(
        r"\([^()]*\)|\[[^][]*\]", "".join(map(str, base.itertext()))
    )  # as MathML writes brackets


def _is_bare_within(element: Element, base: Element) -> bool:
    """No brackets stand between them."""
    return all(
        own.tag != MATH + "d" for own in takewhile(lambda own: own is not base, element.iterancestors())
    )


def _is_in_parentheses(stack: Element) -> bool:
    """However many groups wrap it, or them."""
    for own in (stack, *stack.iterancestors()):
        if own.tag == MATH + "d":
            return _sign(own, "begChr", "(") == "("
        if own.tag not in (stack.tag, MATH + "r", MATH + "e", MATH + "box"):
            break
        if before := next(filter(None, map(_letters, own.itersiblings(preceding=True))), ""):
            return before.endswith("(")
    return False


def _letters(element: Element) -> str:
    return "".join(map(str, element.itertext())).strip()


def _sign(element: Element, name: str, default: str) -> str:
    stated = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if stated is None else stated.get(MATH + "val", default)
