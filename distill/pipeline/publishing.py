"""From the warehouse to a live snapshot: build aside, audit, then move the pointer."""

from collections.abc import Collection
from functools import partial

from distill.analysts.analyst import Pending
from distill.analysts.choosing import choose_embedder
from distill.errors import UsageError
from distill.hashing import fingerprint
from distill.pipeline.backlog import pending_users
from distill.pipeline.cluster.building import build_on_cluster
from distill.pipeline.held import HeldWorkspace
from distill.pipeline.probes import audit_probes
from distill.publish import audit
from distill.publish.audit import describe_damage
from distill.publish.build import build_here, build_snapshot
from distill.publish.leaks import find_leaks
from distill.publish.release import AuditFailed, apply_retention, previous_release, release
from distill.snapshot.manifest import Manifest
from distill.store.conversations import user_logs
from distill.store.results import shared_memories, stamps
from distill.store.slots import count_withheld, withhold
from distill.store.tombstones import Tombstones

ROLLED_BACK = "rolled_back_at_inputs"
LIVE_STEPS = "steps_of_live_snapshot"


class Publisher:
    def __init__(self, held: HeldWorkspace) -> None:
        self._session, self._warehouse, self._ledger = held.session, held.warehouse, held.ledger
        self._settings, self._workspace, self._shelf = held.settings, held.workspace, held.shelf

    def publish(self, *, stage: bool) -> None:
        """Publish what is stored, unless it is live already or a rollback stands."""
        report = self._session.report
        report.snapshot = self._shelf.live
        rolled_back = self._warehouse.state(ROLLED_BACK) == self._inputs()
        if rolled_back and not stage and not describe_damage(self._shelf):
            report.step("publish").note(
                "The rollback stands until logs, settings or journal change."
            )
            return
        try:
            manifest = self.build(spread=bool(self._settings.run.scheduler))
        except Pending:  # a paid encoder is at the cap
            report.paused = self._session.tools.analyst.budget.paused
            return
        report.step("publish").kept = manifest.counts.total()
        is_new = manifest.version != self._shelf.live
        if is_new:
            self.check_integrity(manifest)
            self._check_expectations(manifest)
        if not stage:
            self._release(manifest.version)
        report.snapshot = manifest.version
        report.published, report.staged = is_new and not stage, is_new and stage
        apply_retention(self._shelf, self._settings)

    def promote(self, version: str | None, *, force: bool) -> str:
        """Make a snapshot live, by default the newest. `force` waives counts and probes."""
        manifest = self._usable(version or max(self._shelf.versions(), default=None))
        self.check_integrity(manifest)
        if not force:
            self._check_expectations(manifest)
        self._release(manifest.version)
        if manifest.version != self._shelf.versions()[-1]:
            self._warehouse.set_state(ROLLED_BACK, self._inputs())
        return manifest.version

    def rollback(self) -> str:
        previous = previous_release(self._shelf)
        if previous is None:
            raise UsageError("There is no earlier snapshot to go back to: see `distill snapshots`.")
        return self.promote(previous, force=True)

    def build(self, *, spread: bool = False) -> Manifest:
        """With `spread`, the cluster's workers build the parts."""
        after = self._tombstones().snapshots_before
        self._withhold_leaks()
        embed = choose_embedder(self._settings.encoder, self._session.tools.analyst)
        progress = partial(self._session.observer.progress, "publish")
        builder = build_on_cluster if spread else build_here
        build = partial(builder, self._settings, self._warehouse, self._ledger, embed)
        return build_snapshot(
            self._warehouse, self._settings, embed, build, self._shelf, after, progress
        )

    def _withhold_leaks(self) -> None:
        """Any user can cause such a finding, so it must not stop everybody's release."""
        leaks = find_leaks(self._warehouse, shared_memories(self._warehouse), self._settings)
        withhold(self._warehouse, withheld := {leak.memory for leak in leaks})
        if withheld:
            step = self._session.report.step("publish")
            step.dropped["withheld"] = len(withheld)
            for leak in leaks:
                step.note(f"Withheld by the audit of {leak.finding}.")

    def _tombstones(self) -> Tombstones:
        return Tombstones.known_to(self._warehouse, self._workspace.erasures)

    def verify(self, manifest: Manifest) -> list[str]:
        findings = self._findings(manifest)
        return findings or audit_probes(self._shelf, manifest, self._settings.probe)

    def _findings(self, manifest: Manifest, trusted: Manifest | None = None) -> list[str]:
        """What is wrong with a snapshot in itself.

        Quotes and names are checked for the newest only: the logs have moved on from the others.
        """
        newest = manifest.version == self._shelf.versions()[-1]
        warehouse = self._warehouse if newest else None
        return audit.audit_parts(
            self._shelf, manifest, self._settings, warehouse, trusted, self._pending_among
        )

    def _pending_among(self, users: Collection[str]) -> set[str]:
        logs = [log for log in user_logs(self._warehouse) if log.user in users]
        pending = pending_users(self._session, logs, stamps(self._warehouse))
        return {work.log.user for work in pending}

    def check_integrity(self, manifest: Manifest) -> None:
        if findings := self._findings(manifest, self._shelf.readable_manifest(self._shelf.live)):
            raise AuditFailed(manifest.version, findings, "The live snapshot stands.")

    def _check_expectations(self, manifest: Manifest) -> None:
        findings = audit_probes(self._shelf, manifest, self._settings.probe)
        live = self._shelf.readable_manifest(self._shelf.live)
        switched_off = set(self._warehouse.state(LIVE_STEPS) or ()) - set(self._step_names())
        if live and not switched_off:
            counts = manifest.counts + count_withheld(self._warehouse)
            findings += audit.audit_counts(counts, live, self._settings.publish.max_drop)
        if findings:
            advice = "`distill diff` shows what changed; `distill promote --force` accepts it."
            raise AuditFailed(manifest.version, findings, advice)

    def _release(self, version: str) -> None:
        release(self._shelf, version, self._settings)
        self._warehouse.set_state(ROLLED_BACK, None)
        self._warehouse.set_state(LIVE_STEPS, self._step_names())

    def _usable(self, version: str | None) -> Manifest:
        manifest = self._shelf.manifest(version)
        if manifest.version < self._tombstones().snapshots_before:
            raise UsageError(
                f"Snapshot {manifest.version} is older than an erasure, and may hold erased data. "
                "`distill run` replaces it."
            )
        return manifest

    def _step_names(self) -> list[str]:
        return [step.name for step in self._session.steps]

    def _inputs(self) -> str:
        """A hash of the logs, the settings and the journal."""
        return fingerprint(
            self._warehouse.rows("SELECT sum(digest)::VARCHAR FROM conversations"),
            self._settings.model_dump(mode="json"),
            [self._session.recipe(step) for step in self._session.steps],
            [entry.id for entry in self._session.journal],
        )
