"""Numbers that name a thing and count nothing: phone numbers, versions, orders, rooms."""

import re

from voicemill.text.addresses import STREET
from voicemill.text.measures import UNIT
from voicemill.text.number_words import cardinal, digits, in_pairs, pair
from voicemill.text.rules import Match, Rule, follows, precedes

_ALONE = r"(?<![\w$£€.,/+-])"
_END = r"(?![\w%]|[.,-][0-9])"
_IS = r"(?: (?:number|is|was))*:? ?#?(?:[0-9]{3,}(?: or|,)? )*"
_SECRETS = rf"(?i:\b(?:\w*code|pin|otp|cvv|zip|extension|end(?:s|ing)(?: in| with)?|digits(?: are)?)){_IS}"
_RECORDS = (
    r"(?i:\b(?:order|ticket|case|invoice|account|reference|ref|confirmation|tracking|booking|reservation|id"
    rf"|policy|serial|claim|card|sku|call|dial|text|phone|fax|box)){_IS}"
)
_PLACES = (
    r"(?i:\b(?:room|suite|apartment|unit|flight|gate|route|highway|bus|train|port|colon|http|boeing|form"
    rf"|(?:error|status)(?: code)?|rtx|gtx|iso|rfc)){_IS}(?:[A-Z]{{2}} )?"
)
_VERSIONED = (
    r"\b(?:[Vv]ersions?|[Rr]elease|[Ss]ection|[Cc]hapter|Python|Ubuntu|i(?:Pad)?OS|macOS|Android|Java|Node|Go"
    r"|Ruby|Rust|PHP|Minecraft)(?: [0-9.]+,?(?: or| and| to)?)* "
)


def _groups(written: str) -> str:
    return ", ".join(map(digits, re.findall("[0-9]+", written)))


def _phone(match: Match) -> str:
    plus = "plus " if match[0].startswith("+") else ""
    return plus + re.sub(r"^(one, )?eight zero zero(?=,|$)", r"\1eight hundred", _groups(match[0]))


def _local_phone(match: Match) -> str | None:
    is_range = int(match[1]) % 50 == 0 and int(match[2]) % 50 == 0
    return None if is_range and not follows(match, _RECORDS) else _groups(match[0])


def _version(match: Match) -> str | None:
    if match["v"]:
        prefix = "" if follows(match, r"(?i:version) ") else "version "
    elif match[0].count(".") > 1 or match[0].endswith("x") or follows(match, _VERSIONED):
        prefix = ""
    else:
        return None
    parts = match["parts"].split(".")
    said = (part if part == "x" else pair(part) if len(part) == 2 else cardinal(part) for part in parts)
    return prefix + " point ".join(said)


def _characters(match: Match) -> str:
    """A code of letters and digits, one at a time."""
    groups = (" ".join(digits(char) or char.upper() for char in group) for group in match[0].split("-"))
    return ", ".join(groups)


def _oil(match: Match) -> str:
    """A grade such as 5W-30 has no watts and no range."""
    return f"{cardinal(match[1])} W {in_pairs(match[2]) if len(match[2]) > 2 else cardinal(match[2])}"


def _mixed(match: Match) -> str | None:
    runs = re.findall("[0-9]+|[A-Za-z]+", match[0])
    numbers = [run for run in runs if run.isdigit()]
    is_amounts = re.fullmatch(r"[0-9]+(?:x[0-9]+)+[a-z]*|(?:[0-9]+(?:[dhms]|ft|in|lb|oz|min))+", match[0])
    return _characters(match) if len(runs) > 3 and len(numbers) > 1 and not is_amounts else None


def _after_letters(match: Match) -> str | None:
    if follows(match, r"[0-9]x|\b(?:FY|USD|EUR|GBP)") or (match[0][0] == "-" and follows(match, "[a-z]")):
        return None
    if re.fullmatch("20[0-3][0-9]", match[1]):  # a year
        return None
    is_model = re.fullmatch(".000", match[1]) or (len(match[1]) == 3 and follows(match, r"\b[A-Z]"))
    return in_pairs(match[1]) if is_model else _groups(match[1])


