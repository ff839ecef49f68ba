"""OpenSearch as three nodes on loopback, with three shards and a replica. Exits 1 where a check is missed.

`faults` kills a node, a worker and the broker during ingests under searches. `speed` times an ingest and
queries beside the bare client.
"""

import argparse
import math
import signal
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from opensearchpy import OpenSearch

from benchmarks.cluster_faults import check_faults
from benchmarks.cluster_speed import print_speed
from benchmarks.faults import report
from benchmarks.measuring import compile_ours
from tests.cluster.rig import eventually
from tests.servers.opensearch import JVM_OPTIONS, running_cluster

NODES = SHARDS = 3
PARTS = {"faults": [*JVM_OPTIONS, "-Xms512m", "-Xmx512m"], "speed": []}  # each with its JVM's options


class Cluster:
    index = "passages"

    def __init__(self, nodes):
        self.nodes, self.urls = nodes, [f"{node.url}/{self.index}" for node in nodes]
        self.client = OpenSearch([node.url for node in nodes], timeout=120)
        # As the docs tell users to. The replica comes by itself, where there is a second node.
        template = {"settings": {"number_of_shards": SHARDS}}
        self.client.indices.put_index_template(
            name=self.index, body={"index_patterns": [f"{self.index}-*"], "template": template}
        )

    def manager(self):
        return self.nodes[int(self.client.cat.cluster_manager(format="json")[0]["node"])]

    def copies(self, index):
        """How many chunks the primaries hold, and how many the replicas, once all are in place."""

        def settled():  # a green cluster may still be moving a shard, which then has no count
            shards = self.client.cat.shards(index=index, format="json")
            return all(shard["state"] == "STARTED" and shard["docs"] for shard in shards) and shards

        self.nodes[0].wait_for_cluster(NODES)
        shards = eventually(settled)
        if sorted(shard["prirep"] for shard in shards) != sorted("pr" * SHARDS):
            sys.exit(f"{index} does not have {SHARDS} shards and a replica: {shards}")
        return [sum(int(shard["docs"]) for shard in shards if shard["prirep"] == role) for role in "pr"]

    def close(self):
        self.client.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rounds", type=int, default=2, help="ingests, each with the three kills")
    parser.add_argument("--files", type=int, default=60, help="that each of them adds or replaces")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chunks", type=int, default=100_000, help="for `speed`")
    parser.add_argument("--queries", type=int, default=16, help="of each kind")
    parser.add_argument(
        "--load-seconds", type=float, default=math.inf, help="after which no more chunks are ingested"
    )
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    compile_ours()
    missed = False
    for part in arguments.parts:
        with (
            tempfile.TemporaryDirectory() as name,
            running_cluster(NODES, PARTS[part]) as nodes,
            closing(Cluster(nodes)) as cluster,
        ):
            scratch = Path(name).resolve()
            if part == "speed":
                print_speed(cluster, scratch, arguments.chunks, arguments.queries, arguments.load_seconds)
            else:
                trial = check_faults(cluster, scratch, arguments.rounds, arguments.files, arguments.seed)
                missed = report(f"{arguments.rounds} ingests with kills", trial)
    sys.exit(missed)


if __name__ == "__main__":
    main()
