"""The abbreviations in street addresses."""

from voicemill.text.rules import Match, Rule, any_of, follows, precedes, table
from voicemill.text.stops import full_stop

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
_UNSURE_STATES = "OK OR IN ME HI OH ID MD MS PA LA AR CT SD VA DE"


def _street(match: Match) -> str | None:
    if not follows(match, r"(?:\b[A-Z][a-z]+|[0-9](?:st|nd|rd|th)) "):
        return None
    # "Visit St. Louis" has a saint, and "12 Elm St. Denver" a street.
    is_title = match[1] in ("St", "Dr") and precedes(match, " [A-Z]") and not full_stop(match)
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


RULES: list[Rule] = [
    (rf"(?<=[0-9] )({any_of(_COMPASS)})\.?(?= (?:\w+ ){{1,3}}{STREET}\b)", lambda match: _COMPASS[match[1]]),
    (rf"\b({STREET})\.? ([NS][EW])\b", lambda match: f"{match[1]} {_COMPASS[match[2]]}"),
    (rf"\b({any_of(_STREETS)})\b\.?", _street),
    (r"(?<=[a-z], )([A-Z]{2})\b(?:,? (?P<zip>[0-9]{5}(?:-[0-9]{4})?)\b)?", _state),
]
