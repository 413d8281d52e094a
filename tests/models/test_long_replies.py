"""An assistant's long advice is encoded by its opening, and all of it can still be found."""

from distill.analysts.jobs.summarise import Line, SummariseConversation
from distill.analysts.local.analyst import answer_locally
from distill.snapshot.layout import as_said, encodable
from distill.steps.sensitivity import with_tiers_by_meaning
from tests.serve.library import publish, talk

STEPS = " ".join(f"Step {n} is to sand plank {n} until the wood feels smooth." for n in range(60))
ADVICE = f"Here is how to restore a deck. {STEPS} Finish with two coats of tung oil."


def test_its_pieces_share_one_vector_and_are_found_by_their_own_words(tmp_path):
    _, *pieces = passages = talk("ana", "c", "2025-02-03", "My deck is grey.", ADVICE)
    [opening] = {encodable(each) for each in pieces}
    assert len(pieces) > 3 and opening.startswith("assistant: Here is how to restore a deck.")
    assert len(opening) < len(pieces[0].text) / 2 and "tung oil" in as_said(pieces[-1])
    snapshot = publish(tmp_path, passages)
    [hit] = snapshot.search("Which oil did you recommend?", "ana", ["passage"], k=1)
    assert "tung oil" in hit.text


def test_a_users_long_message_and_a_report_of_work_done_are_encoded_whole():
    pieces = talk("ana", "c", None, ADVICE, f"I have booked the fitter. {STEPS}")
    assert len(pieces) > 6 and all(encodable(each) == as_said(each) for each in pieces)


def test_its_pieces_take_the_tiers_of_the_message_that_they_answer_and_of_no_other():
    passages = talk("ana", "c", None, "I feel faint.", ADVICE, "And the fence?", ADVICE)

    def classify(texts, user):
        return [{"health": float("faint" in text)} for text in texts]

    marked = with_tiers_by_meaning(passages, "ana", classify)
    later = [each for each in marked if "opening" in each.data]
    tiers = {(each.sources[0].message_id, *each.data.get("sensitivity", ())) for each in later}
    assert tiers == {("m1", "health"), ("m3",)}


def test_a_summary_quotes_a_long_reply_from_its_opening_alone():
    ending = "Your order 48213 was confirmed in Leeds on 3 May."
    lines = Line(1, "My deck is grey.", "user"), Line(2, f"{ADVICE} {ending}", "assistant")
    body = answer_locally(SummariseConversation("ana", lines, 120)).body
    assert "restore a deck" in body and "48213" not in body
