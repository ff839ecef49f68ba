"""Office files that need a password."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from xml.parsers.expat import ExpatError

from chunkwright.ingest.detect import OLE_SIGNATURE
from chunkwright.ingest.limits import check_limits
from chunkwright.ingest.memory_files import memory_file
from chunkwright.model.errors import ReadError

# Excel and PowerPoint encrypt with these where a file is only protected against changes.
_BUILT_IN = ("VelvetSweatshop", "/01Hannes Ruescher/01")
_DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AssertionError,
    OverflowError,
    ExpatError,
    struct.error,
)
_RARE = "encrypted in a way that is not read; save a copy without the password"

logging.getLogger("msoffcrypto.method.ecma376_standard").setLevel(logging.INFO)  # it would log the password


@contextmanager
def decrypted(path: Path, password: str | None) -> Iterator[Path]:
    """The file itself, or else its plain content under the same name."""
    content = None
    with suppress(OSError), path.open("rb") as file:  # its reader names the cause
        if file.read(len(OLE_SIGNATURE)) == OLE_SIGNATURE:
            check_limits(path)
            facts = path.stat()
            content = _plain_content(path, (facts.st_ino, facts.st_size, facts.st_ctime_ns), password)
    if content is None:
        yield path
    else:
        with memory_file(path.name, content) as plain:
            yield plain


@lru_cache(maxsize=1)  # a file is opened again for each of its pictures
def _plain_content(path: Path, version: tuple[int, ...], password: str | None) -> bytes | None:
    import olefile
    from msoffcrypto import OfficeFile
    from msoffcrypto.exceptions import DecryptionError, FileFormatError, InvalidKeyError, ParseError

    with path.open("rb") as file:
        try:
            container = olefile.OleFileIO(file)
            is_package, has_key = map(container.exists, ("EncryptedPackage", "EncryptionInfo"))
            if (is_package and not has_key) or container.exists("\tDRMContent"):
                raise ReadError("encrypted with a certificate or a rights-management scheme")
            if not (office := OfficeFile(file)).is_encrypted():
                return None
        except DecryptionError:
            raise ReadError(_RARE) from None
        except (FileFormatError, ParseError, *_DAMAGE):
            return None
        # One password is given for a whole folder, in which other files may need none.
        for tried in filter(None, (password, *_BUILT_IN)):
            try:
                with suppress(InvalidKeyError):
                    office.load_key(tried, **{"verify_password": True} if is_package else {})
                    break
            except (DecryptionError, ParseError, *_DAMAGE):
                raise ReadError(_RARE) from None
        else:
            advice = "the password is wrong" if password else "give its password with --password"
            raise ReadError(f"encrypted: {advice}")
        try:
            office.decrypt(plain := BytesIO())
        except (InvalidKeyError, ParseError, *_DAMAGE):
            raise ReadError("corrupt: the file is cut short or damaged") from None
        except (DecryptionError, AttributeError):  # Word's XOR has no key to load
            raise ReadError(_RARE) from None
        return plain.getvalue()
