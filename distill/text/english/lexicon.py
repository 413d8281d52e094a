"""What is known of English words without a model: which are ordinary, and which may be names."""

from functools import lru_cache


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set("""
    a about above across after again against ago all almost along already also although always am
    among an and another any anybody anyone anything anyway anywhere are aren't around as at away
    be because been before behind being below beside besides between both but by can can't cannot
    could couldn't did didn't do does doesn't doing don't done down during each either else enough
    even ever every everybody everyone everything few for from had hadn't has hasn't have haven't
    having he he'd he'll he's her here here's hers herself him himself his how how's however i i'd
    i'll i'm i've if in inside instead into is isn't it it'd it'll it's its itself just least less
    let let's many may maybe me might mine more most much must my myself near neither never no
    nobody none nor not nothing now of off often on once one ones only onto or other others our
    ours ourselves out over own per perhaps quite rather same several shall she she'd she'll she's
    should shouldn't since so some somebody someone something sometimes somewhere soon still such
    than that that'd that'll that's the their theirs them themselves then there there's these they
    they'd they'll they're they've this those though through thus till to too toward towards under
    unless until up upon us very via was wasn't we we'd we'll we're we've were weren't what what's
    whatever when whenever where where's whereas whether which while who who's whom whose why will
    with within without won't would wouldn't yet you you'd you'll you're you've your yours yourself
    im ive dont cant didnt doesnt isnt wont
""")
INTERJECTIONS = word_set("""
    ah aha alright aw aww btw bye cheers congrats er erm fyi gonna goodbye gotta ha haha hello hey
    hi hm hmm huh kay kinda lol mhm mm nah nope oh ok okay omg ooh oof oops ouch phew please sorry
    thank thanks thx ugh uh um umm wanna whoa woah woohoo wow ya yay yeah yep yes yo yup
""")
SMALL_TALK = word_set("""
    absolutely actually always amazing anything awesome back best better cool definitely even
    ever everything feel give glad going gonna good great happy hear hello help keep kind know last
    like little look looks love make makes many means need next nice okay people perfect photo
    please pretty really right since something sorry sounds still stuff sure take tell thank thanks
    thing things think time today totally want well work yeah
""")
"""Frequent in any conversation, whatever it is about."""
MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CALENDAR = word_set("sept tues thur thurs").union(
    *((name, name[:3]) for name in MONTHS + WEEKDAYS), (f"{name}s" for name in WEEKDAYS)
)
PEOPLES = word_set("""
    african american arab arabic argentinian asian australian austrian belgian brazilian british
    buddhist canadian catholic chilean chinese christian colombian cuban czech danish dutch
    egyptian english ethiopian european filipino finnish french german greek hindi hindu hispanic
    hungarian indian indonesian iranian irish israeli italian japanese jewish kenyan korean latina
    latino lebanese mediterranean mexican moroccan muslim nigerian norwegian pakistani peruvian
    polish portuguese romanian russian scottish sikh spanish swedish swiss thai turkish ukrainian
    vietnamese welsh
""")
"""Nationalities, languages and faiths: capitalised, and yet nobody's name."""
TITLES = word_set("dr doctor miss mr mrs ms mx prof professor")
RELATIVES = word_set("""
    aunt boyfriend brother brother-in-law child cousin dad daughter ex father father-in-law fiance
    fiancee fiancé fiancée girlfriend granddaughter grandfather grandma grandmother grandpa
    grandson husband mom mother mother-in-law mum nephew niece partner sister sister-in-law son
    spouse stepdaughter stepfather stepmother stepson uncle wife
""")
ACQUAINTANCES = word_set("""
    accountant adviser advisor assistant attorney babysitter boss buddy client coach colleague
    contractor coworker doctor flatmate friend landlady landlord lawyer manager mechanic mentor
    nanny neighbor neighbour nurse pediatrician physician roommate supervisor surgeon teacher
    tenant trainer tutor vet
""")


def plain(word: str) -> str:
    return word.casefold().replace("’", "'")


def is_small_word(word: str) -> bool:
    """Whether it says nothing of what a text is about."""
    word = plain(word)
    return word in FUNCTION_WORDS or word in INTERJECTIONS


@lru_cache(maxsize=100_000)
def word_classes(word: str) -> frozenset[str]:
    """What the dictionary has it as, in lower case: any of NOUN, VERB, AUX, ADJ and ADV."""
    from lemminflect import getAllLemmas

    return frozenset(getAllLemmas(plain(word)))


def is_ordinary(word: str) -> bool:
    """Whether it is an English word in lower case, as "bill" is and "john" is not."""
    return is_small_word(word) or bool(word_classes(word))


@lru_cache(maxsize=100_000)
def is_proper_noun(word: str) -> bool:
    """Whether the dictionary has it as a name. It knows some thousands, mostly English ones."""
    from lemminflect import getAllLemmas

    return not is_capitalised_by_rule(word) and bool(getAllLemmas(word.capitalize(), "PROPN"))


def is_capitalised_by_rule(word: str) -> bool:
    word = plain(word)
    return word in CALENDAR or word in PEOPLES
