"""SWE-agent's trajectories. That a patch was submitted does not say that the task was solved."""

from distill.conversation import Conversation
from distill.ingest.formats.context import Context
from distill.records.fields import Record, as_list, as_object, as_word, objects


def recognise(record: Record) -> bool:
    return "trajectory" in record and "history" in record


def read(record: Record, context: Context) -> Conversation:
    turns: list[Record] = []
    call_id = None
    for number, raw in enumerate(objects(record["history"])):
        role = raw.get("role")
        if raw.get("is_demo"):
            continue
        turn = {"role": role, "content": raw.get("content"), "tool_calls": raw.get("tool_calls")}
        if role == "assistant":
            call_id = f"step-{number}"
            if not turn["tool_calls"] and (action := as_word(raw.get("action")).strip()):
                call = {"id": call_id, "name": "bash", "arguments": {"command": action}}
                turn |= {"content": raw.get("thought"), "tool_calls": [call]}
        elif role != "system" and call_id:  # after the task, nobody speaks but the environment
            answered = next(iter(as_list(raw.get("tool_call_ids"))), call_id)
            turn |= {"role": "tool", "tool_call_id": answered}
        turns.append(turn)
    messages = context.turns(turns)
    named = {
        "instance_id": context.path.stem if context.path.suffix == ".traj" else "",
        "exit_status": as_word(as_object(record.get("info")).get("exit_status")),
    }
    metadata = {name: value for name, value in named.items() if value}
    return Conversation(context.id_of_growing(messages), "", messages, None, metadata)
