"""Numbers with their units."""

import re

from voicemill.text.number_words import NUMBER, SCALE, START, cardinal
from voicemill.text.rules import Match, Rule, any_of, follows, precedes, table
from voicemill.text.stops import full_stop

# A reading has its plural after a slash, unless an s makes it.
_UNITS = table(
    """mm = millimeter; cm = centimeter; m = meter; km = kilometer; nm = nanometer; μm = micrometer; mi = mile
    in " = inch/inches; ft ' = foot/feet; yd yds = yard; mg = milligram; mcg μg = microgram; g = gram
    kg kgs Kg KG = kilogram; lb lbs = pound; oz = ounce; ml mL = milliliter; dl dL = deciliter; l L = liter
    gal = gallon; qt = quart; tsp = teaspoon; tbsp Tbsp = tablespoon; ns = nanosecond; μs = microsecond
    ms = millisecond; s sec secs = second; min mins = minute; h hr hrs = hour; d = day; wk wks = week
    mo mos = month; yr yrs = year; KB kB kb = kilobyte; MB mb = megabyte; GB gb = gigabyte; TB tb = terabyte
    PB = petabyte; KiB = kibibyte; MiB = mebibyte; GiB = gibibyte; Mb = megabit; Gb = gigabit; px = pixel
    MP = megapixel; pt pts = point; Hz = hertz/hertz; kHz = kilohertz/kilohertz; MHz = megahertz/megahertz
    GHz = gigahertz/gigahertz; W = watt; kW = kilowatt; MW = megawatt; GW = gigawatt; Wh = watt hour
    kWh = kilowatt hour; MWh = megawatt hour; V = volt; mV = millivolt; kV = kilovolt; mA = milliamp
    mAh = milliamp hour; Ω = ohm; dB = decibel; cal = calorie; kcal = kilocalorie; kJ = kilojoule
    hp = horsepower/horsepower; kPa = kilopascal; hPa = hectopascal; Nm = newton meter; mmol = millimole
    mmHg = millimeter of mercury/millimeters of mercury; ° = degree; % = percent/percent; pcs = piece
    °C = degree Celsius/degrees Celsius; °F = degree Fahrenheit/degrees Fahrenheit
    °N = degree north/degrees north; °S = degree south/degrees south; °E = degree east/degrees east
    °W = degree west/degrees west"""
)
_RATES = table(
    """mph MPH = mile per hour; kph kmh = kilometer per hour; mpg MPG = mile per gallon
    kbps Kbps = kilobit per second; mbps Mbps = megabit per second; gbps Gbps = gigabit per second
    fps FPS = frame per second; bpm BPM = beat per minute; wpm WPM = word per minute
    ppm = part per million"""
)
_UNITS |= {written: f"{said}/{said.replace(' ', 's ', 1)}" for written, said in _RATES.items()}
_SHAPES = {"sq": "square ", "²": "square ", "cu": "cubic ", "³": "cubic ", "fl": "fluid "}
_PER = "second|minute|hour|day|night|week|month|year|person|user|seat|share|unit|item|gallon|pound|serving"

UNIT = any_of(unit for unit in _UNITS if unit.isalpha() and unit != "in")
NAMED = r"(?i:\b(?:seats?|gate|row|room|apartment|unit|figure))"  # what follows is a name, such as 12B
_FRACTION = r"(?:half an?|of an?|and an? (?:half|third|quarter|eighth)|(?:third|quarter|eighth)s?|one half)"
_BEFORE_SECONDS = (
    r"(?i:\b(?:for|in|after|every|about|under|within|takes?|took|wait|is|of|to|minutes?"
    r"|rest(?:ing)?|hold|lasts?)) "
)
_COUNTED = rf"[0-9]|[a-z]s|/(?:{_PER}|{UNIT})|dollar|cent|pound|euro|yen|meter|gram|mile|byte|user|seat"


def name(reading: str, is_one: bool) -> str:
    one, _, many = reading.partition("/")
    return one if is_one else many or f"{one}s"


