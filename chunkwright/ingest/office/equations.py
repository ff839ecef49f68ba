"""An equation on one line, without fusing the parts that only its layout kept apart."""

from chunkwright.ingest.office.package import MATH, Element, W

_OPEN_ENDED = (MATH + "f", MATH + "sSub", MATH + "sub", MATH + "func")


def equation_text(element: Element) -> str:
    if element.tag == MATH + "t":
        return element.text or ""
    if element.tag in (W + "del", W + "moveFrom"):
        return ""
    members = [(child.tag, text) for child in element if (text := equation_text(child))]
    parts, text = [text for _, text in members], _in_a_row(members)
    match element.tag.removeprefix(MATH):
        case "sup" | "deg" if text:
            return f"<sup>{text}</sup>"
        case "sub" | "lim" if text:
            return f"_{_grouped(text)}"
        case "f":
            return "/".join(map(_grouped, parts))
        case "acc":
            return _grouped(text) + _sign(element, "chr", "\u0302")
        case "bar":
            return _grouped(text) + ("\u0305" if _sign(element, "pos", "bot") == "top" else "\u0332")
        case "rad":
            return f"{''.join(parts[:-1])}√({''.join(parts[-1:])})"
        case "d":
            inner = _sign(element, "sepChr", "|").join(parts)
            return _sign(element, "begChr", "(") + inner + _sign(element, "endChr", ")")
        case "nary":
            return _sign(element, "chr", "∫") + " ".join(parts)
        case "mr" | "func":
            return " ".join(parts)
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(parts)
    return text


def _in_a_row(members: list[tuple[str, str]]) -> str:
    """Two and a half is not 21/2, and the letter after a subscript is no part of it."""
    row, last_tag = "", ""
    for tag, text in members:
        would_fuse = row[-1:].isalnum() and text[0].isalnum()
        row += " " + text if would_fuse and (last_tag in _OPEN_ENDED or tag == MATH + "f") else text
        last_tag = tag
    return row


def _grouped(text: str) -> str:
    return text if text.isalnum() else f"({text})"


def _sign(element: Element, name: str, default: str) -> str:
    stated = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if stated is None else stated.get(MATH + "val", default)
