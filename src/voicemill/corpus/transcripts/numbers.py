"""Whether two runs of words are readings of the same digits."""

from voicemill.text.number_words import cardinal, ordinal
from voicemill.text.repeats import plain_words

# Readings differ in how they say zeros and places, and agree in the other digits.
_DIGITS = {
    say(str(number)): str(number).rstrip("0")
    for number in (*range(1, 20), *range(20, 100, 10))
    for say in (cardinal, ordinal)
} | dict.fromkeys(
    plain_words(
        "zero oh o nought hundred thousand million billion point and a the of "
        "dollar dollars cent cents pound pounds pence euro euros"
    ),
    "",
)


def same_number(heard: str, written: str) -> bool:
    said, spelled = plain_words(heard), plain_words(written)
    if not all(word in _DIGITS for word in said + spelled):
        return False
    digits = "".join(_DIGITS[word] for word in spelled)
    return any(digits == "".join(one if word == "a" else _DIGITS[word] for word in said) for one in ("", "1"))
