"""The author that a file's properties name."""

import re

# What programs and their installers fill in.
_NOBODY = re.compile(
    r"admin(?:istrator)?|(?:windows |microsoft office )?user|(?:windows |微软)?用户|unknown|anonymous"
    r"|python-docx|openpyxl|apache poi",
    re.IGNORECASE,
)


def real_author(stated: str) -> str:
    name = " ".join(stated.replace("\0", "").split())
    return "" if _NOBODY.fullmatch(name) else name
