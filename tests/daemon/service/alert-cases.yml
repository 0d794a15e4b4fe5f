# promtool test rules: each alert is quiet at first, and then fires.
rule_files: [../../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: 'up{job="randd",instance="a"}'
        values: 1x5 0x10
    alert_rule_test:
      - {alertname: RanddDown, eval_time: 7m}
      - alertname: RanddDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: a, job: randd, severity: critical}
            exp_annotations:
              summary: "a does not answer."
  - interval: 1m
    input_series:
      - series: 'randd_degraded{instance="a"}'
        values: 0x5 1x5
    alert_rule_test:
      - {alertname: RanddDegraded, eval_time: 5m}
      - alertname: RanddDegraded
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "a has lost a GPU. Restart it to get the GPU back."
  - interval: 1m
    input_series:
      - series: 'randd_start_time_seconds{instance="a"}'
        values: 1 2x5 3 4x5
    alert_rule_test:
      - {alertname: RanddRestarting, eval_time: 5m}
      - alertname: RanddRestarting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "a keeps restarting."
  - interval: 1m
    input_series:
      - series: 'randd_requests_total{instance="a",outcome="failed"}'
        values: 0x5 1x5
      - series: 'randd_requests_total{instance="a",outcome="done"}'
        values: 0+9x10
    alert_rule_test:
      - {alertname: RanddRequestsFailing, eval_time: 5m}
      - alertname: RanddRequestsFailing
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: a, outcome: failed, severity: warning}
            exp_annotations:
              summary: "a failed requests that were valid."
  - interval: 1m
    input_series:
      - series: 'randd_reloads_total{instance="a",result="failed"}'
        values: 0x5 1x5
    alert_rule_test:
      - {alertname: RanddReloadFailed, eval_time: 5m}
      - alertname: RanddReloadFailed
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: a, result: failed, severity: warning}
            exp_annotations:
              summary: "a kept its old settings, and may not start again."
  - interval: 1m
    input_series:
      - series: 'randd_limit_hits_total{instance="a",limit="connections"}'
        values: 0+1x30
    alert_rule_test:
      - {alertname: RanddAtLimit, eval_time: 10m}
      - alertname: RanddAtLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: {instance: a, limit: connections, severity: warning}
            exp_annotations:
              summary: "a keeps reaching its connections limit."
  - interval: 1m
    input_series:
      - series: 'randd_host_memory_used_bytes{instance="a"}'
        values: 50x20 95x20
      - series: 'randd_host_memory_limit_bytes{instance="a"}'
        values: 100x41
    alert_rule_test:
      - {alertname: RanddNearlyFull, eval_time: 20m}
      - alertname: RanddNearlyFull
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "a uses over 90% of its connections or memory."
  - interval: 1m
    input_series:
      - series: 'randd_first_block_seconds_bucket{instance="a",backend="gpu",le="1"}'
        values: 0+100x20 2000x20
      - series: 'randd_first_block_seconds_bucket{instance="a",backend="gpu",le="3"}'
        values: 0+100x41
      - series: 'randd_first_block_seconds_bucket{instance="a",backend="gpu",le="+Inf"}'
        values: 0+100x41
    alert_rule_test:
      - {alertname: RanddSlow, eval_time: 20m}
      - alertname: RanddSlow
        eval_time: 35m
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "On a, 1% of requests wait over a second for values."
