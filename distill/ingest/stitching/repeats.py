"""Telling a piece that was read before from a new one that says the same."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from distill.ingest.stitching.alignment import alike
from distill.ingest.stitching.pieces import Piece
from distill.times import offset_s

_UNSURE_END = re.compile(r"(?s)\[.*|[^\x00-\x7f]{1,3}$")  # from a mask on, or half a character


def without_repeats(old: Iterable[Piece], new: Iterable[Piece]) -> list[Piece]:
    """The old pieces and those new ones that are not among them."""
    new = list(new)
    places = {(each.file, each.line, each.kind, each.trace): each for each in new}
    kept: dict[tuple[object, ...], list[Piece]] = defaultdict(list)
    for piece in old:
        again = places.get((piece.file, piece.line, piece.kind, piece.trace))
        if not (again and (_is_read_anew(piece, again) or _is_finished_by(piece, again))):
            kept[_key(piece)].append(piece)
    unmatched: dict[tuple[object, ...], list[int]] = {}
    for piece in new:
        similar = kept[key := _key(piece)]
        # Rows without ids are as many as one file has, since people say "yes" twice.
        if piece.id or (key, piece.reading) not in unmatched:
            others = (
                n for n, each in enumerate(similar) if piece.id or each.reading != piece.reading
            )
            unmatched[key, piece.reading] = list(others)
        candidates = unmatched[key, piece.reading]
        number = next((n for n in candidates if says_the_same(piece, similar[n])), None)
        if number is None:
            if piece.id:
                similar[:] = [each for each in similar if not _is_replaced_by(each, piece)]
            similar.append(piece)
        else:
            candidates.remove(number)
            similar[number] = _merged(similar[number], piece)
    timed = _timed_to_the_second(kept.values())
    return [
        piece
        for similar in kept.values()
        for number, piece in enumerate(similar)
        if not (number and piece.thread in timed and says_the_same(piece, similar[0]))
    ]


def components(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The groups that share links."""
    above: dict[int, int] = {}

    def top(link: int) -> int:
        while (parent := above.setdefault(link, link)) != link:
            above[link] = above[parent]
            link = above[parent]
        return link

    for piece in pieces:
        for link in piece.links[1:]:
            above[top(link)] = top(piece.links[0])
    groups = defaultdict(list)
    for piece in pieces:
        groups[top(piece.links[0])].append(piece)
    return list(groups.values())


def _timed_to_the_second(groups: Iterable[list[Piece]]) -> set[str]:
    """Conversations whose rows have exact times of their own, so that a repeat is a copy."""
    times, people = defaultdict(set), defaultdict(set)
    for row in (each[0] for each in groups):
        if row.kind == "row" and row.at:
            times[row.thread].add(row.at)
            people[row.thread].add(row.user)
    return {
        thread
        for thread, own in times.items()
        if len(own) > len(people[thread] - {""}) and any(each.second for each in own)
    }


def _key(piece: Piece) -> tuple[object, ...]:
    who = piece.user or piece.owner
    return piece.kind, piece.trace, piece.id, piece.thread, who, piece.at, piece.ordinal


def says_the_same(one: Piece, other: Piece) -> bool:
    if (len(one.request), len(one.reply)) != (len(other.request), len(other.reply)):
        return False
    return all(map(alike, one.request + one.reply, other.request + other.reply))


def _is_read_anew(old: Piece, new: Piece) -> bool:
    """Whether it is the same record under other settings, which can change its time or role."""
    before, after = old.request + old.reply, new.request + new.reply
    if old.recipe == new.recipe or _key(old) == _key(new) or len(before) != len(after):
        return False
    is_same_id = old.id == new.id or bool(before)
    return is_same_id and all(
        alike(replace(a, role=b.role), b) for a, b in zip(before, after, strict=True)
    )


def _is_replaced_by(old: Piece, new: Piece) -> bool:
    """Of two with one id that differ: whether it has been edited, or is now read better."""
    if old.reading == new.reading:
        return False
    return new.is_current or (
        new.kind != "row" and old.file == new.file and old.recipe != new.recipe
    )


def _is_finished_by(old: Piece, new: Piece) -> bool:
    """Whether the old row is the beginning of the new one."""
    if not old.may_be_cut or (_key(old) == _key(new) and says_the_same(old, new)):
        return False
    before, after = old.reply[-1], new.reply[-1]
    start = _UNSURE_END.sub("", before.content)
    is_same_row = before.role == after.role and (old.at in (None, new.at) or alike(before, after))
    return is_same_row and after.content.startswith(start)


def _merged(old: Piece, new: Piece) -> Piece:
    """A record may be exported again with a vote. Which copy came first must not matter."""
    best = max(new, old, key=lambda p: (len(p.feedback), p.outcome or "", len(p.metadata)))
    new.feedback, new.outcome, new.metadata = best.feedback, best.outcome, best.metadata
    new.file, new.line = min((old.file, old.line), (new.file, new.line))
    new.files = sorted({*old.files, *new.files})
    new.is_fresh = old.is_fresh
    if old.recipe == new.recipe:  # under other settings, the new reading is right
        new.at = max(new.at, old.at, key=lambda at: (offset_s(at) != 0, offset_s(at)))
    return new
