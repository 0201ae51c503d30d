# Alert rules for Lifeguard pools. Add this file to rule_files in prometheus.yml.
# Each alert keeps the labels of its target, such as job and instance.
groups:
  - name: lifeguard
    rules:
      # Needs prom.ForAgent. Summing over the verdicts keeps one alert firing
      # when an incident moves from one verdict to another.
      - alert: LifeguardPoolUnhealthy
        expr: sum without (verdict) (lifeguard_pool_verdict{verdict!~"healthy|paused|downstream|hogged"}) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.pool }} on {{ $labels.instance }} is unhealthy.
          description: Run lifeguardctl diagnose, or open the monitor, for the verdict and its advice.

      # Needs prom.ForAgent. One bottleneck can hold up many pools, so this
      # fires once for the process, and the rule above leaves those pools out.
      - alert: LifeguardBottleneck
        expr: sum without (pool, verdict) (lifeguard_pool_verdict{verdict=~"downstream|hogged"}) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A bottleneck holds up {{ $value }} of the pools on {{ $labels.instance }}.
          description: Run lifeguardctl diagnose, or open the monitor, for the culprit and its cure.

      # The verdict needs prom.ForAgent, and also knows one failing task name and
      # a share far above the usual. The counters alone show when most tasks fail.
      # Tasks that their callers called off are on neither side of that share.
      - alert: LifeguardPoolFailing
        expr: >
          sum without (verdict) (lifeguard_pool_verdict{verdict="failing"}) > 0
          or (sum without (outcome) (increase(lifeguard_pool_tasks_total{outcome=~"failed|panicked|interrupted"}[2m])) >= 3)
          > sum without (outcome) (increase(lifeguard_pool_tasks_total{outcome="succeeded"}[2m]))
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Tasks fail in pool {{ $labels.pool }} on {{ $labels.instance }}.
          description: Run lifeguardctl diagnose, or open the monitor, for the task name and the commonest error.

      # Needs prom.ForAgent: no counter tells a hung task from a stream.
      - alert: LifeguardPoolWorkersHung
        expr: sum without (verdict) (lifeguard_pool_verdict{verdict=~"hung-workers|stuck"}) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Workers hang in pool {{ $labels.pool }} on {{ $labels.instance }}.
          description: Run lifeguardctl workers for the task name and the stack.

      - alert: LifeguardPoolStalled
        expr: >
          lifeguard_pool_queued_tasks + lifeguard_pool_blocked_submitters > 0
          and sum without (outcome) (increase(lifeguard_pool_run_seconds_count[2m])) == 0
          and lifeguard_pool_longest_running_seconds > 120
          unless lifeguard_pool_paused == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: Pool {{ $labels.pool }} on {{ $labels.instance }} has finished nothing for minutes.
          description: "{{ $value }} tasks are waiting. Run lifeguardctl workers for the stack that the workers share."

      - alert: LifeguardPoolTurningWorkAway
        expr: >
          sum without (outcome) (rate(lifeguard_pool_tasks_total{outcome=~"rejected|expired|discarded"}[2m]))
          / sum without (outcome) (rate(lifeguard_pool_tasks_total[2m])) > 0.01
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Pool {{ $labels.pool }} on {{ $labels.instance }} is turning work away.
          description: "{{ $value | humanizePercentage }} of its tasks are rejected, expired or discarded."

      - alert: LifeguardPoolQueueWaitHigh
        expr: histogram_quantile(0.99, rate(lifeguard_pool_queue_wait_seconds_bucket[2m])) > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Tasks wait long in pool {{ $labels.pool }} on {{ $labels.instance }}.
          description: The 99th percentile of the wait is {{ $value | humanizeDuration }}.

      - alert: LifeguardPoolQueueNearlyFull
        expr: >
          (lifeguard_pool_queued_tasks + lifeguard_pool_scheduled_tasks)
          / (lifeguard_pool_queue_capacity_tasks > 0) > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The queue of pool {{ $labels.pool }} on {{ $labels.instance }} is nearly full.
          description: It is {{ $value | humanizePercentage }} full.

      - alert: LifeguardPoolTasksPanicking
        expr: sum without (outcome) (increase(lifeguard_pool_tasks_total{outcome="panicked"}[5m])) > 0
        labels:
          severity: warning
        annotations:
          summary: Tasks panic in pool {{ $labels.pool }} on {{ $labels.instance }}.
          description: The pool passes each panic, with its stack, to the task's Future or to OnError.

      - alert: LifeguardSchedulerSkippingTicks
        expr: rate(lifeguard_pool_skipped_ticks_total[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Scheduler {{ $labels.pool }} on {{ $labels.instance }} keeps skipping ticks.
          description: A periodic task runs for longer than its period, or waits for a worker.
