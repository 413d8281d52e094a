"""Whether a text is in one of the languages that the local reader of cards has learned."""

from distill.text.english.lexicon import is_ordinary, plain, word_set
from distill.text.english.words import words

MIN_WORDS = 8
MIN_SHARE = 0.2

_COMMONEST = word_set("""
    el la los las de del que y en un una es soy estoy mi mis me para por con tengo se lo muy al
    der die das und ich ist nicht ein eine einen mein meine bin habe mit zu für auf mir mich wir
    le les des du et je j est pas une mon ma mes suis ai pour dans avec vous nous à ne au ce
    il di che e non sono ho mio mia per è gli della o os eu não um uma meu minha com em do da
    het een ik niet mijn van heb ben voor op met dat
""")


def is_read(text: str) -> bool:
    """One that is too short to tell counts as read."""
    said = [word.lower().partition("'")[0] for word in words(text[:4000]) if not word.istitle()]
    known = sum(
        word in _COMMONEST
        or "\u3040" <= word[0] <= "\u9fff"
        or (len(word) > 2 and is_ordinary(word))
        for word in said
    )
    return len(said) < MIN_WORDS or known >= MIN_SHARE * len(said)


def is_english(text: str, default: bool) -> bool:
    """`default` is for a text that is too short to tell."""
    said = [plain(word).partition("'")[0] for word in words(text[:4000]) if not word.istitle()]
    if len(said) < MIN_WORDS // 2:
        return default
    english = sum(is_ordinary(word) and word not in _COMMONEST for word in said)
    foreign = sum(word in _COMMONEST or not word.isascii() for word in said)
    return (
        english >= MIN_SHARE * len(said) and english >= foreign if english or foreign else default
    )
