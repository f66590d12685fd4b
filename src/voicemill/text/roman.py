"""Roman numerals, where the word before them shows that they are none of the words I, IV or XL."""

from voicemill.text.rules import Match, Rule, follows, precedes

_NUMBERED = (
    r"(?i:war|chapter|part|act|scene|volume|book|section|article|title|phase|stage|type|class|level|grade|tier"
    r"|episode|bowl|appendix|mark) "
)
_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd"}
_RULERS = (
    r"(?:(?:King|Queen|Pope|Emperor) \w+|Henry|Edward|George|Charles|Louis|Elizabeth|Richard|William|James"
    r"|Philip|Paul|Napoleon|Alexander|Nicholas|Peter|Frederick|Wilhelm|Benedict|Leo|Pius|Ramses|Catherine"
    r"|Mary|Francis|Constantine|Darius|Ferdinand|Isabella) "
)
# A name that opens a clause is not the one who is told or asked, as it is in "Tell Mary I was late".
_CLAUSE = r"(?:^|[,;:.(\"—] ?|\b(?i:when|while|that|because|although|but|under|think|reign of|[0-9]{4}) )"
_OF_RULERS = (
    r"'s\b| \(| and [A-Z]| (?:reigned|ruled(?! out)|died|abdicated|was (?:crowned|born|king|queen))\b"
)
_PAST = (
    r" (?:was|had|became|came|took|made|built|led|won|lost|succeeded|married|founded|inherited|defeated)\b"
)


def _is_first(match: Match) -> bool:
    """Whether an I is the numeral. The pronoun has a verb after it."""
    if follows(match, r"World War |\w (?:Part|Phase|Type|Chapter|Act) |\b(?:King|Queen|Pope|Emperor) \w+ "):
        return True
    if not follows(match, rf"(?=[A-Z])(?:{_NUMBERED}|{_RULERS})"):
        return False
    if precedes(match, rf"[.,:;)]|$| (?:of|is|has)\b|{_OF_RULERS}"):
        return True
    is_subject = precedes(match, _PAST) and follows(
        match, rf"{_CLAUSE}(?:{_RULERS}|(?:Part|Phase|Chapter|Act) )"
    )
    return is_subject or (follows(match, "(?:Phase|Type) ") and precedes(match, " (?:trial|diabetes|error)"))


def _roman(match: Match) -> str | None:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in match[0]]
    number = sum(-own if own < later else own for own, later in zip(values, [*values[1:], 0], strict=True))
    if match[0] == "I" and not _is_first(match):
        return None
    if match[0] == "X" and follows(match, r"(?i:type|mark|class|level|book) "):
        return None
    if follows(match, rf"\b{_NUMBERED}"):
        return str(number) if match[0] not in ("L", "XL") or follows(match, "Bowl ") else None
    if follows(match, rf"\b{_RULERS}") and (len(match[0]) > 1 or not precedes(match, r"\. [A-Z]")):
        return f"the {number}{_ENDINGS.get(number, 'th')}"
    is_sequel = follows(match, r"\b[A-Z][a-z]+ ") and len(match[0]) > 1 and "I" in match[0] and number < 20
    return str(number) if is_sequel and not follows(match, r"^\w+ (?=IV)") else None


RULES: list[Rule] = [
    (r"(?<=\w )(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<! )(?![\w&/-]|'[a-rt-z]|\.\w)", _roman),
]
