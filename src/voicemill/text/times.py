"""Times of day, durations, and the ratios that look like them."""

from voicemill.text.number_words import cardinal, pair, plural
from voicemill.text.rules import Match, Rule, follows, precedes, table
from voicemill.text.stops import full_stop

_HALF = r" ?[apAP]\.?[mM]\b"
_ZONES = table("ET = Eastern Time; CT = Central Time; MT = Mountain Time; PT = Pacific Time")
_ZONE = r"(?:UTC|GMT|[ECMP][SD]?T|CES?T|BST|IST|JST|AE[SD]T)\b"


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
        words = (
            f"{cardinal(str(hour))}{'' if minute == '00' else f' {pair(minute)}'} {match['half'].upper()}M"
        )
    elif minute != "00":
        words = f"{cardinal(str(hour))} {pair(minute)}"
    elif hour in (0, 24):
        words = "midnight"
    else:
        is_said = precedes(match, rf" (?:o'clock|noon|midnight|to [0-9:]+{_HALF})")
        words = cardinal(str(hour)) + (" hundred" if hour > 12 else "" if is_said else " o'clock")
    return words + (f" and {_counted(second, 'second')}" if int(second) else "") + full_stop(match)


def _ratio(match: Match) -> str | None:
    is_named = precedes(match, " (?:ratio|scale|aspect|odds)") or follows(
        match, r"(?:ratio|scale|odds)\D{1,4}"
    )
    return f"{match[1]} to {match[2]}" if is_named or len(match[2]) != 2 or match[2] >= "60" else None


def _zone(match: Match) -> str | None:
    return _ZONES[match[0]] if follows(match, rf"(?:[0-9]{_HALF}\.?|:[0-9]{{2}}) ") else None


RULES: list[Rule] = [
    # A range of times becomes two times, with "to" between them.
    (
        rf"([0-9]{_HALF}|:[0-9]{{2}}|noon)\.? ?- ?(?=[0-9]{{1,2}}(?::[0-9]{{2}}|{_HALF})|noon|midnight)",
        r"\1 to ",
    ),
    (rf"(?<![\w:-])([0-9]{{1,2}}) ?- ?(?=[0-9]{{1,2}}(?::[0-9]{{2}})?{_HALF})", r"\1 to "),
    (r"\b[ECMP]T\b", _zone),
    (r"(?<=UTC|GMT)([-+])0?([0-9]{1,2})(?::00)?", lambda m: f"{'plus' if m[1] == '+' else 'minus'} {m[2]}"),
    (r"(?<![\w:.])([0-9]+):([0-9]+)(?![\w:])", _ratio),
    (
        rf"(?<![0-9$£€.])(?<![0-9]:)(?P<hour>[0-9]{{1,2}})(?=:[0-5][0-9]|(?:\.[0-5][0-9])?{_HALF})"
        r"(?:[:.](?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9]))?+"
        r"(?: ?(?P<half>[apAP])(?:[mM]\b|\.[mM]\b\.?))?(?![0-9]|:[0-9])",
        _time,
    ),
]