def describes(match: Match) -> bool:
    """Whether the amount is an adjective, as in "a $5 fee" and "a 2 kg bag"."""
    return follows(match, r"\b[Aa]n? ") and precedes(match, r" (?!(?:per|an?|of|to|and|or|in|for)\b)[A-Za-z]")


def _reading(match: Match) -> str | None:
    """None where the letters are no unit here."""
    unit, number, gap = match["unit"], match["number"], match["gap"]
    is_unit = True
    if unit == "in" and not match["shape"]:
        is_unit = not gap or (gap == " " and precedes(match, r"[,;)]|$| (?:by|wide|long|tall|high|deep)\b"))
    elif unit in "\"'":
        is_open = len(re.findall(rf"(?<!\w){unit}(?=\w)", match.string[: match.start()][-200:]))
        is_unit = not gap and not is_open
    elif unit == "s" and not gap and re.fullmatch(r"[0-9]{1,3}0|[0-9]{3}", number):  # or a decade
        is_unit = len(number) < 4 and follows(match, _BEFORE_SECONDS) and not follows(match, "0s to ")
    elif unit == "m" and (follows(match, r"hours? |[0-9]h ?") or precedes(match, r" ?[0-9]+s\b| ago")):
        return _UNITS["min"]
    elif unit == "m" and not gap and precedes(match, r" (?:people|users|views|downloads|copies)"):
        return "million/million"
    elif len(unit) == 1 and unit.isalpha():
        is_unit = not follows(match, f"{NAMED} ")
    return _UNITS[unit] if is_unit else None


def _measure(match: Match) -> str | None:
    if not (reading := _reading(match)):
        return None
    number = match["number"]
    if number[0].isalpha():  # a fraction, already in words
        is_one = not number.startswith("and") and not follows(match, r"\band (?:\w+ )?")
    else:
        is_one, number = number == "1" and not match["word"], cardinal(number)
    is_one = is_one or match["gap"] == "-" or describes(match)
    shape = _SHAPES.get(match["shape"] or match["power"], "")
    stop = full_stop(match) if precedes(match, " [a-z(]|,") else match["dot"]
    return f"{number} {match['word'] or ''} {shape}{name(reading, is_one)}{stop}"


def _temperature(match: Match) -> str | None:
    is_cued = follows(match, r"\b(?:at|to|of|is|it's|be|around|about|above|below|minus) ")
    return f"{match[1]}°{match[2]}" if is_cued and not follows(match, rf"{NAMED}.*") else None


def _per(match: Match) -> str | None:
    unit, power = match.groups()
    if not follows(match, _COUNTED):
        return None
    if (unit, power) == ("s", "²"):
        return " per second squared"
    return f" per {_SHAPES.get(power, '')}{name(_UNITS.get(unit, unit), is_one=True)}"


RULES: list[Rule] = [
    (r"(?<=°) (?=[CFNSEW]\b)|(?<=[0-9]) (?=°)", ""),
    (r"(?<![\w.])([0-9]{2,3}) ?([CF])\b", _temperature),
    (r"(?<=°[CF]) ?/ ?(?=[0-9]+°)", " or "),
    (r"(?<=[A-Za-z])/(?=100 ?(?:km|g|m[lL])\b)", " per "),
    (r"(?<=[0-9] degrees )[CF]\b", lambda match: "Celsius" if match[0] == "C" else "Fahrenheit"),
    (r"(?<=[0-9][dhm])(?=[0-9]+[hms])", " "),
    (
        rf"{START}(?<![A-Za-z])(?P<number>{NUMBER}|{_FRACTION}(?=[ \"]))(?: (?P<word>{SCALE}))?(?P<gap>[ -]?)"
        rf"(?:(?P<shape>sq|cu|fl)\.? ?)?(?P<unit>{any_of(_UNITS)})(?P<power>[²³])?(?![^\W_]|'[a-z])"
        r"(?P<dot>\.?)",
        _measure,
    ),
    (rf" ?/ ?({_PER}|{UNIT})([²³])?(?!\w)", _per),
]
