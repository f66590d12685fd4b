"""Amounts of money."""

from voicemill.text.measures import describes, name
from voicemill.text.number_words import NUMBER, SCALE, START, cardinal
from voicemill.text.rules import Match, Rule, any_of, table

# After a comma comes the hundredth part.
_CURRENCIES = table(
    """$ = dollar, cent; US$ USD = US dollar, cent; C$ CA$ CAD = Canadian dollar, cent; € EUR = euro, cent
    A$ AU$ AUD = Australian dollar, cent; NZ$ NZD = New Zealand dollar, cent; HK$ = Hong Kong dollar, cent
    £ GBP = pound, penny/pence; ¥ JPY = yen/yen; ₹ INR = rupee; ₩ KRW = won/won; CNY = yuan/yuan; ₽ = ruble
    CHF = Swiss franc; R$ BRL = real/reais; ₱ MXN = peso; ₿ BTC = bitcoin/bitcoin; ¢ = cent"""
)
_SCALES = table("k K = thousand; m M MM mn = million; b B bn = billion; T tn = trillion")
_CURRENCY = rf"(?P<currency>{any_of(_CURRENCIES)})"
_SIZE = rf"(?P<number>{NUMBER})(?: (?P<word>(?i:{SCALE}))\b|(?P<letter>{any_of(_SCALES)}| [MB]| bn)\b)?"
_EUROPEAN = r"(?<![0-9.,])[0-9]{1,3}(?:\.[0-9]{3}){0,4},[0-9]{2}(?![0-9]|,[0-9])"


def _money(match: Match) -> str:
    main, _, small = _CURRENCIES[match.groupdict().get("code") or match["currency"]].partition(", ")
    number, is_adjective = match["number"], describes(match)
    whole, _, decimals = number.partition(".")
    if scale := match["word"] or _SCALES.get((match["letter"] or "").strip()):
        return f"{cardinal(number)} {scale.lower()} {name(main, is_adjective)}"
    if not small or len(decimals) > 2:
        parts = [(number, main)]
    else:
        cents = int(decimals.ljust(2, "0"))
        parts = [(whole or "0", main)] if whole.strip("0") or not cents else []
        parts += [(str(cents), small)] if cents else []
    return " and ".join(f"{cardinal(n)} {name(unit, is_adjective or n == '1')}" for n, unit in parts)


RULES: list[Rule] = [
    (rf"([$£€])({NUMBER}) (to|and|or) (?=\1{NUMBER} {SCALE})", r"\2 \3 "),
    (rf"(?<=€){_EUROPEAN}|{_EUROPEAN}(?= ?€)", lambda match: match[0].replace(".", "").replace(",", ".")),
    (rf"(?<![A-Z]){_CURRENCY} ?{_SIZE}(?: (?P<code>USD|CAD|AUD|NZD|MXN)\b| dollars\b)?", _money),
    (rf"{START}{_SIZE} ?{_CURRENCY}(?!\w)", _money),
]
