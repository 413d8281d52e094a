"""Applying changed settings to what is stored, whose logs may be long gone."""

from dataclasses import replace

from distill.ingest.intake import Intake
from distill.ingest.masking import mask_conversation
from distill.ingest.stitching.pieces import unpack
from distill.store import conversations as stored
from distill.store import pieces as bundles
from distill.store.warehouse import Warehouse

RECIPE = "logs_recipe"
AT_ONCE = 2000


def revise_stored(warehouse: Warehouse, intake: Intake, recipe: str) -> None:
    """Merge ids, mask, and leave messages out. A copy read from now on replaces the stored one."""
    if warehouse.state(RECIPE) == recipe:
        return
    warehouse.set_state(RECIPE, recipe)
    admission, excluded = intake.admission, 0
    keys = warehouse.rows("SELECT user_id, id FROM conversations ORDER BY ALL")
    for start in range(0, len(keys), AT_ONCE):
        masked, moved = [], {}
        for old in stored.load_conversations(warehouse, keys[start : start + AT_ONCE]):
            excluded += admission.is_excluded(old)
            kept = replace(old, messages=admission.exclusions.kept(old.messages))
            new = mask_conversation(kept, admission.settings.mask)
            if (user := admission.user_of(old)) != old.user:
                moved[old.user, old.id] = admission.screen(replace(new, user=user))
            elif new != old:
                masked.append(new)
        stored.replace_conversations(warehouse, masked)
        taken = bundles.take_bundles(warehouse, [*moved, *((c.user, c.id) for c in masked)])
        origins = stored.load_origins(warehouse, list(moved))
        stored.delete_conversations(warehouse, list(moved))
        stitched = {each.key for each in taken}
        whole = {key: each for key, each in moved.items() if each and key not in stitched}
        stored.save_conversations(warehouse, whole.values())
        stored.save_origins(
            warehouse, {(whole[u, c].user, c, file) for u, c, file in origins if (u, c) in whole}
        )
        pieces = (piece for each in taken for piece in unpack(each.messages, each.body))
        intake.stitcher.add(list(map(admission.without_excluded, pieces)))
    stored.mark_outdated(warehouse)
    if excluded:
        intake.account.notes.append(
            f"{excluded:,} conversations that [logs.exclude] matches were stored before. They stay "
            "until `distill forget` erases them."
        )
