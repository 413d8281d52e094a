from distill.conversation import Conversation, Message
from distill.text.names import find_names, personal_names


def test_a_name_has_its_span():
    text = "Call Dr. Okafor. We met at the Bank of Ireland on Monday."
    assert [(name.text, text[slice(*name.span)]) for name in find_names(text)] == [
        ("Dr. Okafor", "Dr. Okafor"),
        ("Bank of Ireland", "Bank of Ireland"),
    ]


def test_markup_and_notes_hide_no_persons_name():
    said = "My name is **Ilka Brandt**.\n<user_info>Name: Tomasz</user_info>"
    talk = Conversation("c", "u", [Message("m", "user", said)])
    assert personal_names(talk) == {"Ilka", "Brandt", "Tomasz"}
