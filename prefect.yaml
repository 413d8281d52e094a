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

# A deployment replaces any other of its name on the server, so each workspace needs its own names.
# Set no `concurrency_limit`: the workspace's lock keeps runs apart, and a run that holds such a
# limit crashes when the server restarts.
deployments:
  - name: nightly
    entrypoint: flows/nightly.py:nightly
    work_pool: *pool
    schedules:
      - {cron: "30 3 * * *", timezone: UTC}

  - name: backfill
    entrypoint: flows/backfill.py:backfill
    work_pool: *pool
