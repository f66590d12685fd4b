"""Dates and times of day."""

from voicemill.text.abbreviations import MONTHS
from voicemill.text.number_words import cardinal, ordinal, pair, plural, year
from voicemill.text.rules import Match, Rule, any_of, follows, precedes, table
from voicemill.text.stops import full_stop

_MONTH = any_of([*MONTHS, *map(str.upper, MONTHS), *(name.lower() for name in MONTHS if name[:2] != "Ma")])
_DAY = r"(?:3[01]|[12][0-9]|0?[1-9])"
_ENDING = r"(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>[12][0-9]{3})(?![0-9])"
_ALONE = r"(?<![\w$£€/.:])"
_HALF = r"(?P<half>[apAP])(?:[mM]\b|\.[mM]\b\.?)"
_ZONES = table("ET = Eastern Time; CT = Central Time; MT = Mountain Time; PT = Pacific Time")
_ZONE = r"(?:UTC|GMT|[ECMP][SD]?T|CES?T|BST|IST|JST|AE[SD]T)\b"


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
    if date and match["time"]:
        return f"{date} at {match['time'].removesuffix(':00') if match['second'] else match['time']}" + (
            " UTC" if match["utc"] else ""
        )
    return date


def _without_year(match: Match) -> str | None:
    cue = r"(?i:\b(?:on|due|until|till|since|before|after|dated?|starting|through|by|\w+day),?:?) "
    is_fraction = int(match["month"]) < int(match["day"]) <= 4 or precedes(match, r" (?:of|inch|cup)")
    return _date(int(match["month"]), int(match["day"]), None) if follows(match, cue) and not is_fraction else None


def _month_first(match: Match) -> str:
    days = ordinal(match["day"])
    if match["last"]:
        days += f" {match['link'].strip().replace('-', 'to')} {ordinal(match['last'])}"
    return f"{match['month']} {days}" + (f", {year(match['year'])}" if match["year"] else "")


def _day_first(match: Match) -> str:
    days = " to the ".join(ordinal(day) for day in (match["day"], match["last"]) if day)
    article = "" if follows(match, r"(?i:\bthe) ") else "the "
    return f"{article}{days} of {match['month']}" + (f", {year(match['year'])}" if match["year"] else "")


def _counted(count: str, unit: str) -> str:
    return f"{cardinal(str(int(count)))} {unit if int(count) == 1 else plural(unit)}"


def _duration(hours: str, minutes: str, seconds: str) -> str:
    counts = zip((hours, minutes, seconds), ("hour", "minute", "second"), strict=True)
    *first, last = [_counted(count, unit) for count, unit in counts if int(count)] or ["zero seconds"]
    return f"{', '.join(first)} and {last}" if first else last


def _time(match: Match) -> str | None:
    hour, minute, second = int(match["hour"]), match["minute"] or "00", match["second"] or "00"
    is_clock = match["half"] or precedes(match, f" {_ZONE}") or follows(match, r"(?i:\bat) ")
    if match["second"] and not is_clock:
        return _duration(match["hour"], minute, second)
    if hour > 24:
        return _duration("0", match["hour"], minute)
    if match["half"]:
        words = f"{cardinal(str(hour))}{'' if minute == '00' else f' {pair(minute)}'} {match['half'].upper()}M"
    elif minute != "00":
        words = f"{cardinal(str(hour))} {pair(minute)}"
    elif hour in (0, 24):
        words = "midnight"
    else:
        is_said = precedes(match, r" (?:o'clock|noon|midnight|to [0-9:]+ ?[apAP]\.?[mM]\b)")
        words = cardinal(str(hour)) + (" hundred" if hour > 12 else "" if is_said else " o'clock")
    return words + (f" and {_counted(second, 'second')}" if int(second) else "") + full_stop(match)


def _is_ratio(match: Match) -> str | None:
    is_ratio = precedes(match, r" (?:ratio|scale|aspect|odds)") or follows(match, r"(?:ratio|scale|odds)(?: of| is)? ")
    return f"{match[1]} to {match[2]}" if is_ratio or len(match[2]) != 2 or match[2] >= "60" else None


RULES: list[Rule] = [
    (
        rf"{_ALONE}{_YEAR}([-/])(?P<month>[01]?[0-9])\2(?P<day>{_DAY})(?![0-9]|-[0-9]{{1,3}}\b)"
        r"(?:[T ](?P<time>[0-9]{2}:[0-9]{2}(?P<second>:[0-9]{2})?)(?:\.[0-9]+)?(?P<utc>Z)?)?",
        _timestamp,
    ),
    (rf"{_ALONE}(?P<month>{_DAY})([-/.])(?P<day>{_DAY})\2{_YEAR}", _in_figures),
    (rf"{_ALONE}(?P<month>{_DAY})/(?P<day>{_DAY})/(?P<year>[0-9]{{2}})(?![\w/])", _in_figures),
    (rf"{_ALONE}(?P<month>{_DAY})/(?P<day>{_DAY})(?![\w/])", _without_year),
    (rf"{_ALONE}(0[1-9]|1[0-2])/(?P<year>(?:19|20)[0-9]{{2}})\b", lambda m: f"{MONTHS[int(m[1]) - 1]} {year(m[2])}"),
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
    (rf"(?:(?<=[0-9a-z]) ?- ?| - )(?={_MONTH} |the \S+ of {_MONTH})", lambda m: " to " if follows(m, rf"{_MONTH}(?: [\w, -]+)?") else None),
    # What is left of a range of times, once its dash is a word, is two times.
    (r"(?i)((?:[0-9] ?[ap]\.?m|:[0-9]{2}|noon))\.? ?- ?(?=[0-9]{1,2}(?::[0-9]{2}| ?[ap]\.?m\b)|noon|midnight)", r"\1 to "),
    (r"(?i)(?<![\w:-])([0-9]{1,2}) ?- ?(?=[0-9]{1,2}(?::[0-9]{2})? ?[ap]\.?m\b)", r"\1 to "),
    (r"(?<=[0-9mM.] )[ECMP]T\b", lambda m: _ZONES[m[0]] if follows(m, r"(?i:[0-9] ?[ap]\.?m\.?|:[0-9]{2}) ") else None),
    (r"(?<=UTC|GMT)([-+])0?([0-9]{1,2})(?::00)?", lambda m: f"{'plus' if m[1] == '+' else 'minus'} {m[2]}"),
    (r"(?<![\w:.])([0-9]+):([0-9]+)(?![\w:])", _is_ratio),
    (
        rf"(?<![0-9$£€.])(?<![0-9]:)(?P<hour>[0-9]{{1,2}})(?=:[0-5][0-9]|(?:\.[0-5][0-9])? ?[apAP]\.?[mM]\b)"
        rf"(?:[:.](?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9]))?+(?: ?{_HALF})?(?![0-9]|:[0-9])",
        _time,
    ),
]
