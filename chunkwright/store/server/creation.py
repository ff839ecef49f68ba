"""Creates an index with as much of what we ask for as the server allows."""

import re

from chunkwright.model.errors import StoreError
from chunkwright.store.codec import Json
from chunkwright.store.server.connection import Connection, Refused

# A lone node has nowhere to put a replica, and would stay yellow. Serverless decides that itself.
REPLICAS = {"auto_expand_replicas": "0-1"}
# OpenSearch can return 1 for a vector that it left out of the source. The setting came with 2.19.
WHOLE_SOURCE = {"knn.derived_source.enabled": False}
_OPTIONAL = (REPLICAS | WHOLE_SOURCE).keys()
# "unknown setting [index.knn]", or "Settings [index.a,index.b] are not available ..."
_REFUSED_SETTINGS = re.compile(r"[Ss]ettings? \[([^\]]+)\]")
_FOR_DATA_STREAMS = "creates data streams only"


class ReservedName(StoreError):
    """The server keeps such names for data streams."""


def create_index(
    connection: Connection, store: str, suffix: str, alias: str, mappings: Json, settings: Json = REPLICAS
) -> None:
    """The index is named `store` and `suffix`. An optional setting that the server lacks is left out.

    One that exists is left as it is: another process may just have made it, so look for the alias afterwards.
    """
    while True:
        body = {"aliases": {alias: {}}, "settings": settings, "mappings": mappings}
        try:
            connection.request("PUT", f"/{store}{suffix}", body)
            return
        except Refused as refusal:
            if refusal.kind == "resource_already_exists_exception":
                return
            if _FOR_DATA_STREAMS in str(refusal):
                # Elasticsearch's own patterns, such as logs-*-*, count hyphens.
                if "-" not in suffix:
                    raise ReservedName(
                        f"{connection.location.nodes[0]} keeps names like {store}{suffix} for data streams. "
                        "Choose another name for the store, or put '_' in place of its '-'."
                    ) from refusal
                suffix = suffix.replace("-", "_")
            elif lacking := refused_settings(refusal) & settings.keys() & _OPTIONAL:
                settings = {name: value for name, value in settings.items() if name not in lacking}
            else:
                raise


def refused_settings(refusal: Refused) -> set[str]:
    named = _REFUSED_SETTINGS.search(str(refusal)) if refusal.status == 400 else None
    return {name.removeprefix("index.") for name in named[1].split(",")} if named else set()
