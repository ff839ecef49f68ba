"""The content of an S/MIME message that is signed but not encrypted. The signature is not checked."""

from chunkwright.model.errors import ReadError

# Object identifiers of RFC 5652, with their tag and length.
_SIGNED, _DATA = (bytes.fromhex(f"06092a864886f70d0107{kind}") for kind in ("02", "01"))
_KIND_WITHIN = 20
_CONSTRUCTED, _LONG = 0x20, 0x80


def signed_content(envelope: bytes) -> bytes | None:
    """None where it is encrypted."""
    if _SIGNED not in envelope[:_KIND_WITHIN]:
        return None
    try:
        return _octets(envelope, envelope.index(_DATA) + len(_DATA))[0]
    except (IndexError, ValueError) as error:
        raise ReadError("corrupt: its signed part is cut short or damaged") from error


def _octets(data: bytes, at: int) -> tuple[bytes, int]:
    """Those within the BER value that begins there, and where it ends."""
    tag, length, at = data[at], data[at + 1], at + 2
    is_open = length == _LONG  # two zeros end it
    if length >= _LONG:
        length, at = int.from_bytes(data[at : at + length - _LONG]), at + length - _LONG
    if (end := at + length) > len(data):
        raise IndexError(end)
    if not tag & _CONSTRUCTED:
        return data[at:end], end
    pieces = []
    while data[at] if is_open else at < end:
        piece, at = _octets(data, at)
        pieces.append(piece)
    return b"".join(pieces), at + 2 * is_open
