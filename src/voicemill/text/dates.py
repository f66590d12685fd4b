"""Dates."""

from voicemill.text.abbreviations import MONTHS
from voicemill.text.number_words import ordinal, year
from voicemill.text.rules import Match, Rule, any_of, follows, precedes

_MONTH = any_of([*MONTHS, *map(str.upper, MONTHS), *(name.lower() for name in MONTHS if name[:2] != "Ma")])
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_ENDING = r"(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12][0-9]{3})(?![0-9])"
_ALONE = r"(?<![\w$£€/.:])"


def _date(month: int, day: int, written_year: str | None) -> str | None:
    if month > 12:  # so the day came first
        month, day = day, month
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    return f"{MONTHS[month - 1]} {ordinal(str(day))}" + (f", {year(written_year)}" if written_year else "")


def _in_figures(match: Match) -> str | None:
    return _date(int(match["month"]), int(match["day"]), match["year"])


def _timestamp(match: Match) -> str | None:
    date = _in_figures(match)
    if not (date and match["time"]):
        return date
    return f"{date} at {match['time']}{match['second'] or ''}{' UTC' if match['utc'] else ''}"


def _without_year(match: Match) -> str | None:
    cue = r"(?i:\b(?:on|due|until|till|since|before|after|dated?|starting|through|by|\w+day),?:?) "
    is_fraction = int(match["month"]) < int(match["day"]) <= 4 or precedes(match, r" (?:of|inch|cup)")
    return (
        _date(int(match["month"]), int(match["day"]), None)
        if follows(match, cue) and not is_fraction
        else None
    )


def _month_first(match: Match) -> str:
    days = ordinal(match["day"])
    if match["last"]:
        days += f" {match['link'].strip().replace('-', 'to')} {ordinal(match['last'])}"
    return f"{match['month']} {days}" + (f", {year(match['year'])}" if match["year"] else "")


def _day_first(match: Match) -> str:
    days = " to the ".join(ordinal(day) for day in (match["day"], match["last"]) if day)
    article = "" if follows(match, r"(?i:\bthe) ") else "the "
    return f"{article}{days} of {match['month']}" + (f", {year(match['year'])}" if match["year"] else "")


RULES: list[Rule] = [
    (
        rf"{_ALONE}{_YEAR}([-/])(?P<month>[01]?[0-9])\2(?P<day>{_DAY})(?![0-9]|-[0-9]{{1,3}}\b)"
        r"(?:[T ](?P<time>[0-9]{2}:[0-9]{2})(?P<second>:[0-9]{2})?(?:\.[0-9]+)?(?P<utc>Z)?)?",
        _timestamp,
    ),
    (rf"{_ALONE}(?P<month>{_DAY})([-/.])(?P<day>{_DAY})\2{_YEAR}", _in_figures),
    (rf"{_ALONE}(?P<month>{_DAY})/(?P<day>{_DAY})/(?P<year>[0-9]{{2}})(?![\w/])", _in_figures),
    (rf"{_ALONE}(?P<month>{_DAY})/(?P<day>{_DAY})(?![\w/])", _without_year),
    (
        rf"{_ALONE}(0[1-9]|1[0-2])/(?P<year>(?:19|20)[0-9]{{2}})\b",
        lambda m: f"{MONTHS[int(m[1]) - 1]} {year(m[2])}",
    ),
    (
        rf"\b(?P<month>{_MONTH}) (?P<day>{_DAY}){_ENDING}"
        rf"(?:(?P<link> ?- ?| (?:to|and|or|through) )(?P<last>{_DAY}){_ENDING}(?! {_MONTH}| ?[ap]\.?m))?"
        rf"(?![\w%]|[:.,][0-9]{{2,3}}\b)(?:,? ?{_YEAR})?",
        _month_first,
    ),
    (
        rf"{_ALONE}(?P<day>{_DAY}){_ENDING}(?:(?: ?- ?| to )(?P<last>{_DAY}){_ENDING})?(?: of |[ -])"
        rf"(?P<month>{_MONTH})\b(?! \w+(?:st|nd|rd|th)\b)(?:(?:, | |-){_YEAR})?",
        _day_first,
    ),
    (
        rf"(?:(?<=[0-9a-z]) ?- ?| - )(?={_MONTH} |the \S+ of {_MONTH})",
        lambda m: " to " if follows(m, rf"{_MONTH}(?: [\w, -]+)?") else None,
    ),
]
