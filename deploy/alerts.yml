# Every worker reports the same queues, so the rules take the maximum and never the sum.
groups:
  - name: chunkwright
    rules:
      - alert: ChunkwrightBacklog
        expr: max by (store, queue) (chunkwright_backlog{queue!="dead"}) > 1000
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} files wait in the queue {{ $labels.queue }} of {{ $labels.store }}. Add workers."

      - alert: ChunkwrightQueueUnserved
        expr: >-
          max by (store, queue) (chunkwright_backlog{queue!="dead"}) > 0
          and max by (store, queue) (chunkwright_queue_workers) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Files wait in the queue {{ $labels.queue }} of {{ $labels.store }}, which no worker serves."

      - alert: ChunkwrightDeadLetters
        expr: delta(max by (store) (chunkwright_backlog{queue="dead"})[1h:1m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.store }} has new poison files. `chunkwright status` lists them."

      - alert: ChunkwrightBacklogUnknown
        expr: absent(chunkwright_broker_up == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No worker is running, or none can reach the broker.
