"""What happens to a conversation between its reader and the warehouse: ids, masks, exclusions."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from distill.config.logs import LogSettings, MaskSettings
from distill.conversation import Conversation, Message
from distill.ingest.exclusion import LEFT_OUT, MessageExclusions, Values, blank, wildcards
from distill.ingest.masking import Masks, mask_conversation
from distill.ingest.stitching.alignment import without_notice
from distill.ingest.stitching.pieces import Piece, day_of, message_id, outline, short_hash
from distill.projects import in_project, outside_projects
from distill.times import in_utc

Screen = Callable[[Conversation], Conversation | None]
"""Takes out of a conversation what was erased. None means that nothing of it may be stored."""


@dataclass(frozen=True)
class Window:
    """A span of history: `start` is inside it, and `end` is not."""

    start: datetime | None = None
    end: datetime | None = None

    def holds(self, moment: datetime | None) -> bool:
        if moment is None:
            return not (self.start or self.end)
        return not (self.start and moment < self.start) and not (self.end and moment >= self.end)


class Admission:
    def __init__(self, settings: LogSettings, screen: Screen, window: Window | None = None) -> None:
        self.settings, self._screen, self._window = settings, screen, window
        self._excluded_users = wildcards(settings.exclude.users)
        self._excluded_values = Values(settings.exclude.metadata)
        self.exclusions = MessageExclusions(settings.exclude)
        self._old_ids = defaultdict(list)
        for old, kept in settings.aliases.items():
            self._old_ids[kept].append(old)

    def kept_id(self, user: str) -> str:
        return self.settings.aliases.get(user, user)

    def key_of(self, conversation: Conversation, owner: str) -> tuple[str, str]:
        return self.user_of(conversation, owner), id_of_conversation(conversation)

    def user_of(self, conversation: Conversation, owner: str = "") -> str:
        user = self.kept_id(conversation.user or owner)
        project = conversation.metadata.get("project")
        return (
            in_project(user, project, self.settings.projects) if isinstance(project, str) else user
        )

    def admit(
        self, conversation: Conversation, owner: str = "", *, was_rows: bool = False
    ) -> Conversation | str:
        """A whole conversation as it is to be stored, or the reason why it is not.

        `was_rows` says that its messages may once have been stored as the rows of a day.
        """
        user, id_ = self.key_of(conversation, owner)
        messages = _named(conversation.messages, lambda number, message: f"m{number}")
        conversation = replace(
            conversation, id=id_, user=user, messages=self.exclusions.kept(messages)
        )
        if reason := self._refusal(conversation, self._window):
            return reason
        screen = self._screen_as_rows_too if was_rows else self.screen
        return screen(mask_conversation(conversation, self.settings.mask)) or "erased"

    def without_excluded(self, piece: Piece) -> Piece:
        """The same piece. A row that is left out stays as a blank, since others may reply to it."""
        exclusions = self.exclusions
        if piece.kind != "row":
            piece.request, piece.reply = (
                exclusions.kept(piece.request),
                exclusions.kept(piece.reply),
            )
        elif LEFT_OUT not in (said := piece.reply[0]).metadata and exclusions.excludes(
            replace(said, metadata=piece.metadata | said.metadata) if piece.metadata else said
        ):
            piece.reply, piece.metadata = [blank("excluded")], {}
        return piece

    def mask_calls(self, pieces: Sequence[Piece]) -> None:
        """Before they are stitched, so that a history matches its stored, masked copy."""
        groups = defaultdict(list)
        for piece in pieces:
            if piece.request:
                groups[piece.user or piece.owner, piece.thread].append(piece)
        for calls in groups.values():
            _apply(Masks(self.settings.mask, (each.request + each.reply for each in calls)), calls)

    def admit_stitched(
        self, conversation: Conversation, pieces: Sequence[Piece], *, is_stored: bool
    ) -> Conversation | str:
        """The same for one made of pieces, which are masked and screened in place."""
        conversation = replace(conversation, messages=self.exclusions.kept(conversation.messages))
        dialogues = [conversation.messages, *(each.request + each.reply for each in pieces)]
        masks = Masks(self.settings.mask, dialogues)
        reason = self._refusal(conversation, None if is_stored else self._window)
        _apply(masks, pieces)
        if reason:
            return reason
        masked = masks.conversation(conversation)
        named = replace(masked, messages=_named(masked.messages, lambda n, m: message_id(m)))
        is_chain = pieces[0].kind == "row" and not pieces[0].thread
        screen = self._screen_as_rows_too if is_chain else self.screen
        kept = screen(named)
        # A later request can repeat a history that was erased. That part comes without times.
        is_repeated = not conversation.dialogue[0].created_at and not is_stored
        if not kept or (is_repeated and not self.screen(Conversation(kept.id, kept.user, []))):
            return "erased"
        blank_pieces(pieces, kept, screen)
        # Last, since ids and erased spans may have been made of the text with its notice.
        shown = list(map(without_notice, kept.messages))
        if all(map(operator.is_, shown, kept.messages)):
            return kept
        return self.screen(replace(kept, messages=shown)) or "erased"

    def screen(self, conversation: Conversation) -> Conversation | None:
        """What was erased under one of a person's ids is erased under all."""
        kept = self._screen(conversation)
        for old in self._other_ids(conversation.user):
            kept = kept and self._screen(replace(kept, user=old))
            kept = kept and replace(kept, user=conversation.user)
        return kept

    def is_excluded(self, conversation: Conversation) -> bool:
        ids = (conversation.user, *self._other_ids(conversation.user))
        if self._excluded_users and any(map(self._excluded_users.match, ids)):
            return True
        if not (values := self._excluded_values):
            return False
        described = (conversation.metadata, *(each.metadata for each in conversation.messages))
        return any(map(values.match, described))

    def _other_ids(self, user: str) -> list[str]:
        person = outside_projects(user, self.settings.projects)
        return [*([person] if person != user else []), *self._old_ids.get(person, ())]

    def _screen_as_rows_too(self, conversation: Conversation) -> Conversation | None:
        """What was erased while its messages were rows of their day stays erased."""
        messages = []
        for message in conversation.messages:
            at = message.created_at
            for id_ in {message.id, message_id(message)}:
                day = Conversation(day_of(at), conversation.user, [replace(message, id=id_)], at)
                if not (kept := self.screen(day)):
                    return None
                message = replace(kept.messages[0], id=message.id)
            messages.append(message)
        return self.screen(replace(conversation, messages=messages))

    def _refusal(self, conversation: Conversation, window: Window | None) -> str | None:
        if self.is_excluded(conversation):
            return "excluded"
        if not any(each.is_dialogue for each in conversation.messages):
            return "no_dialogue"
        if window and not window.holds(conversation.started_at):
            return "outside_window"
        return None if conversation.user else "no_user"


