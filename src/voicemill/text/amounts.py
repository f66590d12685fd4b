"""Money and measures."""

import re

from voicemill.text.number_words import NUMBER, SCALE, START, cardinal
from voicemill.text.rules import Match, Rule, any_of, follows, precedes, table
from voicemill.text.stops import full_stop

# A reading has its plural after a slash, unless an s makes it. Money has its hundredth after a comma.
_MONEY = table(
    """$ = dollar, cent; US$ USD = US dollar, cent; C$ CA$ CAD = Canadian dollar, cent; HK$ = Hong Kong dollar, cent
    A$ AU$ AUD = Australian dollar, cent; NZ$ NZD = New Zealand dollar, cent; £ GBP = pound, penny/pence
    € EUR = euro, cent; ¥ JPY = yen/yen; ₹ INR = rupee; ₩ KRW = won/won; CNY = yuan/yuan; ₽ = ruble
    CHF = Swiss franc; R$ BRL = real/reais; ₱ MXN = peso; ₿ BTC = bitcoin/bitcoin; ¢ = cent"""
)
_SCALES = table("k K = thousand; m M MM mn = million; b B bn = billion; T tn = trillion")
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
    """mph MPH = mile per hour; kph kmh = kilometer per hour; mpg MPG = mile per gallon; fps FPS = frame per second
    kbps Kbps = kilobit per second; mbps Mbps = megabit per second; gbps Gbps = gigabit per second
    bpm BPM = beat per minute; wpm WPM = word per minute; ppm = part per million"""
)
_UNITS |= {written: f"{said}/{said.replace(' ', 's ', 1)}" for written, said in _RATES.items()}
_SHAPES = {"sq": "square ", "²": "square ", "cu": "cubic ", "³": "cubic ", "fl": "fluid "}
_PER = "second minute hour day night week month year person user seat share unit item gallon pound mile serving"

NAMED = r"(?i:\b(?:seats?|gate|row|room|apartment|unit|figure))"  # what follows is a name, such as 12B
_CURRENCY = any_of(_MONEY)
_SIZE = rf"(?P<number>{NUMBER})(?: (?P<word>(?i:{SCALE}))\b|(?P<letter>{any_of(_SCALES)}| [MB]| bn)\b)?"
_SPELLED = r"(?:half an?|of an?|and an? (?:half|third|quarter|eighth)|(?:third|quarter|eighth)s?|one half)"
_UNIT = rf"(?:(?P<shape>sq|cu|fl)\.? ?)?(?P<unit>{any_of(_UNITS)})(?P<power>[²³])?(?![^\W_]|'[a-z])"


def _name(reading: str, is_one: bool) -> str:
    one, _, many = reading.partition("/")
    return one if is_one else many or f"{one}s"


def _describes(match: Match) -> bool:
    """As in "a $5 fee" and "a 2 kg bag"."""
    return follows(match, r"\b[Aa]n? ") and precedes(match, r" (?!(?:per|a|an|of|to|and|or|in|for)\b)[A-Za-z]")


def _money(match: Match) -> str:
    main, _, small = _MONEY[match["currency"]].partition(", ")
    code = match.groupdict().get("code")
    main = _MONEY[code].partition(", ")[0] if code else main
    number, is_adjective = match["number"], _describes(match)
    whole, _, decimals = number.partition(".")
    if scale := match["word"] or _SCALES.get((match["letter"] or "").strip()):
        return f"{cardinal(number)} {scale.lower()} {_name(main, is_adjective)}"
    if not small or len(decimals) > 2:
        return f"{cardinal(number)} {_name(main, is_adjective or number == '1')}"
    cents = str(int(decimals.ljust(2, "0")))
    parts = [(whole or "0", main)] if whole.strip("0") or cents == "0" else []
    parts += [(cents, small)] if cents != "0" else []
    return " and ".join(f"{cardinal(count)} {_name(name, is_adjective or count == '1')}" for count, name in parts)


