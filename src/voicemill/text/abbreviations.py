"""Abbreviations, initials and Roman numerals."""

from voicemill.text.rules import Match, Rule, any_of, follows, precedes, table
from voicemill.text.stops import full_stop

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = table(
    "Mon = Monday; Tue Tues = Tuesday; Wed = Wednesday; Thu Thur Thurs = Thursday; Fri = Friday"
    "; Sat = Saturday; Sun = Sunday"
)
_CALENDAR = _DAYS | {month[:3]: month for month in MONTHS} | {"Sept": "September"}
_CALENDAR |= {name: name for name in _CALENDAR.values()}
_DATE_NAME = any_of(_CALENDAR)
_AND = r"(?:, |/| (?:to|through|and|or|&) )"

_TITLES = table(
    """Mr = Mister; Mrs = Missus; Ms = Miz; Mx = Mix; Dr = Doctor; Prof = Professor; St = Saint; Mt = Mount
    Ft. = Fort; Rev. = Reverend; Gen. = General; Sen. = Senator; Rep. = Representative; Gov. = Governor
    Capt = Captain; Lt = Lieutenant; Col. = Colonel; Sgt = Sergeant"""
)
_STREETS = table(
    """St = Street; Ave = Avenue; Blvd = Boulevard; Rd = Road; Dr = Drive; Ln = Lane; Ct = Court; Pl = Place
    Hwy = Highway; Pkwy = Parkway; Expy = Expressway; Sq = Square"""
)
STREET = any_of([*_STREETS, *_STREETS.values(), "Way", "Terrace", "Broadway"])
_COMPASS = table(
    "N = North; S = South; E = East; W = West; NE = Northeast; NW = Northwest; SE = Southeast; SW = Southwest"
)
_STATES = table(
    """AL = Alabama; AK = Alaska; AZ = Arizona; AR = Arkansas; CA = California; CO = Colorado
    DE = Delaware; FL = Florida; GA = Georgia; HI = Hawaii; ID = Idaho; IL = Illinois; IN = Indiana; IA = Iowa
    KS = Kansas; KY = Kentucky; LA = Louisiana; ME = Maine; MD = Maryland; MA = Massachusetts; MI = Michigan
    MN = Minnesota; MS = Mississippi; MO = Missouri; MT = Montana; NE = Nebraska; NV = Nevada; OH = Ohio
    NH = New Hampshire; NJ = New Jersey; NM = New Mexico; NY = New York; NC = North Carolina; OK = Oklahoma
    ND = North Dakota; OR = Oregon; PA = Pennsylvania; RI = Rhode Island; SC = South Carolina; TX = Texas
    SD = South Dakota; TN = Tennessee; UT = Utah; VT = Vermont; VA = Virginia; WA = Washington; WY = Wyoming
    WV = West Virginia; WI = Wisconsin; CT = Connecticut; DC = DC"""
)
# Without a ZIP code, these are more often something else.
_UNSURE_STATES = {
    "OK",
    "OR",
    "IN",
    "ME",
    "HI",
    "OH",
    "ID",
    "MD",
    "MS",
    "PA",
    "LA",
    "AR",
    "CT",
    "SD",
    "VA",
    "DE",
}
_BEFORE_NUMBER = table(
    """no. = number; nos. = numbers; fig. = figure; vol. = volume; ch. = chapter; p. = page; pp. = pages
    apt = apartment; ste = suite; rm = room; ext = extension; tel = telephone; est. = estimated; ca. = circa
    max. = maximum; min. = minimum; ver. = version"""
)
_ANYWHERE = table(
    """e.g eg. = for example; i.e ie. = that is; etc = et cetera; vs = versus; approx = approximately
    cf. = compare; dept = department; misc = miscellaneous; avg = average; incl. = including; qty = quantity
    excl. = excluding; esp. = especially; govt = government; appt = appointment; a.k.a aka = also known as
    w/ = with; w/o = without; n/a N/A = not applicable; c/o = care of; b/c = because; Jr = Junior; Sr = Senior
    Inc. = Incorporated; Ltd = Limited; Corp. = Corporation; Co. = Company; Bros = Brothers; Ph.D = PhD
    WWI = World War One; WWII = World War Two; Ctrl = Control; Cmd = Command; Esc = Escape
    YoY = year over year; IDs = I.D's"""
)
_ANYWHERE = {
    written.capitalize(): said for written, said in _ANYWHERE.items() if written.islower()
} | _ANYWHERE
# eSpeak spells most capitals that are said as letters, but takes these for words.
_SPELLED = (
    "AA|ABS|ACH|AD|ADA|AEST|APA|APR|APY|AR|ASL|AWS|CE|CLI|COO|DOB|DOI|EC|EIN|EKG|EMT|EOD|EOF|EPA|ER|ERP|ESG|ESL"
    "|ETA|ETF|ETL|EV|FAQ|HOA|IAM|IBS|ICU|IDE|IOU|IPO|IQ|IRA|ISS|IST|IUD|IVF|NGO|NYC|ORM|OTC|OTP|PO|POS|PTO|QA"
    "|ROI|SEO|SOP|SOS|TSA|UAE|UPS|URI|USPS|UTI|UX|VIP"
)

