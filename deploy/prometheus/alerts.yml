# Alerts on the /metrics of `benchfeed daemon --listen`. docs/reference/metrics.md says what to do about each.
groups:
  - name: benchfeed
    rules:
      - alert: BenchfeedStale
        expr: benchfeed_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Polls of {{ $labels.source }} fail; /healthz has the reason"

      # A standby that has taken over keeps the series, and so this, quiet.
      - alert: BenchfeedMissing
        expr: absent(benchfeed_healthy)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No benchfeed daemon can be scraped

      - alert: BenchfeedConfigRejected
        expr: benchfeed_config_last_reload_successful == 0
        labels: {severity: warning}
        annotations:
          summary: The configuration is wrong, and the next restart will fail

      # These two compare over all instances, so that a takeover is no change, and look back past a restart.
      - alert: BenchfeedNewGap
        expr: >
          max by (source) (benchfeed_coverage_gaps) > min by (source) (min_over_time(benchfeed_coverage_gaps[6h]))
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.source }} may have been lost; see `benchfeed status`"

      - alert: BenchfeedNewRejects
        expr: >
          max by (source) (benchfeed_open_rejects) > min by (source) (min_over_time(benchfeed_open_rejects[6h]))
        labels: {severity: warning}
        annotations:
          summary: "Rows of {{ $labels.source }} were rejected; see `benchfeed rejects`"

      - alert: BenchfeedBudgetSpent
        expr: max by (source) (benchfeed_budget_spent) == 1
        labels: {severity: warning}
        annotations:
          summary: "The day's budget for {{ $labels.source }} is spent, so results may be found late"

      - alert: BenchfeedNotifyBacklog
        expr: min by (target) (benchfeed_notify_backlog) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Events wait for the target {{ $labels.target }}; see `benchfeed status`"

      - alert: BenchfeedWebhookGone
        expr: max by (target) (benchfeed_notify_stopped) == 1
        labels: {severity: warning}
        annotations:
          summary: "Posting to {{ $labels.target }} has stopped, since its webhook is gone; give it a new URL"

      - alert: BenchfeedNoNewRuns
        expr: >
          sum by (source) (increase(benchfeed_rows_total{outcome="new"}[1d])) == 0
          and on (source) benchfeed_rows_total{outcome="new"} offset 1d
        labels: {severity: warning}
        annotations:
          summary: "No new run from {{ $labels.source }} for a day"
