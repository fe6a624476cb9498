# Recording and alerting rules for hwtally-exporter. A ratio is of summed counts, never a mean of
# ratios; where an event is missing, the ratio has no sample.
groups:
  - name: hwtally
    rules:
      - record: instance_event:hwtally_events:rate5m
        expr: sum without (cpu, core, socket, box) (rate(hwtally_events_total[5m]))

      - record: instance:hwtally_instructions_per_cycle:ratio_rate5m
        expr: >
          instance_event:hwtally_events:rate5m{event="instructions"}
          / ignoring (event) (instance_event:hwtally_events:rate5m{event="cycles"} > 0)

      - record: instance:hwtally_llc_misses_per_reference:ratio_rate5m
        expr: >
          instance_event:hwtally_events:rate5m{event="llc-misses"}
          / ignoring (event) (instance_event:hwtally_events:rate5m{event="llc-references"} > 0)

      - record: instance:hwtally_branch_misses_per_branch:ratio_rate5m
        expr: >
          instance_event:hwtally_events:rate5m{event="branch-misses"}
          / ignoring (event) (instance_event:hwtally_events:rate5m{event="branches"} > 0)

      # Below 1, the event is multiplexed and its count is extrapolated.
      - record: instance_event:hwtally_running_per_enabled:ratio_rate5m
        expr: >
          sum without (cpu, core, socket, box) (rate(hwtally_event_running_seconds_total[5m]))
          / (sum without (cpu, core, socket, box) (rate(hwtally_event_enabled_seconds_total[5m])) > 0)

      - alert: HwtallyEventMissing
        expr: max without (cpu, core, socket, box) (hwtally_event_missing) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot count {{ $labels.event }}: {{ $labels.cause }}"
          description: Run hwtally doctor there for the fix.

      - alert: HwtallyEventSuspect
        expr: max without (cpu, core, socket, box) (hwtally_event_suspect) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.event }} on {{ $labels.instance }} may be wrong: {{ $labels.cause }}"