def _by_context(match: Match) -> str | None:
    number = match[0]
    if precedes(
        match, rf" (?:{UNIT}|sq|cu|(?:second|minute|hour|day|year|mile|meter|dollar)s)\b(?!\.? [A-Z])"
    ):
        return None
    is_address = precedes(match, rf"[A-D]? (?:[A-Z0-9]\w* ){{0,3}}{STREET}\b")
    is_status = precedes(match, r" (?:error|status|Not Found|Forbidden|Unauthorized|OK)\b")
    if follows(match, _PLACES) or is_status or (is_address and not follows(match, r"(?i:\b(?:in|since)) ")):
        return in_pairs(number) if len(number) < 5 else digits(number)
    is_year = re.fullmatch("(?:19|20)[0-9]{2}", number) and not follows(match, r"(?i:code|pin|card|zip).*")
    is_count = precedes(match, r" (?!is\b|was\b|has\b|as\b|ships|arrives|needs|includes|contains)[a-z]+s\b")
    if follows(match, _SECRETS) and not is_year:
        return digits(number)
    if (follows(match, _RECORDS) or follows(match, "#")) and not is_count:
        return digits(number) if len(number) > 3 or follows(match, f"(?i:call|dial|text){_IS}") else None
    is_long = len(number) > 6 and not number.endswith("000") and not is_count
    return digits(number) if is_long or (number == "911" and not is_count) else None


RULES: list[Rule] = [
    (
        rf"{_ALONE}(?:[0-9]{{1,3}}\.){{3}}[0-9]{{1,3}}(?!\.?[0-9])",
        lambda m: " dot ".join(map(digits, m[0].split("."))),
    ),
    (rf"{_ALONE}\+[0-9]{{1,3}}(?:[ .-]?(?:\([0-9]{{1,4}}\)|[0-9])){{7,13}}(?![0-9])", _phone),
    (rf"{_ALONE}(?:1[ .-]?)?(?:\([0-9]{{3}}\)[ -]?|[0-9]{{3}}[ .-])[0-9]{{3}}[ .-][0-9]{{4}}{_END}", _phone),
    (rf"{_ALONE}1-8[0-9]{{2}}(?=-[A-Z0-9]{{0,3}}-?[A-Z])", _phone),
    (
        rf"{_ALONE}(?:\(?0[0-9]{{1,4}}\)?(?: [0-9]{{3,6}}){{1,3}}|[0-9]{{4}}(?: [0-9]{{4}}){{3}}){_END}",
        _phone,
    ),
    (rf"{_ALONE}(?=[0-9-]{{8}})[0-9]+(?:-[0-9]+){{2,}}{_END}", _phone),
    (rf"{_ALONE}([0-9]{{3}})-([0-9]{{4}}){_END}", _local_phone),
    (r"(?<![\w.])([0-9]?[05])W-?(8|12|16|[2-9]0|1[14]0)\b(?!\.[0-9]| (?:W|watts?)\b)", _oil),
    (r"(?<![\w.$£€])(?P<v>v(?=[0-9]))?(?P<parts>[0-9]+(?:\.(?:[0-9]+|x\b))*)", _version),
    (
        r"\b(40[13]|457)(?:\(([kb])\)|([kK])(?! [a-z]+s\b))",
        lambda m: f"{in_pairs(m[1])} {(m[2] or m[3]).upper()}",
    ),
    (r"(?<!\w)#(?=[0-9]*[A-Fa-f])(?=[A-Fa-f]*[0-9])[0-9A-Fa-f]{6}\b", lambda m: f"hash{_characters(m)[1:]}"),
    (
        r"(?<!\w)#(?=[A-Z]*-?[0-9])",
        lambda match: "" if follows(match, r"(?i:number):? (?:is )?") else "number #",
    ),
    (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", _characters),
    (r"\b(?=[A-Za-z]*[0-9])[A-Za-z0-9]{5,}\b", _mixed),
    (r"(?<=[A-Za-z])-?([0-9]{3,}(?:-[0-9]+)*)(?![0-9%]|[.,][0-9])", _after_letters),
    (r"\b(?:360|480|720|1080|1440|2160)(?=p\b)", lambda match: in_pairs(match[0])),
    (rf"{_ALONE}[0-9]{{3,}}(?:{_END}|(?=[A-D] ))", _by_context),
    (r"(?<=number )#", ""),
]
