from distill.conversation import Conversation, Message
from distill.steps.personal.reading import MAX_JOB_CHARACTERS, WINDOW_CHARACTERS, reading_jobs

SENTENCES = [f"Line {n} of the minutes records one more remark." for n in range(900)]


def turns_of(role):
    messages = [Message("m1", "user", "Here it is."), Message("m2", role, " ".join(SENTENCES))]
    jobs = reading_jobs(Conversation("c", "ana", messages))
    assert all(sum(len(t.text) for t in job.turns) <= MAX_JOB_CHARACTERS for job in jobs)
    return [turn.text for job in jobs for turn in job.turns if turn.number == 2]


def test_a_long_message_is_read_whole_and_once_in_windows():
    windows = turns_of("user")
    assert " ".join(windows) == " ".join(SENTENCES)
    assert all(len(each) <= WINDOW_CHARACTERS and each.endswith(".") for each in windows)


def test_a_long_tool_result_keeps_its_two_ends():
    [text] = turns_of("tool")
    assert text.startswith(SENTENCES[0]) and text.endswith(SENTENCES[-1])
