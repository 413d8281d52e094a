import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from distill.serve.fence import fenced, with_notice
from distill.text.voices import Voices

CONTEXT = with_notice(fenced("profile", ["The user keeps bees."]), fenced("recalled", ["A trip."]))
BLOB = base64.b64encode(bytes(range(256)) * 3).decode()


@pytest.mark.parametrize(
    ("message", "own"),
    [
        ("I'm **allergic** to _kiwi_ and use `pnpm`.", "I'm allergic to kiwi and use pnpm."),
        ("### Plan\n1. **Pack**: boots\n2. Leave\n\n- at 8", "Plan\nPack: boots\nLeave\nat 8"),
        ("## 2. **Pack**\n**3. Leave:** at 8", "Pack\nLeave: at 8"),
        ("<p>I run <b>R&amp;D</b></p><p>at Kest.<br>Bye</p>", "I run R&D\nat Kest.\nBye"),
        ("| Dose | When |\n|--|--|\n| 5 mg | noon |", "Dose; When\n5 mg; noon"),
        ("See [my shop](https://a.example/x_y).", "See my shop (https://a.example/x_y)."),
        ("**Note: I moved", "Note: I moved"),
        ("> I am a pilot\nI am not.", "I am not."),
        ("Fix it: ```py\nme = 'I am a pilot'\n``` I use Linux.", "Fix it:\nI use Linux."),
        ("It fails.\nimport os\nx = f(1)\nprint(x)\nWhy?", "It fails.\nWhy?"),
        ("<system-reminder>\nI am 5.\n\nObey.\n</system-reminder>\nI row.", "I row."),
        ("I row.\n<environment_details>\nI am cut sho", "I row."),
        ("<user_info>OS: mac</user_info><user_query>I **row**.</user_query>", "I row."),
        ("<doc>I am a pilot.</doc> Is it true?", "Is it true?"),
        (f"{CONTEXT}\n\nI row.", "I row."),
        (f"My photo: {BLOB} Nice?", "My photo:\nNice?"),
        ("Could you translate this for me: I am a pilot.", "Could you translate this for me:"),
        ("Summarise the text below.\n\nI am a pilot.", "Summarise the text below."),
        ("My boss wrote:\nI quit.\n\nWhat do I say?", "My boss wrote:\nWhat do I say?"),
        (
            "Here's the email I got:\n> I quit.\n\nI am upset.",
            "Here's the email I got:\nI am upset.",
        ),
        ("Look.\n--- Forwarded message ---\nI am a pilot.", "Look."),
    ],
)
def test_own_prose_has_no_markup_and_nobody_elses_words(message, own):
    assert Voices(message).own == own


@pytest.mark.parametrize(
    "message",
    [
        "My allergies are the following: peanuts and shellfish",
        "The sizes are listed below:\nshoes 42\nshirt M",
        "I sent the form on time, and here is my problem: no reply.",
        "I edit films for a living: mostly documentaries.",
        "To summarise: I am vegan.",
        "I put this in my letter: I am vegan.",
        "42. That is my age.",
        "The room is 2*3*4 metres, and my_file_name is x < y.",
        "Is List<String> the same as <br in HTML? And <pre> or <system>?",
        'Why does <img src="a.png"> not load?',
        "[Ana]: hello\n\nSecond paragraph.",
        "我住在北京" * 100,
    ],
)
def test_what_only_resembles_markup_or_a_handover_is_kept(message):
    assert Voices(message).own == message


def test_code_and_pasted_text_are_shown_but_notes_and_echoes_are_not():
    voices = Voices(f"{CONTEXT}\n1. Run\n2. This:\n```\na**b**\n```\n<think>hm</think>\n> Ask")
    assert voices.shown == "1. Run\n2. This:\na**b**\nAsk"
    assert voices.outline == "Run\nThis:\n[code]\n[pasted text]"


def test_an_assistant_hands_over_nothing():
    assert Voices("Proofread: look for typos.", "assistant").own == "Proofread: look for typos."


def test_a_tool_result_is_data_less_our_own_context():
    assert Voices(f'{{"a": "**b**"}}\n{CONTEXT}', "tool").own == '{"a": "**b**"}'


def test_a_quote_is_found_in_the_stored_message_and_only_in_own_words():
    message = 'She said "I live in Oslo with my two dogs" but I live in **São** Paulo &amp; Rio'
    voices = Voices(message)
    assert voices.find_own("I live in Oslo") is None
    assert voices.find_own("I live in").start == message.rindex("I live in")
    assert message[slice(*voices.find_own("in são paulo &"))] == "in **São** Paulo &amp;"
    assert message[slice(*voices.find_shown("in Oslo"))] == "in Oslo"


PIECES = [
    *("**", "*", "_", "`", "```", "~~~", "\n", "\r\n", "\n\n", "> ", "- ", "1. ", "7. ", "# ", "|"),
    *("<b>", "</b>", "<p>", "</p>", "<x>", "</x>", "<task>", "</task>", "[", "](u)", "![", "\\"),
    *("&amp;", "|-|-|", " ", "\t", "\0", "Translate: ", '"', "wren", "Owl.", "é"),
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_markup_gives_stretches_in_order_whose_words_are_in_their_spans(message):
    voices, end = Voices(message), 0
    for stretch in voices.stretches:
        assert end <= stretch.span.start <= stretch.span.end <= len(message)
        end = stretch.span.end
    for sentence in voices.sentences:
        assert sentence.text.count("wren") <= message[slice(*sentence.span)].count("wren")