_NUMBERED = (
    r"(?i:war|chapter|part|act|scene|volume|book|section|article|title|phase|stage|type|class|level|grade|tier"
    r"|episode|bowl|appendix|mark) "
)
_ENDINGS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd"}
_RULERS = (
    r"(?:(?:King|Queen|Pope|Emperor) \w+|Henry|Edward|George|Charles|Louis|Elizabeth|Richard|William|James"
    r"|Philip|Paul|Napoleon|Alexander|Nicholas|Peter|Frederick|Wilhelm|Benedict|Leo|Pius|Ramses|Catherine) "
)


def _look_up(readings: dict[str, str], written: str) -> str:
    return readings.get(written) or readings[written.removesuffix(".")]


def _forms(readings: dict[str, str]) -> str:
    """A form with a dot in the table needs it; any other may have one."""
    return rf"(?<![\w/.']){any_of(readings)}(?:(?<![./])(?![\w/'])\.?|(?<=[./])(?![A-Za-z]))"


def _before_number(match: Match) -> str | None:
    is_other = match[0] in ("min.", "no.") and follows(match, r"(?:[0-9]|\b(?:said|say|is|or|but)) ")
    return None if is_other else _look_up(_BEFORE_NUMBER, match[0].lower())


def _street(match: Match) -> str | None:
    if not follows(match, r"(?:\b[A-Z][a-z]+|[0-9](?:st|nd|rd|th)) "):
        return None
    # "Visit St. Louis" has a saint, and "12 Elm St. Denver" a street.
    is_title = match[1] in _TITLES and precedes(match, " [A-Z][a-z]") and not full_stop(match)
    if is_title and not follows(match, r"[0-9]\w* (?:[A-Z][\w.]* )*"):
        return None
    return _STREETS[match[1]] + full_stop(match)


def _state(match: Match) -> str | None:
    if match[1] not in _STATES:
        return None
    if match["zip"]:
        return f"{_STATES[match[1]]} {' '.join(match['zip'].replace('-', ','))}".replace(" ,", ",")
    is_after_town = follows(match, r" [A-Z][a-z]+, ") and not precedes(match, r", [A-Z]{2}\b")
    return _STATES[match[1]] if is_after_town and match[1] not in _UNSURE_STATES else None


def _date_name(match: Match) -> str | None:
    """Jan, Sun and their like are also names and words, so they need a date beside them."""
    is_date = precedes(match, rf"[,:]? (?:[0-9]|{_DATE_NAME}\b)") or follows(match, r"[0-9](?:st|nd|rd|th)? ")
    is_sure = match[1] not in ("Jan", "Mar", "Jun", "Sat", "Sun", "Wed", "Mon")
    is_listed = follows(match, rf"{_DATE_NAME}\.?{_AND}") or precedes(match, rf"{_AND}{_DATE_NAME}\b")
    is_day = match[1] in _DAYS and follows(match, r"(?i:\b(?:on|open|closed|until|next|last|every)) ")
    return _CALENDAR[match[1]] + full_stop(match) if is_date or is_sure or is_listed or is_day else None


