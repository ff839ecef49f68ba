"""The second reader, for a file or a page that PDFium cannot read. It is loaded only then."""


def raise_if_out_of_memory(error: Exception) -> None:
    """Running out of memory is no fault of the file, and must not be reported as damage."""
    # pdfplumber wraps whatever pdfminer raises.
    for cause in (error, *error.args):
        if isinstance(cause, MemoryError):
            raise cause
