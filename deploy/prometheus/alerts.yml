# For a scrape job named randd.
groups:
  - name: randd
    rules:
      - alert: RanddDown
        expr: up{job="randd"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: RanddDegraded
        expr: randd_degraded == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has lost a GPU. Restart it to get the GPU back."
      - alert: RanddRestarting
        expr: changes(randd_start_time_seconds[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."
      - alert: RanddRequestsFailing
        expr: increase(randd_requests_total{outcome="failed"}[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} failed requests that were valid."
      - alert: RanddReloadFailed
        expr: increase(randd_reloads_total{result="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} kept its old settings, and may not start again."
      - alert: RanddAtLimit
        expr: rate(randd_limit_hits_total{limit!="deny"}[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps reaching its {{ $labels.limit }} limit."
      - alert: RanddNearlyFull
        expr: >
          randd_connections / randd_connections_limit > 0.9
          or randd_host_memory_used_bytes / randd_host_memory_limit_bytes > 0.9
          or randd_gpu_memory_used_bytes / randd_gpu_memory_limit_bytes > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses over 90% of its connections or memory."
      - alert: RanddSlow
        expr: >
          histogram_quantile(0.99,
            sum without (backend) (rate(randd_first_block_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "On {{ $labels.instance }}, 1% of requests wait over a second for values."
