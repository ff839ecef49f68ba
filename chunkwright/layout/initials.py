"""Drop capitals, put back at the start of their word."""

from chunkwright.layout.geometry import y_overlap
from chunkwright.layout.lines import Line
from chunkwright.model.han import is_cjk

SMALLEST_INITIAL = 1.9  # of the text's size
REACH = 1.5  # ems
_WORDS_ALONE = "AIO"


def join_initials(lines: list[Line]) -> list[Line]:
    letters = [line for line in lines if len(line.words) == 1 and _is_initial(line.words[0].text)]
    if not letters:
        return lines
    largest_text = sorted(line.size for line in lines)[len(lines) // 2]
    for initial in [line for line in letters if line.size >= SMALLEST_INITIAL * largest_text][:10]:
        beside = [line for line in lines if _is_beside(initial, line)]
        if len(beside) > 1 and not beside[0].text[0].isdigit() and len(beside[0].text) > 8:
            whole = _with_initial(initial, beside[0])
            lines = [whole if line is beside[0] else line for line in lines if line is not initial]
    return lines


def _is_initial(text: str) -> bool:
    letter = text.lstrip('“‘"')
    return len(letter) == 1 and (letter.isupper() or is_cjk(letter))


def _is_beside(initial: Line, line: Line) -> bool:
    return (
        initial.size >= SMALLEST_INITIAL * line.size
        and y_overlap(initial, line) > line.size / 2
        and -line.size < line.x0 - initial.x1 < REACH * line.size
    )


def _with_initial(initial: Line, line: Line) -> Line:
    first, letter = line.words[0], initial.text
    # "I" before "ndia" is one word, and before "was" it is two: only a dictionary knows, or a space drawn.
    apart = letter in _WORDS_ALONE and first.spaced and first.order == initial.order + 1
    joined = first._replace(x0=first.x0 - first.size / 2, text=letter + " " * apart + first.text)
    return Line([joined, *line.words[1:]])
