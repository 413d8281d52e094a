"""The analyst that needs no key."""

from collections.abc import Mapping
from typing import Any

from distill.faults import describe_fault
from distill.models.analyst import Analyst
from distill.models.job import Job


class LocalAnalyst(Analyst):
    def recipe(self, job_type: type[Job[Any]]) -> str:
        return f"local-{job_type.local_version}"

    def take(self, jobs: Mapping[str, Job[Any]]) -> None:
        for key, job in jobs.items():
            try:
                reply = job.answer_locally()
            except Exception as error:
                self.failed[key] = f"{job.name}: {describe_fault(error)}"
            else:
                self.record(key, job, reply, self.step)