def _roman(match: Match) -> str | None:
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in match[0]]
    number = sum(-own if own < later else own for own, later in zip(values, [*values[1:], 0], strict=True))
    if match[0] == "I" and not follows(match, r"World War |\w (?:Part|Phase|Type|Chapter|Act) "):
        # The pronoun has a verb after it.
        is_numeral = precedes(match, r"[.,:;)]|$| (?:of|is|has)\b")
        if not (is_numeral and follows(match, rf"(?=[A-Z])(?:{_NUMBERED}|{_RULERS})")):
            return None
    if match[0] == "X" and follows(match, r"(?i:type|mark|class|level|book) "):
        return None
    if follows(match, rf"\b{_NUMBERED}"):
        return str(number) if match[0] not in ("L", "XL") or follows(match, "Bowl ") else None
    if follows(match, rf"\b{_RULERS}") and (len(match[0]) > 1 or not precedes(match, r"\. [A-Z]")):
        return f"the {number}{_ENDINGS.get(number, 'th')}"
    is_sequel = follows(match, r"\b[A-Z][a-z]+ ") and len(match[0]) > 1 and "I" in match[0] and number < 20
    return str(number) if is_sequel and not follows(match, r"^\w+ (?=IV)") else None


def _initials(match: Match) -> str:
    return match[0].removesuffix(".") + full_stop(match)


def _spelled(match: Match) -> str | None:
    is_shouted = match.string.isupper() and match.string.count(" ") > 1
    return None if is_shouted else ".".join(match[1]) + ("'s" if match[2] else "")


BEFORE_NUMBERS: list[Rule] = [
    (
        r"\b(?:JAN|FEB|MAR|APR|JUN|JUL|AUG|SEPT?|OCT|NOV|DEC)(?=\.? [0-9]{1,4}\b(?![.%]))",
        lambda m: m[0].title(),
    ),
    (rf"\b({_DATE_NAME})\.? ?- ?(?={_DATE_NAME}\b)", r"\1 to "),
    (rf"\b({any_of(name for name in _CALENDAR if name != _CALENDAR[name])})\b\.?", _date_name),
    (rf"(?<=[0-9] )({any_of(_COMPASS)})\.?(?= (?:\w+ ){{1,3}}{STREET}\b)", lambda match: _COMPASS[match[1]]),
    (rf"\b({STREET})\.? ([NS][EW])\b", lambda match: f"{match[1]} {_COMPASS[match[2]]}"),
    (rf"\b({any_of(_STREETS)})\b\.?", _street),
    (
        r"(?<=[a-z], )([A-Z]{2})\b(?:,? (?P<zip>[0-9]{5}(?:-[0-9]{4})?)\b)?",
        _state,
    ),
    (rf"{_forms(_TITLES)}(?= (?:[A-Z]|and\b|&))", lambda match: _look_up(_TITLES, match[0])),
    (rf"(?ai)(?<![0-9]){_forms(_BEFORE_NUMBER)}(?= ?[#$]?[0-9])", _before_number),
    (_forms(_ANYWHERE), lambda match: _look_up(_ANYWHERE, match[0]) + full_stop(match)),
    (r"(?<=\w )(?=[IVXL])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<! )(?![\w&/-]|'[a-rt-z]|\.\w)", _roman),
]

RULES: list[Rule] = [
    (r"(?<![\w.])(?:[A-Z]\.){1,5}[A-Z]\b\.?", _initials),
    (r"(?<![\w.'-])([A-Z])\.(?= [A-Z])", lambda match: match[1] + full_stop(match)),
    (r"(?<=[a-z] )v\.(?= [A-Z])", "versus"),
    (r"\bet al\.", lambda match: "and others" + full_stop(match)),
    (rf"\b({_SPELLED})(s)?\b", _spelled),
]
