__version__ = "0.3.0"

# Raise one when the same file, or the same document, gives another result. Stores then do that step again.
READER_VERSION = 4
CHUNKER_VERSION = 4
