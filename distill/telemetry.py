"""What dependencies read from the environment on import: above all, not to report home."""

import os

SWITCHES = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
}
# A flow's temporary server can take longer than the default 20 seconds to start on a busy machine.
PATIENCE = {"PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180"}


def turn_off() -> None:
    """Set every switch that the operator has not set themselves."""
    for name, value in (SWITCHES | PATIENCE).items():
        os.environ.setdefault(name, value)
