"""Grouping drawn shapes that touch."""

from collections.abc import Sequence

from chunkwright.layout.geometry import P


def cluster(items: Sequence[P], reach: float) -> list[list[P]]:
    """Groups whose hulls come within `reach` of each other. Only open groups are compared."""
    groups = [([item.x0, item.top, item.x1, item.bottom], [item]) for item in items]
    while True:
        merged = _sweep(groups, reach)
        if len(merged) == len(groups):
            return [members for _, members in merged]
        groups = merged


def _sweep(groups: list[tuple[list[float], list[P]]], reach: float) -> list[tuple[list[float], list[P]]]:
    merged: list[tuple[list[float], list[P]]] = []
    open_groups: list[tuple[list[float], list[P]]] = []
    for group in sorted(groups, key=lambda group: group[0][1]):
        x0, top, x1, bottom = group[0]
        for box, members in open_groups:
            if x0 - reach <= box[2] and box[0] <= x1 + reach and top - reach <= box[3]:
                box[0], box[2], box[3] = min(box[0], x0), max(box[2], x1), max(box[3], bottom)
                members += group[1]
                break
        else:
            open_groups = [other for other in open_groups if other[0][3] >= top - reach]
            open_groups.append(group)
            merged.append(group)
    return merged
