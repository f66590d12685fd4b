"""Abbreviations, initials and Roman numerals."""

from voicemill.text.rules import Match, Rule, any_of, follows, precedes, table
from voicemill.text.stops import full_stop

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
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
_BEFORE_NUMBER = table(
    """no. = number; nos. = numbers; fig. = figure; vol. = volume; ch. = chapter; p. pg. = page
    pp. = pages
    apt = apartment; ste = suite; rm = room; ext = extension; tel = telephone; est. = estimated; ca. = circa
    max. = maximum; min. = minimum; ver. = version; sec. = section; art. = article"""
)
_ANYWHERE = table(
    """e.g eg. = for example; i.e ie. = that is; etc = et cetera; vs = versus; approx = approximately
    cf. = compare; dept = department; misc = miscellaneous; avg = average; incl. = including; qty = quantity
    excl. = excluding; esp. = especially; govt = government; appt = appointment; a.k.a aka = also known as
    w/ = with; w/o = without; n/a N/A = not applicable; c/o = care of; b/c = because; y/o = year old
    Jr = Junior; Sr = Senior
    Inc. = Incorporated; Ltd = Limited; Corp. = Corporation; Co. = Company; Bros = Brothers; Ph.D = PhD
    WWI = World War One; WWII = World War Two; Ctrl = Control; Cmd = Command; Esc = Escape
    YoY = year over year; IDs = I.D's; psi PSI = P.S.I; RAM = ram"""
)
_ANYWHERE |= {written.capitalize(): said for written, said in _ANYWHERE.items() if written.islower()}
# eSpeak spells most capitals that are said as letters, but takes these for words.
_SPELLED = (
    "AA|ABS|ACH|AD|ADA|AEST|APA|APR|APY|AR|ASL|AWS|CE|CLI|COO|DOB|DOI|EC|EIN|EKG|EMT|EOD|EOF|EPA|ER|ERP|ESG|ESL"
    "|ETA|ETF|ETL|EV|FAQ|HOA|IAM|IBS|ICU|IDE|IOU|IPO|IQ|IRA|ISS|IST|IUD|IVF|NGO|NYC|ORM|OTC|OTP|PO|POS|PTO|QA"
    "|ROI|SEO|SOP|SOS|TSA|UAE|UPS|URI|USPS|UTI|UX|VIP"
)


def _look_up(readings: dict[str, str], written: str) -> str:
    return readings.get(written) or readings[written.removesuffix(".")]


def _forms(readings: dict[str, str]) -> str:
    """A form with a dot in the table needs it; any other may have one."""
    return rf"(?<![\w/.']){any_of(readings)}(?:(?<![./])(?![\w/'])\.?|(?<=[./])(?![A-Za-z]))"


def _before_number(match: Match) -> str | None:
    is_word = follows(match, r"(?:[0-9]|\b(?:said|say|is|or|but)) ")
    is_other = match[0] == "art." or (is_word and match[0] in ("min.", "sec.", "no."))
    if match[0].lower() == "est." and precedes(match, r" (?:1[6-9]|20)[0-9]{2}\b"):
        return "established"
    return None if is_other else _look_up(_BEFORE_NUMBER, match[0].lower())


def _date_name(match: Match) -> str | None:
    """Jan, Sun and their like are also names and words, so they need a date beside them."""
    is_date = precedes(match, rf"[,:]? (?:[0-9]|{_DATE_NAME}\b)") or follows(
        match, r"[0-9](?:st|nd|rd|th)?[ -]"
    )
    is_sure = match[1] not in ("Jan", "Mar", "Jun", "Sat", "Sun", "Wed", "Mon")
    is_listed = follows(match, rf"{_DATE_NAME}\.?{_AND}") or precedes(match, rf"{_AND}{_DATE_NAME}\b")
    is_day = match[1] in _DAYS and follows(match, r"(?i:\b(?:on|open|closed|until|next|last|every)) ")
    return _CALENDAR[match[1]] + full_stop(match) if is_date or is_sure or is_listed or is_day else None


def _initial(match: Match) -> str:
    return match[1] + (full_stop(match) or ("-" if match[1] == "A" else ""))  # or eSpeak says the article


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
    (rf"{_forms(_TITLES)}(?= (?:[A-Z]|and\b|&))", lambda match: _look_up(_TITLES, match[0])),
    (rf"(?ai)(?<![0-9]){_forms(_BEFORE_NUMBER)}(?= ?[#$]?[0-9])", _before_number),
    (_forms(_ANYWHERE), lambda match: _look_up(_ANYWHERE, match[0]) + full_stop(match)),
]

RULES: list[Rule] = [
    (r"(?<![\w.])(?:[A-Z]\.){1,5}[A-Z]\b\.?", _initials),
    (r"(?<![\w.'-])([A-Z])\.(?= [A-Z])", _initial),
    (r"(?<=[a-z] )v\.(?= [A-Z])", "versus"),
    (r"\bet al\.", lambda match: "and others" + full_stop(match)),
    (rf"\b({_SPELLED})(s)?\b", _spelled),
]
