# Prometheus's alert rules for the metrics of `gclife record --listen`. See gclife-metrics(7).
#
# The two rules on growth compare the least value of the last ten minutes with that of half an hour
# earlier, so bursts do not count. A step, such as a cache that fills, shows in that comparison for
# half an hour. An alert needs it to hold for a whole hour.
groups:
  - name: gclife
    rules:
      - alert: GclifeTypeKeepsGrowing
        expr: |
          min_over_time(gclife_live_bytes[10m]) > 1e6
          and
          min_over_time(gclife_live_bytes[10m]) - min_over_time(gclife_live_bytes[10m] offset 30m) > 32e3
        for: 60m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.type }} keeps growing on {{ $labels.instance }}'
          description: >-
            Its live bytes have risen for over an hour, to {{ $value | humanize }}B.
            The profile at /debug/pprof/heap shows where the objects are made.

      - alert: GclifeNativeMemoryKeepsGrowing
        expr: |
          min_over_time(gclife_resident_bytes{part=~"malloc|stacks|other"}[10m])
          - min_over_time(gclife_resident_bytes{part=~"malloc|stacks|other"}[10m] offset 30m) > 2e6
        for: 60m
        labels:
          severity: warning
        annotations:
          summary: 'Memory outside the heap ({{ $labels.part }}) keeps growing on {{ $labels.instance }}'
          description: It has risen for over an hour, lately by {{ $value | humanize }}B in half an hour.

      - alert: GclifeFiguresArePartial
        expr: gclife_partial{reason=~"lost_records|missed_process|disk_full"} == 1
        for: 10m
        labels:
          severity: info
        annotations:
          summary: 'The figures of {{ $labels.instance }} are partial: {{ $labels.reason }}'
          description: A leak may go unseen, or be seen where there is none. Restart the recording.
