"""The operator's probes, put to a snapshot through the reader before it goes live."""

from collections.abc import Sequence

from distill.config.operations import Probe
from distill.publish.shelf import Shelf
from distill.serve.snapshot import Snapshot
from distill.snapshot.manifest import Manifest


def audit_probes(shelf: Shelf, manifest: Manifest, probes: Sequence[Probe]) -> list[str]:
    if not probes:
        return []
    findings, snapshot = [], Snapshot.open(shelf.root, version=manifest.version)
    for number, probe in enumerate(probes, 1):
        hits = snapshot.search(probe.query, user=probe.user, k=probe.k)
        text = "\n".join(hit.text for hit in hits).casefold()
        if missing := [n for n, each in enumerate(probe.expect, 1) if each.casefold() not in text]:
            findings.append(
                f"probes: the answer to probe {number} lacks `expect` item {missing[0]}"
            )
        if present := [n for n, each in enumerate(probe.forbid, 1) if each.casefold() in text]:
            findings.append(f"probes: the answer to probe {number} has `forbid` item {present[0]}")
    return findings
