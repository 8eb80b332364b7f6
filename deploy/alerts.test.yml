# Run with `promtool test rules`. Each check lists all alerts that fire at its time.
rule_files: [alerts.yml]
tests:
  - name: a healthy service fires nothing
    interval: 1m
    input_series:
      - series: evocp_observations_total{outcome="in_range"}
        values: 0+90x60
      - series: evocp_observations_total{outcome="out_of_range"}
        values: 0+10x60
      - series: evocp_observations_total{outcome="unpredicted"}
        values: 0+5x60
      - series: evocp_contradicted_evolutions
        values: 0x60
      - series: evocp_database_up
        values: 1x60
      - series: evocp_errors_total{code="internal"}
        values: 0x60
      - series: evocp_errors_total{code="unknown_species"}
        values: 0+50x60
      - series: evocp_errors_total{code="busy"}
        values: 0+4x60
      - series: evocp_http_requests_total
        values: 0+100x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: a few invalid observations fire nothing
    interval: 1m
    input_series:
      - series: evocp_observations_total{outcome="in_range"}
        values: 0x60
      - series: evocp_observations_total{outcome="out_of_range"}
        values: 0+0.25x60
      - series: evocp_observations_total{outcome="unpredicted"}
        values: 0+0.25x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples: []

  - name: a contradiction fires once for all replicas, and resolves
    interval: 1m
    input_series:
      - series: evocp_contradicted_evolutions{instance="a"}
        values: 2x30 0x30
      - series: evocp_contradicted_evolutions{instance="b"}
        values: 2x30 0x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="EvocpEvolutionsContradicted"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []

  - name: 30% of observations are out of range
    interval: 1m
    input_series:
      - series: evocp_observations_total{outcome="in_range"}
        values: 0+7x60
      - series: evocp_observations_total{outcome="out_of_range"}
        values: 0+3x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="EvocpObservationsOutOfRange"}', value: 1 }

  - name: 20% of observations are unpredicted
    interval: 1m
    input_series:
      - series: evocp_observations_total{outcome="in_range"}
        values: 0+8x60
      - series: evocp_observations_total{outcome="unpredicted"}
        values: 0+2x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="EvocpObservationsUnpredicted"}', value: 1 }

  - name: the first internal error fires, and resolves
    interval: 1m
    input_series:
      - series: evocp_errors_total{code="internal"}
        values: 0x5 1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - { labels: '{alertname="EvocpServerErrors"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []

  - name: 10% of requests are rejected
    interval: 1m
    input_series:
      - series: evocp_errors_total{code="busy"}
        values: 0+10x30
      - series: evocp_http_requests_total
        values: 0+100x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="EvocpOverloaded"}', value: 1 }

  - name: the database is unreachable for over 2 minutes
    interval: 1m
    input_series:
      - series: evocp_database_up
        values: 1 0 1 0x10
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="EvocpDatabaseDown"}', value: 1 }

  - name: the disk is full
    interval: 1m
    input_series:
      - series: evocp_errors_total{code="disk_full"}
        values: 0x5 1x5
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - { labels: '{alertname="EvocpStorageFull"}', value: 1 }
