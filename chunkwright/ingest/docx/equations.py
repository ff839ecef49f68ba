"""An equation on one line, without fusing the parts that only its layout kept apart."""

from chunkwright.ingest.docx.xml import MATH, Element, W


def equation_text(element: Element) -> str:
    if element.tag == MATH + "t":
        return element.text or ""
    if element.tag in (W + "del", W + "moveFrom"):
        return ""
    parts = [text for child in element if (text := equation_text(child))]
    text = "".join(parts)
    match element.tag.removeprefix(MATH):
        case "sup" | "deg" if text:
            return f"<sup>{text}</sup>"
        case "sub" | "lim" if text:
            return f"_{_grouped(text)}"
        case "f":
            return "/".join(map(_grouped, parts))
        case "rad":
            return f"{''.join(parts[:-1])}√({''.join(parts[-1:])})"
        case "d":
            return _sign(element, "begChr", "(") + ", ".join(parts) + _sign(element, "endChr", ")")
        case "nary":
            return _sign(element, "chr", "∫") + " ".join(parts)
        case "mr" | "func":
            return " ".join(parts)
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(parts)
    return text


def _grouped(text: str) -> str:
    return text if text.isalnum() else f"({text})"


def _sign(element: Element, name: str, default: str) -> str:
    stated = element.find(f"{element.tag}Pr/{MATH}{name}")
    return default if stated is None else stated.get(MATH + "val", default)
