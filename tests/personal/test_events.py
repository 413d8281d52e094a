"""Events, and the risks that reflection finds around them."""

from tests.personal.support import Known, talk

FLIGHT = talk(
    "2025-03-01",
    "Book me a flight to Osaka on 3 October.",
    "Your Heron Air flight to Osaka leaves 3 October and returns 12 October, reference HA4T9Z.",
)
HOTEL = talk(
    "2025-04-01",
    "I need a hotel in Osaka.",
    "Your stay at Hotel Kaede in Osaka from 4 to 12 October is confirmed, booking HK-20931.",
)
CONFERENCE = talk("2025-05-01", "I'm flying to Dublin on 9 June for a conference.")
PASSPORT = talk("2025-01-01", "My passport expires on 30 October 2025.")
FAULT = talk(
    "2025-06-02",
    "My broadband keeps dropping. I already restarted the router twice.",
    "Your fault ticket is FT-55120. An engineer will call you by Friday.",
)
CHASER = talk("2025-06-10", "Nobody called about ticket FT-55120 and the line is still dead.")


def test_a_trip_gathers_its_bookings_and_no_other_trips():
    known = Known(FLIGHT, HOTEL, CONFERENCE)
    trip = known.one("Heron Air", "Hotel Kaede", kind="event")
    assert (trip.data["start"], trip.data["end"]) == ("2025-10-03", "2025-10-12")
    assert {known.one("HA4T9Z").id, known.one("HK-20931").id} <= set(trip.data["parts"])
    assert "Dublin" not in trip.text
    assert trip.data["open"]


def test_an_order_shows_only_its_current_version():
    known = Known(
        talk("2025-03-01", "A rug, please.", "Your order RG-4410 for the red wool rug is placed."),
        talk(
            "2025-03-04",
            "Can it be blue?",
            "Your order RG-4410 is now changed to the blue wool rug. Your delivery is on 2 April.",
        ),
    )
    order = known.one("RG-4410", kind="event")
    assert "blue" in order.text
    assert "red wool" not in order.text


def test_a_support_problem_keeps_attempts_promises_and_contacts():
    problem = Known(FAULT, CHASER).one("FT-55120", kind="event").data
    assert (problem["open"], problem["contacts"]) == (True, 2)
    assert any("restarted the router" in each for each in problem["tried"])
    assert [each["by"] for each in problem["promised"]] == ["2025-06-06"]


def test_a_problem_closes_when_it_is_fixed():
    fixed = talk("2025-06-20", "The broadband problem is fixed now, close ticket FT-55120.")
    assert not Known(FAULT, CHASER, fixed).one("FT-55120", kind="event").data["open"]


def test_a_passport_that_expires_just_after_a_trip_is_a_risk():
    known = Known(PASSPORT, FLIGHT, HOTEL)
    risk = known.one("passport", "18 days after", "Osaka", kind="insight")
    assert known.one("passport").id in risk.data["premises"]
    assert len({source.conversation_id for source in risk.sources}) == 2


def test_a_renewed_passport_is_no_risk():
    renewed = talk("2025-07-01", "My new passport expires on 1 July 2035.")
    assert Known(PASSPORT, FLIGHT, renewed).find(kind="insight") == []


def test_a_day_out_needs_no_passport():
    outing = talk("2025-08-01", "Book me the train to York on 9 August.")
    assert Known(PASSPORT, outing).find(kind="insight") == []


def test_an_appointment_during_a_trip_is_a_clash():
    dentist = talk("2025-08-01", "My dentist appointment is on 7 October.")
    assert Known(FLIGHT, dentist).one("clash", "dentist", "Osaka", kind="insight")