def _unit(match: Match) -> str | None:
    """The reading, if the letters are a unit here."""
    unit, number, is_apart = match["unit"], match["number"], bool(match["gap"])
    if unit == "in" and not match["shape"]:
        is_unit = precedes(match, r"[.,;)]|$| (?:by|x|wide|long|tall|high|deep|thick)\b") or not is_apart
        return _UNITS[unit] if is_unit and match["gap"] != "-" else None
    if unit in "\"'":
        is_quoted = match.string.count(unit, max(0, match.start() - 200), match.start()) % 2
        return None if is_apart or (is_quoted and not follows(match, "(?:by|inches) ")) else _UNITS[unit]
    if unit == "s" and not is_apart and re.fullmatch(r"[0-9]0|[0-9]{3}0|[0-9]{3}", number):
        is_time = follows(match, r"(?i:\b(?:for|in|after|every|about|under|within|takes?|took|wait|is|of|to|[0-9]+m)) ")
        return _UNITS[unit] if is_time and len(number) < 4 and not follows(match, "0s to ") else None
    if unit == "m" and follows(match, r"(?:hours?|[0-9]h) ?") | precedes(match, r" ?[0-9]+s\b| ago"):
        return _UNITS["min"]
    if unit == "m" and not is_apart and precedes(match, r" (?:people|users|views|downloads|copies)"):
        return "million/million"
    if unit in ("d", "L", "V", "W", "l", "h", "g") and follows(match, f"{NAMED} "):
        return None
    return _UNITS[unit]


def _measure(match: Match) -> str | None:
    if not (reading := _unit(match)):
        return None
    number = match["number"]
    is_figure = not number[0].isalpha()
    is_part = not is_figure and not follows(match, r"\band (?:\w+ )?") and not number.startswith("and")
    is_one = is_part or (number == "1" and not match["word"]) or match["gap"] == "-" or _describes(match)
    shape = _SHAPES.get(match["shape"] or match["power"], "")
    words = f"{cardinal(number) if is_figure else number} {match['word'] or ''} {shape}{_name(reading, is_one)}"
    is_shortened = match["unit"].islower() and precedes(match, " [a-z0-9(]|,")
    return words + (full_stop(match) or "" if is_shortened else match["dot"])


def _temperature(match: Match) -> str | None:
    is_cued = follows(match, r"\b(?:at|to|of|is|it's|be|around|about|above|below|minus) ")
    return f"{match[1]}°{match[2]}" if is_cued and not follows(match, rf"{NAMED}.*") else None


def _per(match: Match) -> str | None:
    unit = match[1]
    is_rate = follows(match, r"(?:[0-9]|[a-z]s|dollar|cent|pound|euro|meter|gram|mile|byte|percent|yen|user|seat)")
    if unit in _PER.split():
        return f" per {unit}" if is_rate else None
    name = "second squared" if (unit, match[2]) == ("s", "²") else _SHAPES.get(match[2], "") + _UNITS[unit]
    return f" per {_name(name, is_one=True)}" if is_rate else None


RULES: list[Rule] = [
    (r"(?<=°) (?=[CF]\b)|(?<=[0-9]) (?=°)", ""),
    (r"(?<![\w.])([0-9]{2,3}) ?([CF])\b", _temperature),
    (r"(?<=[0-9] degrees )[CF]\b", lambda match: "Celsius" if match[0] == "C" else "Fahrenheit"),
    (rf"(?<![A-Z])(?P<currency>{_CURRENCY}) ?{_SIZE}(?: (?P<code>USD|CAD|AUD|NZD|MXN)\b| dollars\b)?", _money),
    (rf"{START}{_SIZE} ?(?P<currency>{_CURRENCY})(?!\w)", _money),
    (rf"(?<![0-9.])(?<![A-Z])([0-9]+[dhm])(?=[0-9]+[hms])", r"\1 "),
    (rf"{START}(?<![A-Za-z])(?P<number>{NUMBER}|{_SPELLED}(?= ))(?: (?P<word>{SCALE}))?(?P<gap>[ -]?){_UNIT}(?P<dot>\.?)", _measure),
    (rf" ?/ ?({any_of([*_PER.split(), *filter(str.isalpha, _UNITS)])})([²³])?(?![\w/])", _per),
]