def blank_pieces(pieces: Sequence[Piece], conversation: Conversation, screen: Screen) -> None:
    """Take the spans that the conversation has lost out of its pieces too."""
    for lost in (each for each in conversation.messages if "[erased]" in each.content):
        texts = sorted({m.content for each in pieces for m in (*each.request, *each.reply)})
        probe = screen(replace(conversation, messages=[replace(lost, content=t) for t in texts]))
        blanked = {
            a: b.content for a, b in zip(texts, probe.messages if probe else (), strict=False)
        }
        for messages in (side for each in pieces for side in (each.request, each.reply)):
            for number, old in enumerate(messages):
                if (text := blanked.get(old.content, old.content)) != old.content:
                    # It keeps the id that its old text gave it, which the tombstone knows.
                    messages[number] = replace(old, id=old.id or message_id(old), content=text)


def id_of_conversation(conversation: Conversation) -> str:
    return conversation.id or _id_from_content(conversation)


def id_of_call(call: Piece) -> str:
    """For a call that has none. A stored hash must not let anybody guess a secret."""
    said = call.request + call.reply
    if call.thread:
        texts = [outline(each) for each in said[-2:]]
        return short_hash(call.thread, in_utc(call.at), call.ordinal, len(said), texts)
    return _id_from_content(Conversation("", "", said, call.at))


def _apply(masks: Masks, pieces: Sequence[Piece]) -> None:
    for piece in pieces:
        piece.request, piece.reply = masks.messages(piece.request), masks.messages(piece.reply)
        piece.metadata, piece.outcome = masks.value(piece.metadata), masks.value(piece.outcome)
        piece.feedback = masks.value(piece.feedback)


def _id_from_content(conversation: Conversation) -> str:
    masked = mask_conversation(conversation, MaskSettings())
    said = [(m.role, m.content, m.tool_calls) for m in masked.messages]
    metadata = sorted(masked.metadata.items())
    return f"c{short_hash(in_utc(masked.started_at), said, masked.outcome, metadata)}"


def _named(messages: list[Message], name: Callable[[int, Message], str]) -> list[Message]:
    """The messages with ids that differ. Of those that share a given id, dialogue keeps it."""
    given = {each.id for each in messages}
    if len(given) == len(messages) and "" not in given:
        return messages
    keepers: dict[str, int] = {}
    for number, message in enumerate(messages):
        kept = keepers.setdefault(message.id, number) if message.id else number
        if kept != number and message.is_dialogue and not messages[kept].is_dialogue:
            keepers[message.id] = number
    named, uses = [], Counter[str]()
    for number, m in enumerate(messages):
        id_ = base = m.id or name(number + 1, m)
        while id_ in given and keepers.get(id_) != number:
            uses[base] += 1
            id_ = f"{base}-{uses[base] + 1}"
        given.add(id_)
        named.append(
            Message(
                id_,
                m.role,
                m.content,
                m.name,
                m.created_at,
                m.tool_calls,
                m.tool_call_id,
                m.metadata,
            )
        )
    return named
