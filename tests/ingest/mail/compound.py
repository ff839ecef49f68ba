"""Writes the container of Outlook's files (MS-CFB), in large sectors so that one table of them is enough."""

import struct

SECTOR, SMALL_SECTOR = 4096, 64
TABLE, END, FREE = 0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF
STORAGE, STREAM, ROOT = 1, 2, 5


def compound_file(tree):
    """`tree` has bytes for each stream, and a tree for each storage."""
    large, small, entries = (bytearray(SECTOR), [TABLE], SECTOR), (bytearray(), [], SMALL_SECTOR), []

    def store(content, area):
        data, table, size = area
        start, count = len(table), -(-len(content) // size)
        data += content.ljust(count * size, b"\0")
        table += [*range(start + 1, start + count), END][:count]
        return start if count else END

    def add(name, content, kind, sibling=FREE):
        entries.append(entry := [name, kind, sibling, FREE, END, 0])
        number = len(entries) - 1
        if kind == STREAM:
            entry[4:] = store(content, small if len(content) < SECTOR else large), len(content)
        else:
            for own, child in sorted(content.items(), key=lambda item: (len(item[0]), item[0]), reverse=True):
                entry[3] = add(own, child, STORAGE if isinstance(child, dict) else STREAM, entry[3])
        return number

    def packed(table):
        return struct.pack(f"<{len(table)}I", *table).ljust(SECTOR, b"\xff")

    add("Root Entry", tree, ROOT)
    entries[0][4:] = store(bytes(small[0]), large), len(small[0])
    directory = b"".join(
        struct.pack("<64sHBBIII36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, *rest)
        for name, kind, *rest in entries
    )
    starts = store(directory, large), 0, SECTOR, store(packed(small[1]), large)
    counts = -(-len(directory) // SECTOR), 1
    signature = bytes.fromhex("d0cf11e0a1b11ae1")
    header = struct.pack("<8s16x5H6x10I", signature, 0x3E, 4, 0xFFFE, 12, 6, *counts, *starts, 1, END, 0, 0)
    return header.ljust(512, b"\xff").ljust(SECTOR, b"\0") + packed(large[1]) + large[0][SECTOR:]
