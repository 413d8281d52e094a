# With a Prefect server running, in this folder:
#   prefect worker start --pool distill --type process --install-policy never
#   prefect --no-prompt deploy --all
name: distill

definitions:
  work_pool: &pool
    name: distill
    job_variables:
      # A worker imports Prefect before it loads a flow, so its telemetry is turned off here.
      env:
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
        PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"

deployments:
  - name: nightly
    entrypoint: flows/nightly.py:nightly
    work_pool: *pool
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}
    schedules:
      - {cron: "30 3 * * *", timezone: UTC}

  - name: backfill
    entrypoint: flows/backfill.py:backfill
    work_pool: *pool
    concurrency_limit: {limit: 1, collision_strategy: ENQUEUE}
