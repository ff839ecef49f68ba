"""Running out of memory is no fault of the file, and must not be reported as damage."""


def raise_if_out_of_memory(error: Exception) -> None:
    # pdfplumber wraps whatever pdfminer raises.
    for cause in (error, *error.args):
        if isinstance(cause, MemoryError):
            raise cause
