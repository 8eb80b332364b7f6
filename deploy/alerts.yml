# Prometheus alert rules. Add this file to `rule_files`. alerts.test.yml has their tests.
groups:
  - name: evocp-drift
    rules:
      - alert: EvocpEvolutionsContradicted
        expr: max by (job) (evocp_contradicted_evolutions) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Recent observations contradict the default model
          description: GET /drift lists the evolutions. Upload a game master, or train on the observations.

      # The minimum counts keep a few typos from firing these two.
      - alert: EvocpObservationsOutOfRange
        expr: |
          sum by (job) (increase(evocp_observations_total{outcome="out_of_range"}[6h])) > 20
          > 0.25 * sum by (job) (increase(evocp_observations_total{outcome!="unpredicted"}[6h]))
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Over 25% of predicted observations are outside the predicted range
          description: Check GET /drift, and what the app sends to POST /observations.

      - alert: EvocpObservationsUnpredicted
        expr: |
          sum by (job) (increase(evocp_observations_total{outcome="unpredicted"}[6h])) > 20
          > 0.1 * sum by (job) (increase(evocp_observations_total[6h]))
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The default model cannot predict over 10% of observations
          description: If GET /drift lists unknown_species, upload a game master.

  - name: evocp-errors
    rules:
      - alert: EvocpServerErrors
        expr: increase(evocp_errors_total{code=~"internal|model_damaged"}[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: Requests fail with {{ $labels.code }}
          description: The log of {{ $labels.instance }} has the cause.

      - alert: EvocpOverloaded
        expr: |
          sum by (job) (rate(evocp_errors_total{code=~"busy|too_many_connections"}[5m]))
          > 0.05 * sum by (job) (rate(evocp_http_requests_total[5m]))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Over 5% of requests are rejected by a concurrency limit
          description: Add a replica, or raise the limit.

  - name: evocp-database
    rules:
      - alert: EvocpDatabaseDown
        expr: evocp_database_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach its database"
          description: Predictions are served from memory. Observations and changes are rejected.

      - alert: EvocpStorageFull
        expr: increase(evocp_errors_total{code=~"disk_full|too_many_models|too_many_observations"}[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: Writes are rejected with {{ $labels.code }}
          description: Delete models or observations, or raise the limit or the disk size.
