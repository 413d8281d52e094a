"""What makes the profile, what fades from it, and what expires."""

import pytest

from tests.personal.scripted import claim, known, taste, told

WALNUTS = claim("The user is allergic to walnuts.", "health.allergy", "walnuts")
RED_EYES = taste("The user never wants a red-eye flight.", "red-eye", "dislike", lasting=True)
OLD = told(
    "2015-01-01",
    WALNUTS,
    RED_EYES,
    claim("The user is called Ada Quill.", "identity.name", "Ada Quill"),
    claim("The user's bike lock is in the blue shed.", "belongings.item", lasting=True),
    taste("The user loves jigsaw puzzles.", "jigsaw puzzles"),
    taste("The user dislikes olives.", "olives", "dislike"),
    claim("The user went kayaking on Lake Bled.", "life.experience"),
)
RECENT = told("2021-01-01", taste("The user loves Baltic folk music.", "Baltic folk music"))
PASTIMES = "chess pottery surfing opera sushi tennis poetry camping salsa origami cricket anime"


def profile(found, flag="resident"):
    return sorted(each.text for each in found.memories if each.data.get(flag))


def monthly(*claims):
    return [told(f"2025-{n:02}-01", each) for n, each in enumerate(claims, 1)]


def test_tastes_fade_but_allergies_orders_the_name_and_what_was_to_be_remembered_do_not():
    found = known(OLD, RECENT)
    lines = " ".join(profile(found))
    assert all(word in lines for word in ("walnuts", "red-eye", "Quill", "blue shed", "Baltic"))
    assert "jigsaw" not in lines and "olives" not in lines
    assert profile(found, "boundary") == [WALNUTS.text, RED_EYES.text]


def test_ages_are_counted_from_the_latest_message_and_not_the_clock():
    liking = known(OLD).one("jigsaw", kind="preference")
    assert (liking.data["age_days"], liking.data["resident"]) == (0, True)


def test_trivia_expires_only_by_a_setting():
    assert known(OLD, RECENT).mentions("kayaking")
    found = known(OLD, RECENT, expire_trivia_days=365)
    assert not found.mentions("kayaking") and found.mentions("walnuts")
    assert found.results["cards"].dropped["trivia_expired"] == 1


def test_the_profile_is_a_dozen_lines_in_all_and_only_boundaries_exceed_it():
    likes = told("2015-02-01", *(taste(f"The user loves {n}.", n) for n in PASTIMES.split()))
    job = told("2015-01-02", claim("The user is a vet.", "work.job", "vet"))
    lines = profile(known(OLD, job, likes))
    assert len(lines) == 12 and {WALNUTS.text, "The user is a vet."} < set(lines)
    assert profile(known(OLD, max_resident=1)) == [WALNUTS.text, RED_EYES.text]


def test_each_speaker_has_a_profile():
    ana = [taste(f"Ana loves {each}.", each) for each in PASTIMES.split()[:4]]
    scenes = (
        told("2025-01-01", taste("Bo loves trains.", "trains"), name="Bo"),
        told("2025-02-01", *ana, name="Ana"),
    )
    lines = profile(known(*scenes, max_resident=2))
    assert [each.split()[0] for each in lines] == ["Ana", "Ana", "Bo"]


def test_a_doubtful_claim_enters_once_another_conversation_repeats_it():
    vet = claim("The user is a vet.", "work.job", "vet", sure=False)
    assert profile(known(*monthly(vet))) == []
    assert profile(known(*monthly(vet, vet))) == [vet.text]


@pytest.mark.parametrize(
    "said",
    [
        claim("The user's printer keeps jamming.", "support.problem", "jamming", lasting=True),
        claim("The user has a nasty cold.", "health.condition", "cold"),
        claim("The user feels a bit down today.", "health.condition", "down"),
        taste("The user is annoyed that the printer keeps jamming.", "jamming", "dislike"),
        claim("The user used to live in Cork.", "home.residence", "Cork", change="past"),
        claim("The user's boss lives in Bath.", "home.residence", "Bath", relationship="boss"),
    ],
    ids=lambda each: each.value,
)
def test_what_passes_or_is_about_another_stays_out_however_often_it_is_said(said):
    asthma = claim("The user has epilepsy.", "health.condition", "epilepsy")
    found = known(*monthly(said, said, said, asthma))
    assert profile(found) == [asthma.text] and found.mentions(said.value)


def test_the_assistants_statements_stay_out():
    found = known(told("2025-01-01", WALNUTS, role="assistant"))
    assert found.one("walnuts") and profile(found) == profile(found, "boundary") == []


def test_having_no_allergy_is_no_boundary():
    denial = claim("The user is not allergic to penicillin.", "health.allergy", "penicillin")
    assert profile(known(*monthly(denial)), "boundary") == []


def test_a_diet_in_many_wordings_takes_one_place():
    said = monthly(
        claim("The user is vegetarian.", "health.diet", "vegetarian"),
        taste("The user doesn't eat meat.", "meat", "dislike"),
        claim("The user is a veggie, so no meat.", "health.diet", "veggie"),
        claim("The user follows a vegetarian diet.", "health.diet", "vegetarian diet"),
        claim("The user is gluten-free.", "health.diet", "gluten-free"),
        taste("The user dislikes mushrooms.", "mushrooms", "dislike"),
    )
    lines = profile(known(*said))
    assert len(lines) == 3
    assert all(word in " ".join(lines) for word in ("vegetarian", "gluten", "mushrooms"))


def test_paraphrases_share_a_place_but_two_allergies_never_do():
    said = monthly(
        taste("The user loves jazz.", "jazz"),
        taste("The user is a big fan of jazz music.", "jazz music"),
        claim("The user is allergic to peanuts.", "health.allergy", "peanuts"),
        claim("The user has a peanut allergy.", "health.allergy", "peanut"),
        taste("The user never wants peanuts.", "peanuts", "dislike", lasting=True),
        claim("The user is allergic to tree nuts.", "health.allergy", "tree nuts"),
    )
    found = known(*said)
    assert len(profile(found)) == 3
    assert profile(found, "boundary") == [
        "The user has a peanut allergy.",
        "The user is allergic to tree nuts.",
    ]


def test_what_the_reader_left_out_is_counted():
    found = known(told("2025-01-01", WALNUTS, left_out={"doubtful": 2}))
    assert found.results["cards"].dropped == {"doubtful": 2}


def test_a_complaint_that_is_repeated_on_other_days_is_one_card():
    jam = claim("The user's printer jams and must be fixed today.", "support.problem")
    assert len(known(*monthly(jam, jam, jam)).one("printer").sources) == 3
