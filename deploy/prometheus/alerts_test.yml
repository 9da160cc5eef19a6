# promtool test rules deploy/prometheus/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: stale after five minutes, though the standby is well, and quiet again on recovery
    interval: 1m
    input_series:
      - {series: 'benchfeed_healthy{source="s",instance="a"}', values: 1x9 0x9 1x9}
      - {series: 'benchfeed_healthy{source="s",instance="b"}', values: 1x29}
    alert_rule_test:
      - {alertname: BenchfeedStale, eval_time: 14m, exp_alerts: []}
      - alertname: BenchfeedStale
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, source: s, instance: a}
            exp_annotations: {summary: Polls of s fail; /healthz has the reason}
      - {alertname: BenchfeedStale, eval_time: 20m, exp_alerts: []}

  - name: missing only when the last daemon is gone
    interval: 1m
    input_series:
      - {series: 'benchfeed_healthy{source="s",instance="a"}', values: 1x4 stale}
      - {series: 'benchfeed_healthy{source="s",instance="b"}', values: 1x19 stale}
    alert_rule_test:
      - {alertname: BenchfeedMissing, eval_time: 19m, exp_alerts: []}
      - alertname: BenchfeedMissing
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No benchfeed daemon can be scraped}

  - name: a rejected configuration, until a reload succeeds
    interval: 1m
    input_series:
      - {series: 'benchfeed_config_last_reload_successful{instance="a"}', values: 1x9 0x9 1x9}
    alert_rule_test:
      - {alertname: BenchfeedConfigRejected, eval_time: 9m, exp_alerts: []}
      - alertname: BenchfeedConfigRejected
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "The configuration is wrong, and the next restart will fail"}
      - {alertname: BenchfeedConfigRejected, eval_time: 20m, exp_alerts: []}

  - name: an old gap is not news after a takeover, and a new one is for six hours
    interval: 1m
    input_series:
      - {series: 'benchfeed_coverage_gaps{source="s",instance="a"}', values: 2x9 stale}
      - {series: 'benchfeed_coverage_gaps{source="s",instance="b"}', values: _x12 2x7 3x400}
    alert_rule_test:
      - {alertname: BenchfeedNewGap, eval_time: 15m, exp_alerts: []}
      - alertname: BenchfeedNewGap
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, source: s}
            exp_annotations: {summary: Rows of s may have been lost; see `benchfeed status`}
      - {alertname: BenchfeedNewGap, eval_time: 6h30m, exp_alerts: []}

  - name: new rejects, until they are resolved
    interval: 1m
    input_series:
      - {series: 'benchfeed_open_rejects{source="s",instance="a"}', values: 1x9 4x9 0x9}
    alert_rule_test:
      - {alertname: BenchfeedNewRejects, eval_time: 9m, exp_alerts: []}
      - alertname: BenchfeedNewRejects
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, source: s}
            exp_annotations: {summary: Rows of s were rejected; see `benchfeed rejects`}
      - {alertname: BenchfeedNewRejects, eval_time: 20m, exp_alerts: []}

  - name: a day without a new run, but not on the first day, nor for a standby
    interval: 5m
    input_series:
      - {series: 'benchfeed_rows_total{source="quiet",outcome="new",instance="a"}', values: 7x300}
      - {series: 'benchfeed_rows_total{source="busy",outcome="new",instance="a"}', values: 0+1x300}
      - {series: 'benchfeed_rows_total{source="busy",outcome="new",instance="b"}', values: 0x300}
    alert_rule_test:
      - {alertname: BenchfeedNoNewRuns, eval_time: 23h, exp_alerts: []}
      - alertname: BenchfeedNoNewRuns
        eval_time: 24h10m
        exp_alerts:
          - exp_labels: {severity: warning, source: quiet}
            exp_annotations: {summary: No new run from quiet for a day}

  - name: a spent budget, until the next day's begins
    interval: 1m
    input_series:
      - {series: 'benchfeed_budget_spent{source="s",instance="a"}', values: 0x9 1x9 0x9}
    alert_rule_test:
      - {alertname: BenchfeedBudgetSpent, eval_time: 9m, exp_alerts: []}
      - alertname: BenchfeedBudgetSpent
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, source: s}
            exp_annotations: {summary: "The day's budget for s is spent, so results may be found late"}
      - {alertname: BenchfeedBudgetSpent, eval_time: 20m, exp_alerts: []}

  - name: a webhook that is gone
    interval: 1m
    input_series:
      - {series: 'benchfeed_notify_stopped{target="team",instance="a"}', values: 0x9 1x9}
    alert_rule_test:
      - {alertname: BenchfeedWebhookGone, eval_time: 9m, exp_alerts: []}
      - alertname: BenchfeedWebhookGone
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, target: team}
            exp_annotations: {summary: "Posting to team has stopped, since its webhook is gone; give it a new URL"}

  - name: a target that takes nothing for half an hour
    interval: 1m
    input_series:
      - {series: 'benchfeed_notify_backlog{target="team",instance="a"}', values: 0x9 3x39 0x9}
    alert_rule_test:
      - {alertname: BenchfeedNotifyBacklog, eval_time: 39m, exp_alerts: []}
      - alertname: BenchfeedNotifyBacklog
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, target: team}
            exp_annotations: {summary: "Events wait for the target team; see `benchfeed status`"}
      - {alertname: BenchfeedNotifyBacklog, eval_time: 50m, exp_alerts: []}
