"""LangSmith's runs. A run's own `session_id` is its project, and no conversation."""

from typing import Any

from distill.ingest.formats.context import Context
from distill.ingest.formats.payloads import read_side, read_sides
from distill.ingest.stitching.pieces import Kind, Piece
from distill.records.fields import (
    THREAD_NAMES,
    USER_NAMES,
    Record,
    as_id,
    as_list,
    as_object,
    as_word,
    by_plain_name,
    first,
    objects,
    other_values,
)

_KINDS: dict[str, Kind] = {"llm": "generation", "tool": "tool"}
_FRAMEWORKS_OWN = ("ls_", "langgraph_", "checkpoint_", "LANGSMITH_", "LANGCHAIN_", "revision_id")


def recognise(record: Record) -> bool:
    return "runtype" in record and "inputs" in record


def read(record: Record, context: Context) -> Piece:
    given = as_object(as_object(record.get("extra")).get("metadata") or record.get("metadata"))
    named, run_type = by_plain_name(given), as_word(record["runtype"])
    id_, parent = as_id(record.get("id")), as_id(record.get("parentrunid"))
    kept = other_values(given, {*THREAD_NAMES, *USER_NAMES})
    piece = Piece(
        _KINDS.get(run_type, "trace" if run_type == "chain" and not parent else "other"),
        id=id_,
        user=as_id(first(named, *USER_NAMES) or record.get("userid")),
        thread=as_id(first(named, "threadid", *THREAD_NAMES)),
        at=context.time(record.get("starttime"), in_utc=True),
        trace=as_id(record.get("traceid")) or parent or id_,
        parent=parent,
        name=as_word(record.get("name")),
        metadata={k: v for k, v in kept.items() if not k.startswith(_FRAMEWORKS_OWN)},
    )
    inputs, outputs = as_object(record["inputs"]), as_object(record.get("outputs"))
    if piece.kind == "generation":
        read_sides(piece, _first_prompt(inputs), _first_generation(outputs), context)
    elif piece.kind == "trace":
        read_sides(piece, inputs, outputs, context)
        # A graph returns its whole state, with the turns that its input does not repeat.
        state = read_side({"messages": outputs.get("messages")}, "user", context)
        if asked := [n for n, each in enumerate(state, 1) if each.role == "user"]:
            piece.request, piece.is_new, piece.is_doubtful = state[: asked[-1]], False, False
    if record.get("error") and piece.kind in ("generation", "trace"):
        piece.reply, piece.metadata["finish_reason"] = [], "error"
    return piece


def _first_prompt(inputs: Record) -> Record:
    """LangChain's models take a batch of prompts."""
    batch = as_list(inputs.get("messages"))
    return inputs | {"messages": batch[0]} if batch and objects(batch[0]) else inputs


def _first_generation(outputs: Record) -> Any:
    if not (batch := as_list(outputs.get("generations"))):
        return outputs
    generation = next(iter(objects(batch[0]) or objects(batch)), {})
    return first(generation, "message", "text")
