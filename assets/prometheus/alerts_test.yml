# Run with: promtool test rules alerts_test.yml
# In each test the pool "ill" must fire, and the others must not.
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: a verdict that lasts, even if it changes
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_verdict{instance="a", pool="ill", verdict="stale-work"}', values: 1x2 0x10}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="ill", verdict="slow-tasks"}', values: 0x2 1x10}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="brief", verdict="undersized"}', values: 0x2 1x1 0x8}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="well", verdict="healthy"}', values: 1x12}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="resting", verdict="paused"}', values: 1x12}
    alert_rule_test:
      - {alertname: LifeguardPoolUnhealthy, eval_time: 1m}
      - alertname: LifeguardPoolUnhealthy
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: warning}
            exp_annotations:
              summary: Pool ill on a is unhealthy.
              description: Run lifeguardctl diagnose, or open the monitor, for the verdict and its advice.

  - name: one alert for the pools that one bottleneck holds up
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_verdict{instance="a", pool="ill", verdict="hogged"}', values: 1x12}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="caller", verdict="downstream"}', values: 1x12}
      - {series: 'lifeguard_pool_verdict{instance="b", pool="well", verdict="downstream"}', values: 0x12}
    alert_rule_test:
      - {alertname: LifeguardBottleneck, eval_time: 30s}
      - {alertname: LifeguardPoolUnhealthy, eval_time: 5m}
      - alertname: LifeguardBottleneck
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: A bottleneck holds up 2 of the pools on a.
              description: Run lifeguardctl diagnose, or open the monitor, for the culprit and its cure.

  - name: failures by verdict or by count, but not a small share, a blip or cancelled siblings
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_verdict{instance="a", pool="ill", verdict="failing"}', values: 1x20}
      - {series: 'lifeguard_pool_tasks_total{instance="b", pool="ill", outcome="succeeded"}', values: 0+10x20}
      - {series: 'lifeguard_pool_tasks_total{instance="b", pool="ill", outcome="failed"}', values: 0+8x20}
      - {series: 'lifeguard_pool_tasks_total{instance="b", pool="ill", outcome="interrupted"}', values: 0+8x20}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="few", verdict="failing"}', values: 0x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="few", outcome="succeeded"}', values: 0+95x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="few", outcome="failed"}', values: 0+5x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="blip", outcome="succeeded"}', values: 0x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="blip", outcome="failed"}', values: 0x3 500x16}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="hedged", outcome="succeeded"}', values: 0+10x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="hedged", outcome="called_off"}', values: 0+90x20}
    alert_rule_test:
      - {alertname: LifeguardPoolFailing, eval_time: 1m}
      - alertname: LifeguardPoolFailing
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: critical}
            exp_annotations:
              summary: Tasks fail in pool ill on a.
              description: Run lifeguardctl diagnose, or open the monitor, for the task name and the commonest error.
          - exp_labels: {instance: b, pool: ill, severity: critical}
            exp_annotations:
              summary: Tasks fail in pool ill on b.
              description: Run lifeguardctl diagnose, or open the monitor, for the task name and the commonest error.

  - name: hung workers, even as the last of them hangs, but not one stream
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_verdict{instance="a", pool="ill", verdict="hung-workers"}', values: 1x1 0x10}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="ill", verdict="stuck"}', values: 0x1 1x10}
      - {series: 'lifeguard_pool_verdict{instance="a", pool="stream", verdict="hung-workers"}', values: 0x12}
      - {series: 'lifeguard_pool_longest_running_seconds{instance="a", pool="stream"}', values: 3600+30x12}
    alert_rule_test:
      - {alertname: LifeguardPoolWorkersHung, eval_time: 30s}
      - alertname: LifeguardPoolWorkersHung
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: critical}
            exp_annotations:
              summary: Workers hang in pool ill on a.
              description: Run lifeguardctl workers for the task name and the stack.

  - name: a stall, but not one long task among others or with nothing behind it
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_queued_tasks{instance="a", pool="ill"}', values: 40x12}
      - {series: 'lifeguard_pool_blocked_submitters{instance="a", pool="ill"}', values: 2x12}
      - {series: 'lifeguard_pool_longest_running_seconds{instance="a", pool="ill"}', values: 0+30x12}
      - {series: 'lifeguard_pool_run_seconds_count{instance="a", pool="ill", outcome="succeeded"}', values: 900x12}
      - {series: 'lifeguard_pool_queued_tasks{instance="a", pool="moving"}', values: 40x12}
      - {series: 'lifeguard_pool_blocked_submitters{instance="a", pool="moving"}', values: 0x12}
      - {series: 'lifeguard_pool_longest_running_seconds{instance="a", pool="moving"}', values: 0+30x12}
      - {series: 'lifeguard_pool_run_seconds_count{instance="a", pool="moving", outcome="succeeded"}', values: 0+9x12}
      - {series: 'lifeguard_pool_queued_tasks{instance="a", pool="alone"}', values: 0x12}
      - {series: 'lifeguard_pool_blocked_submitters{instance="a", pool="alone"}', values: 0x12}
      - {series: 'lifeguard_pool_longest_running_seconds{instance="a", pool="alone"}', values: 0+30x12}
      - {series: 'lifeguard_pool_run_seconds_count{instance="a", pool="alone", outcome="succeeded"}', values: 5x12}
    alert_rule_test:
      - {alertname: LifeguardPoolStalled, eval_time: 2m}
      - alertname: LifeguardPoolStalled
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: critical}
            exp_annotations:
              summary: Pool ill on a has finished nothing for minutes.
              description: 42 tasks are waiting. Run lifeguardctl workers for the stack that the workers share.

  - name: steady rejections, but not one burst, an idle pool or cancelled siblings
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="ill", outcome="succeeded"}', values: 0+75x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="ill", outcome="rejected"}', values: 0+25x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="burst", outcome="succeeded"}', values: 0+75x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="burst", outcome="rejected"}', values: 0x2 500x17}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="idle", outcome="rejected"}', values: 0x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="fan-out", outcome="expired"}', values: 0x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="fan-out", outcome="withdrawn"}', values: 0+90x20}
    alert_rule_test:
      - {alertname: LifeguardPoolTurningWorkAway, eval_time: 3m}
      - alertname: LifeguardPoolTurningWorkAway
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: critical}
            exp_annotations:
              summary: Pool ill on a is turning work away.
              description: 25% of its tasks are rejected, expired or discarded.

  - name: long waits
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_queue_wait_seconds_bucket{instance="a", pool="ill", le="1"}', values: 0x20}
      - {series: 'lifeguard_pool_queue_wait_seconds_bucket{instance="a", pool="ill", le="2.5"}', values: 0+99x20}
      - {series: 'lifeguard_pool_queue_wait_seconds_bucket{instance="a", pool="ill", le="+Inf"}', values: 0+100x20}
      - {series: 'lifeguard_pool_queue_wait_seconds_bucket{instance="a", pool="well", le="1"}', values: 0+999x20}
      - {series: 'lifeguard_pool_queue_wait_seconds_bucket{instance="a", pool="well", le="2.5"}', values: 0+1000x20}
      - {series: 'lifeguard_pool_queue_wait_seconds_bucket{instance="a", pool="well", le="+Inf"}', values: 0+1000x20}
    alert_rule_test:
      - alertname: LifeguardPoolQueueWaitHigh
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: warning}
            exp_annotations:
              summary: Tasks wait long in pool ill on a.
              description: The 99th percentile of the wait is 2.5s.

  - name: a full queue, but not an unbounded one or one shrunk to a hand-off
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_queued_tasks{instance="a", pool="ill"}', values: 90x20}
      - {series: 'lifeguard_pool_scheduled_tasks{instance="a", pool="ill"}', values: 5x20}
      - {series: 'lifeguard_pool_queue_capacity_tasks{instance="a", pool="ill"}', values: 100x20}
      - {series: 'lifeguard_pool_queued_tasks{instance="a", pool="unbounded"}', values: 5000x20}
      - {series: 'lifeguard_pool_scheduled_tasks{instance="a", pool="unbounded"}', values: 0x20}
      - {series: 'lifeguard_pool_queue_capacity_tasks{instance="a", pool="unbounded"}', values: +Inf+0x20}
      - {series: 'lifeguard_pool_queued_tasks{instance="a", pool="hand-off"}', values: 3x20}
      - {series: 'lifeguard_pool_scheduled_tasks{instance="a", pool="hand-off"}', values: 0x20}
      - {series: 'lifeguard_pool_queue_capacity_tasks{instance="a", pool="hand-off"}', values: 0x20}
    alert_rule_test:
      - alertname: LifeguardPoolQueueNearlyFull
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: warning}
            exp_annotations:
              summary: The queue of pool ill on a is nearly full.
              description: It is 95% full.

  - name: a panic fires at once and then clears
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="ill", outcome="panicked"}', values: 0x2 1x20}
      - {series: 'lifeguard_pool_tasks_total{instance="a", pool="well", outcome="failed"}', values: 0+1x22}
    alert_rule_test:
      - alertname: LifeguardPoolTasksPanicking
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: warning}
            exp_annotations:
              summary: Tasks panic in pool ill on a.
              description: The pool passes each panic, with its stack, to the task's Future or to OnError.
      - {alertname: LifeguardPoolTasksPanicking, eval_time: 8m}

  - name: ticks skipped again and again, but not once
    interval: 30s
    input_series:
      - {series: 'lifeguard_pool_skipped_ticks_total{instance="a", pool="ill"}', values: 0+3x30}
      - {series: 'lifeguard_pool_skipped_ticks_total{instance="a", pool="once"}', values: 0 50x29}
    alert_rule_test:
      - alertname: LifeguardSchedulerSkippingTicks
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: a, pool: ill, severity: warning}
            exp_annotations:
              summary: Scheduler ill on a keeps skipping ticks.
              description: A periodic task runs for longer than its period, or waits for a worker.
