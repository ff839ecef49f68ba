"""Files that are cut short, have flipped bits or hold odd values, ingested beside good ones."""

import io
import random
import re
import subprocess
import zipfile
from pathlib import Path

from benchmarks.every_format import LIBREOFFICE_FORMATS, SLOW_FORMATS, write_every_format
from benchmarks.trials import Trial, command, held
from chunkwright.ingest.detect import OLE_SIGNATURE
from chunkwright.ingest.formats import BY_EXTENSION

# How often a format is drawn, beside 1 for the others: OCR and LibreOffice take seconds for a file.
PICTURE_SHARE, LIBREOFFICE_SHARE, PDF_SHARE = 0.1, 0.02, 2
FEWEST_FOR_LIBREOFFICE = 500  # files; a smaller trial would hardly draw one of its formats
FILE_SECONDS = 300
_BODY = re.compile(r"/document\.|numbering|styles|sheets/|slides/|chart|content\.|\.xhtml|\.opf")
_NUMBER = re.compile(rb"-?\d+(?:\.\d+)?")
_ATTRIBUTE = re.compile(rb' (?!xmlns|version|encoding)([\w:-]+)="[^"<]*"')
_ELEMENT = re.compile(rb"<[\w:]+[^<>]*/>|<([\w:]+)[^<>]*>[^<]*</\1>")
_ODD_NUMBERS = (b"0", b"-1", b"1", b"7", b"0.5", b"65536", b"2147483648", b"9" * 30)
_ODD_VALUES = (*_ODD_NUMBERS, b"", b"x", b"nan", b"1e999", "²".encode())


def check_damage(scratch, count, seed):
    dice, folder, trial = random.Random(seed), scratch / "damaged", Trial()
    good = write_every_format(folder / "good", dice, libreoffice=count >= FEWEST_FOR_LIBREOFFICE)
    undisturbed, store = scratch / "good.db", scratch / "damaged.db"
    ingest = ["ingest", folder, "--no-vectors", "--tokenizer", "chars", "--timeout", FILE_SECONDS]
    subprocess.run(command(*ingest, store=undisturbed), capture_output=True)
    write_damaged(folder, good, count, dice)
    result = subprocess.run(command(*ingest, store=store), capture_output=True, errors="replace")

    (records, chunks), (sound, expected) = held(store), held(undisturbed)
    trial.expect_none("Good files that failed", [each.file for each in sound if each.status == "failed"])
    lines = result.stderr.splitlines()
    causes = [f"{record.file}: {record.cause}" for record in records if record.cause]
    damaged = {path.name for path in folder.glob("*.*")}
    trial.counts.update(f"Files {record.status}" for record in records if record.file in damaged)
    trial.counts.update(f"Of the format {_format(name)}" for name in damaged)
    trial.expect_none("Exit codes other than 0 and 1", {result.returncode} - {0, 1})
    trial.expect_none(
        "Tracebacks or other noise",
        [line for line in lines if not line.startswith(("failed: ", "partial: ", "Files: "))],
    )
    trial.expect_none("Hangs", [cause for cause in causes if ": too slow" in cause])
    trial.expect_none("Unexpected errors", [cause for cause in causes if ": unexpected " in cause])
    trial.expect_none("Crashes", [cause for cause in causes if "ended unexpectedly" in cause])
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    trial.expect_none("Files with no record", names - {record.file for record in records})
    trial.expect_none("Good files lost", [file for file in expected if chunks.get(file) != expected[file]])
    return trial


def _format(name):
    return BY_EXTENSION[Path(name).suffix]


def write_damaged(folder, originals, count, dice):
    formats = [_format(path) for path in originals]
    weights = [_share(name) / formats.count(name) for name in formats]
    for number, path in enumerate(dice.choices(originals, weights, k=count)):
        (folder / f"{number:04}-{path.name}").write_bytes(_damaged(path.read_bytes(), dice))


def _share(name):
    if name in SLOW_FORMATS:
        return LIBREOFFICE_SHARE if name in LIBREOFFICE_FORMATS else PICTURE_SHARE
    return PDF_SHARE if name == "pdf" else 1


def _damaged(content, dice):
    if content.startswith(b"PK") and dice.random() < 0.85:
        return _damaged_inside(content, dice)
    # Most flipped bits make XML ill-formed, which stops it before our own code.
    if not content.startswith(OLE_SIGNATURE) and dice.random() < (0.8 if content.startswith(b"<") else 0.3):
        return _with_odd_values(content, dice)
    if dice.random() < 0.3:
        return content[: dice.randrange(len(content))]
    return _flipped(content, dice)


def _flipped(content, dice):
    flipped = bytearray(content)
    places = [at for at, byte in enumerate(content) if byte not in b"\0\xff"] or [0]  # not padding
    for _ in range(dice.choice([1, 1, 2, 4, 16])):
        flipped[dice.choice(places)] ^= 1 << dice.randrange(8)
    return bytes(flipped)


def _with_odd_values(content, dice):
    """Still well-formed: a number or an attribute is changed, or an element dropped or doubled."""
    changes = [
        (_NUMBER, lambda found: dice.choice(_ODD_NUMBERS)),
        (_ATTRIBUTE, lambda found: b' %s="%s"' % (found[1], dice.choice(_ODD_VALUES))),
        (_ATTRIBUTE, lambda found: b""),
        (_ELEMENT, lambda found: found[0] * dice.choice([0, 2])),
    ]
    damaged, start = content, content.find(b">", content.find(b"xmlns")) * (b"xmlns" in content)
    for pattern, change in dice.choices(changes, k=dice.choice([1, 2, 4, 16])):
        if matches := list(pattern.finditer(damaged, start)):
            found = dice.choice(matches)
            damaged = damaged[: found.start()] + change(found) + damaged[found.end() :]
    return _flipped(content, dice) if damaged == content else damaged


def _damaged_inside(content, dice):
    """Packed again with true checksums, or hardly any damage would get as far as the reader."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        members = [member for member in old.infolist() if member.file_size]
        (victim,) = dice.choices(members, [10 if _BODY.search(each.filename) else 1 for each in members])
        for member in members:
            part = old.read(member)
            new.writestr(member, _damaged(part, dice) if member is victim else part, compresslevel=1)
    return packed.getvalue()
