"""Seeded files of any size. No two pages are alike, so that no cache flatters a long file."""

import math
import random

from reportlab.pdfgen.canvas import Canvas

from benchmarks.books import write_epub

WORDS = """the of and to in a is that for with water river gauge flow season reservoir survey annual rainfall
measured station level record district supply pressure treatment capacity estimate demand during after between
higher lower than was were each several northern southern catchment maintenance inspection""".split()  # noqa: SIM905
WIDTH, HEIGHT, MARGIN, LEADING = 612, 792, 54, 12


def write_report(path, pages, seed=0):
    """Two columns of prose under a heading, with furniture, and a ruled table on every third page."""
    dice, canvas = random.Random(seed), Canvas(str(path), pagesize=(WIDTH, HEIGHT))
    for number in range(1, pages + 1):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(MARGIN, HEIGHT - 30, "Exampleton Water: survey of rivers")
        canvas.drawCentredString(WIDTH / 2, 28, str(number))
        canvas.setFont("Helvetica-Bold", 14)
        canvas.drawString(MARGIN, HEIGHT - 80, " ".join(dice.sample(WORDS[10:], 3)).title())
        top = _table(canvas, dice, HEIGHT - 100) if number % 3 == 0 else HEIGHT - 105
        for left in (MARGIN, WIDTH / 2 + 10):
            _column(canvas, dice, left, top)
        canvas.showPage()
    canvas.save()


def _column(canvas, dice, left, top):
    canvas.setFont("Times-Roman", 10)
    while (lines := min(dice.randint(4, 9), int(top - MARGIN) // LEADING)) > 1:
        for line in range(lines):
            text = " ".join(dice.choices(WORDS, k=20))[:56].rpartition(" ")[0]
            text = text.capitalize() if line == 0 else text[:30].strip() + "." if line == lines - 1 else text
            canvas.drawString(left + 12 * (line == 0), top - line * LEADING, text)
        top -= (lines + 0.5) * LEADING


def _table(canvas, dice, top):
    lefts, tops = range(MARGIN, WIDTH - MARGIN + 1, 84), range(top, top - 16 * 10, -16)
    canvas.grid(list(lefts), list(tops))
    canvas.setFont("Helvetica", 9)
    for y in tops[:-1]:
        for x in lefts[:-1]:
            is_label = x == MARGIN or y == top
            canvas.drawString(x + 4, y - 11, dice.choice(WORDS[10:]) if is_label else f"{dice.random():.3f}")
    return tops[-1] - 24


def write_characters(path, count):
    """One page of words in small type."""
    dice, side = random.Random(0), math.isqrt(2 * count)
    canvas = Canvas(str(path), pagesize=(2 * side + 100, 2.5 * side + 100))
    canvas.setFont("Times-Roman", 4)
    for line in range(side // 2):
        canvas.drawString(50, 2.5 * side + 50 - 5 * line, " ".join(dice.choices(WORDS, k=side))[:side])
    canvas.save()


def write_segments(path, count):
    """One page like a plan: labels among short strokes that are level, upright or slanted."""
    dice, canvas = random.Random(0), Canvas(str(path), pagesize=(WIDTH, HEIGHT))
    for number in range(count):
        x, y = dice.uniform(MARGIN, WIDTH - MARGIN), dice.uniform(MARGIN, HEIGHT - MARGIN)
        across, down = dice.choice([(1, 0), (0, 1), (1, 1)])
        length = dice.uniform(2, 30)
        canvas.line(x, y, x + across * length, y + down * length)
        if number < 100:
            canvas.drawString(x, y, dice.choice(WORDS))
    canvas.save()


def write_line(path, characters):
    """Sentences with no line break."""
    dice = random.Random(0)
    sentences = (" ".join(dice.choices(WORDS, k=12)).capitalize() for _ in range(characters // 30))
    path.write_text(". ".join(sentences)[:characters], encoding="utf-8")


def write_code(path, lines):
    """One fenced block of Markdown."""
    dice = random.Random(0)
    code = "".join(f"    {dice.choice(WORDS)}_{n} = {dice.choice(WORDS)}({n})\n" for n in range(lines))
    path.write_text(f"```python\n{code}```\n", encoding="utf-8")


def write_columns(path, columns):
    """A CSV file of ten rows under a header."""
    dice = random.Random(0)
    header = [f"{dice.choice(WORDS[10:])} {number}" for number in range(columns)]
    rows = [[f"{dice.random():.3f}" for _ in header] for _ in range(10)]
    path.write_text("".join(",".join(row) + "\n" for row in (header, *rows)), encoding="utf-8")


def write_mail(path, paragraphs):
    """Plain text, of which every other paragraph is quoted."""
    dice = random.Random(0)
    lines = (f"{'> ' * (n % 2)}{' '.join(dice.choices(WORDS, k=40))}.\n\n" for n in range(paragraphs))
    path.write_text(f"From: ines@example.com\nSubject: Rivers\n\n{''.join(lines)}", encoding="utf-8")


def write_book(path, chapters):
    dice = random.Random(0)
    texts = (
        "".join(f"<p>{' '.join(dice.choices(WORDS, k=40))}.</p>" for _ in range(10)) for _ in range(chapters)
    )
    write_epub(path, {f"{n}.xhtml": f"<h1>Chapter {n}</h1>{text}" for n, text in enumerate(texts, 1)})
