"""One conversion by a headless LibreOffice that shares nothing with any other."""

import shutil
import struct
import subprocess
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

import olefile

from chunkwright.ingest.detect import MAIN_STREAMS, content_format
from chunkwright.model.errors import ReadError
from chunkwright.workers.subprocesses import Subprocess

# An ordinary file takes a few seconds. These leave room for a long one on a busy machine.
LEAST_SECONDS = 120.0
SECONDS_PER_MEGABYTE = 10.0

# On macOS and Windows, its installer leaves it off the path.
_PROGRAMS = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
_COMPONENTS = {"docx": "writer", "xlsx": "calc", "pptx": "impress", "png": "draw"}
_SETTINGS = Path(__file__).with_name("settings.xcu")
_LONGEST_STEM_BYTES = 240
_ENCRYPTED = "encrypted OpenDocument files are not read; save it as .docx, .xlsx or .pptx"
_DAMAGED = "corrupt: the file is cut short or damaged"
_FILE_STREAMS = (*MAIN_STREAMS, "Package", "CONTENTS", "\1Ole10Native")
_WORD_SIGNATURES = (b"\xec\xa5", b"\xdc\xa5")  # Word 97 and later; Word 6 and 95


def convert(content: bytes, stem: str, file_format: str, modern_format: str) -> bytes:
    package = f"libreoffice-{_COMPONENTS[modern_format]}"
    kind = "EMF and WMF" if modern_format == "png" else f".{file_format}"
    if (program := next(filter(None, map(shutil.which, _PROGRAMS)), None)) is None:
        raise ReadError(
            f"unsupported: {kind} files need LibreOffice. Install it (apt-get install {package}, "
            f"or brew install --cask libreoffice), or save the file as .{modern_format}"
        )
    with TemporaryDirectory(prefix="chunkwright-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        profile, source, out = folder / "profile", folder / "in", folder / "out"
        for made in (profile / "user", source):
            made.mkdir(parents=True)
        shutil.copyfile(_SETTINGS, profile / "user" / "registrymodifications.xcu")
        # A copy has the true extension and no neighbours, and no lock file lands among the user's files.
        (copy := source / f"{stem}.{file_format}").write_bytes(content)
        command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
        command += ["--convert-to", modern_format, "--outdir", str(out), copy.as_uri()]
        status = _run(command, folder, LEAST_SECONDS + SECONDS_PER_MEGABYTE * len(content) / 1e6)
        if status or (result := next(out.glob(f"*.{modern_format}"), None)) is None:
            raise ReadError(
                f"corrupt: LibreOffice cannot open it. It is damaged or has a password, or {package} "
                "is not installed"
            )
        return result.read_bytes()


def safe_stem(path: Path) -> str:
    return path.stem.encode(errors="ignore")[:_LONGEST_STEM_BYTES].decode(errors="ignore") or "document"


def _run(command: list[str], folder: Path, seconds: float) -> int:
    # The locale decides how some dates and numbers are shown, and must not vary by machine.
    environment = {"LC_ALL": "C.UTF-8", "TMPDIR": str(folder), "HOME": str(folder)}
    with Subprocess(command, environment, scratch=str(folder)) as office:
        try:
            return office.process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise ReadError(f"timed out: LibreOffice did not convert it in {seconds:.0f} seconds") from None


def checked_format(path: Path) -> str:
    """LibreOffice gives no reason for a failure, and reads a damaged file as plain text."""
    file_format = content_format(path, None)
    with reporting_damage():
        if olefile.isOleFile(str(path)):
            _check_compound(path)
        elif file_format in ("odt", "ods", "odp"):
            with ZipFile(path) as archive:
                if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                    raise ReadError(_ENCRYPTED)
    return file_format


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, RuntimeError, BadZipFile, struct.error, zlib.error) as error:
        raise ReadError(_DAMAGED) from error


def holds_files(path: Path) -> bool:
    """Whether an .xls workbook has embedded ones, which LibreOffice leaves out."""
    if not olefile.isOleFile(str(path)):
        return False
    with path.open("rb") as file, olefile.OleFileIO(file) as container:
        return any(own[0].startswith("MBD") and own[-1] in _FILE_STREAMS for own in container.listdir())


def _check_compound(path: Path) -> None:
    with path.open("rb") as file, olefile.OleFileIO(file) as container:
        stream = next(filter(container.exists, MAIN_STREAMS))
        content = container.openstream(stream).read()
        if len(content) < container.get_size(stream):
            raise ReadError(_DAMAGED)
        if stream == "WordDocument" and not content.startswith(_WORD_SIGNATURES):
            raise ReadError(_DAMAGED)
