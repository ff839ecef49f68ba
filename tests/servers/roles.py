"""The roles of docs/operations.md, enforced as each product would: a privilege grants patterns of actions."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from tests.servers.doubles import refusal

OPERATIONS = Path(__file__).parents[2] / "docs/operations.md"
_COMPOSITE_READS = ["indices:data/read/mget", "indices:data/read/msearch", "indices:admin/aliases/get*"]
GRANTS = {
    "elasticsearch": {
        "read": ["indices:data/read/*"],
        "view_index_metadata": [f"indices:admin/{name}/get" for name in ("aliases", "mappings")]
        + ["indices:monitor/settings/get"],
        "write": ["indices:data/write/*"],
        "manage": ["indices:monitor/*", "indices:admin/*"],
    },
    "opensearch": {
        "read": ["indices:data/read*"],
        "write": ["indices:data/write*", "indices:admin/mapping/put"],
        "manage": ["indices:monitor/*", "indices:admin/*"],
        "cluster_composite_ops_ro": _COMPOSITE_READS,
        "cluster_composite_ops": [*_COMPOSITE_READS, "indices:data/write/bulk", "indices:admin/aliases*"],
    },
}
ACTIONS = {
    "PUT ": "admin/create",
    "DELETE ": "admin/delete",
    "GET _mapping": "admin/mappings/get",
    "PUT _mapping": "admin/mapping/put",
    "GET _alias": "admin/aliases/get",
    "POST _aliases": "admin/aliases",
    "GET _settings": "monitor/settings/get",
    "PUT _settings": "admin/settings/update",
    "POST _refresh": "admin/refresh",
    "GET _count": "data/read/search",
    "POST _count": "data/read/search",
    "POST _msearch": "data/read/msearch",
    "POST _mget": "data/read/mget",
    "PUT _bulk": "data/write/bulk",
    "POST _bulk": "data/write/bulk",
    "POST _delete_by_query": "data/write/delete/byquery",
}
# OpenSearch wants these granted on the cluster as well as on the indices.
ON_THE_CLUSTER = ("data/read/msearch", "data/read/mget", "data/write/bulk")


def documented_role(kind, name):
    """The privileges on indices, and those on the cluster."""
    [row] = re.findall(rf"^\| {name} \|(.*)\|$", OPERATIONS.read_text(), re.MULTILINE)
    elastic, on_indices, on_cluster = (re.findall(r"`(.+?)`", cell) for cell in row.split("|"))
    return (elastic, []) if kind == "elasticsearch" else (on_indices, on_cluster)


def enforcing(kind, store, on_indices, on_cluster):
    """A relay's `intercept`, for an account with these privileges on the store's documented names."""

    def grants(privileges, action):
        patterns = [pattern for name in privileges for pattern in GRANTS[kind].get(name, [name])]
        return any(fnmatchcase(f"indices:{action}", pattern) for pattern in patterns)

    def denial(action):
        elastic = f"action [{action}] is unauthorized for API key id [key] of user [me]"
        opensearch = f"no permissions for [{action}] and User [name=me, backend_roles=[]]"
        return refusal(403, "security_exception", elastic if kind == "elasticsearch" else opensearch)

    def intercept(request):
        names, endpoint = re.match(r"/([^_/][^/]*)?/?([^/]*)", request.path).groups("")
        if not (action := ACTIONS.get(f"{request.method} {endpoint}")):
            return denial("cluster:monitor/main" if request.path == "/" else f"cluster:{request.path}")
        names = names.split(",") if names else []
        if endpoint == "_aliases":
            names += [n for each in request.body["actions"] for part in each.values() for n in part.values()]
        elif endpoint == "_msearch":
            names += [header["index"] for header in request.body[::2] if header]
        elif action == "admin/create":
            names += request.body["aliases"]
        needed = [action, *(["data/read/search"] if endpoint == "_delete_by_query" else [])]
        allowed = all(grants(on_indices, each) for each in needed)
        allowed &= all(name == store or name.startswith(f"{store}-") for name in names)
        if kind == "opensearch" and action in ON_THE_CLUSTER:
            allowed &= grants(on_cluster, action)
        return None if allowed else denial(f"indices:{action}")

    return intercept
