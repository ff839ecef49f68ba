"""A ZIP archive: no text of its own, and an inner file for each member."""

import lzma
import stat
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from chunkwright.ingest.decoding import encoding_of_names
from chunkwright.ingest.limits import PIECE_BYTES
from chunkwright.model.document import Document, InnerFile
from chunkwright.model.errors import EmptyError, ReadError
from chunkwright.model.options import ReadOptions
from chunkwright.model.paths import HIDDEN_PREFIXES
from chunkwright.model.sharing import Share, alone

_ENCRYPTED, _NAMED_IN_UTF_8 = 0x1, 0x800
_AES = 99
_UNICODE_PATH = b"up"  # the extra field in which some programs repeat a name in UTF-8
_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini"}
_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)


def read_zip(path: Path, options: ReadOptions, share: Share = alone) -> Document:
    archive = ZipFile(path)  # it closes itself, once its members have been unpacked and dropped
    members = archive.infolist()
    files = tuple(
        InnerFile(name, partial(_pieces, archive, member, options.password), size=member.file_size)
        for member, name in zip(members, _names(members), strict=True)
        if not name.endswith("/") and not _is_clutter(name)
    )
    if not files:
        raise EmptyError("empty: the archive holds no files")
    return Document("zip", "", (), inner=files)


def _names(members: Sequence[ZipInfo]) -> Iterator[str]:
    """Many are in the code page of the machine that packed them, which the archive does not state."""
    stated = list(map(_stated_name, members))
    unstated = [
        b"" if name else member.orig_filename.encode("cp437")
        for member, name in zip(members, stated, strict=True)
    ]
    encoding = encoding_of_names(b"\n".join(name for name in unstated if not name.isascii()))
    for name, raw in zip(stated, unstated, strict=True):
        yield (name or raw.decode(encoding, "replace")).replace("\\", "/")


def _stated_name(member: ZipInfo) -> str:
    if member.flag_bits & _NAMED_IN_UTF_8:
        return member.filename
    extra = member.extra
    while extra:
        end = 4 + int.from_bytes(extra[2:4], "little")
        checksum = zlib.crc32(member.orig_filename.encode("cp437")).to_bytes(4, "little")
        if extra.startswith(_UNICODE_PATH) and extra[5:9] == checksum:
            return extra[9:end].decode(errors="replace")
        extra = extra[end:]
    return ""


def _is_clutter(name: str) -> bool:
    parts = (part for part in name.split("/") if part.strip("."))
    return any(part.startswith(HIDDEN_PREFIXES) or part.lower() in _CLUTTER for part in parts)


def _pieces(archive: ZipFile, member: ZipInfo, password: str | None) -> Iterator[bytes]:
    is_encrypted = member.flag_bits & _ENCRYPTED
    if stat.S_ISLNK(member.external_attr >> 16):
        raise ReadError("unsupported: the content is a link to another file")
    if is_encrypted and member.compress_type == _AES:
        raise ReadError("encrypted with AES, which is not read; unpack the archive")
    if is_encrypted and not password:
        raise ReadError("encrypted: give its password with --password")
    try:
        with archive.open(member, pwd=(password or "").encode()) as content:
            while piece := content.read(PIECE_BYTES):
                yield piece
    except NotImplementedError as error:
        raise ReadError("unsupported: the content is packed in a rare way; unpack the archive") from error
    except (RuntimeError, *_DAMAGE) as error:
        damaged = "corrupt: it is cut short or damaged in the archive"
        raise ReadError("encrypted: the password is wrong" if is_encrypted else damaged) from error
