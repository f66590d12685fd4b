"""What is said for each kind of written form."""

import pytest

from voicemill.text.phonemes import phonemize, sentences
from voicemill.text.reading import phrases

READINGS = """
# Numbers and years
We sold 1234 chairs in 1234 | We sold one thousand two hundred thirty-four chairs in twelve thirty-four
the 2018 results, class of '04 | the twenty eighteen results, class of oh four
in her 40s, after 40s, 100s more | in her forties, after forty seconds, hundreds more
3 × 10^8 m/s | three times ten to the power of eight meters per second
resting 90s, Queen Mary I ruled | resting ninety seconds, Queen Mary the first ruled
the mid-1970s | the mid-nineteen seventies
30k rows, 1.2M views, seat 12B | thirty thousand rows, one point two million views, seat twelve B
a 4K screen, a 5k run | a four K screen, a five k run
2 500 000 in 2030/31 | two million five hundred thousand in twenty thirty to thirty-one
# Money
$2 to $3 million | two to three million dollars
$5-$10 | five dollars to ten dollars
$2-3 million | two to three million dollars
£4.1bn or 30 EUR or 75¢ | four point one billion pounds or thirty euros or seventy-five cents
-$8 | minus eight dollars
a $7 fee, $9/mo | a seven dollar fee, nine dollars per month
1.200,50 € | one thousand two hundred euros and fifty cents
# Dates
2031-11-02 | November second, twenty thirty-one
6/9/2030 or 25/9/2030 | June ninth, twenty thirty or September twenty-fifth, twenty thirty
Tue, Oct. 7 | Tuesday, October seventh
8–10 June 2029 | the eighth to the tenth of June, twenty twenty-nine
Jan 5 - Feb 2 | January fifth to February second
03-Mar-2030, est. 1921 | the third of March, twenty thirty, established nineteen twenty-one
due 4/18 | due April eighteenth
Jan sat in the Sun | Jan sat in the Sun
2030-01-05T08:15:00Z | January fifth, twenty thirty at eight fifteen UTC
# Times
Mon–Fri, 8am–6pm ET | Monday to Friday, eight AM to six PM Eastern Time
7–9 p.m. daily | seven to nine PM daily
16:00 or 00:00 | sixteen hundred or midnight
It ran 2:05:30 | It ran two hours, five minutes and thirty seconds
at 2:05:30 | at two oh five and thirty seconds
a 4:3 picture | a four to three picture
# Measures
1 lb or 2 lbs. of rice | one pound or two pounds of rice
a 3 km walk | a three kilometer walk
90 mg/dL, 40 m² | ninety milligrams per deciliter, forty square meters
60-65°F | sixty to sixty-five degrees Fahrenheit
5 cm x 9 cm, 51° N | five centimeters by nine centimeters, fifty-one degrees north
6 L/100 km | six liters per one hundred kilometers
3h 20m | three hours twenty minutes
6'1" | six foot one
Put 2 in the box, 9 in wide | Put two in the box, nine inches wide
He said "take 5" twice | He said "take five" twice
It is 640 sq. ft. at $2/day/seat | It is six hundred forty square feet at two dollars per day per seat
200°C/400°F | two hundred degrees Celsius or four hundred degrees Fahrenheit
# Fractions and sums
1/2 cup, 2/3 tsp | half a cup, two thirds of a teaspoon
grated, 1 1/2 or 1-1/2 or 1½ | grated, one and a half or one and a half or one and a half
2/5 of them | two fifths of them
rated 4/5, 8.5/10 | rated four out of five, eight point five out of ten
130/85 | one hundred thirty over eighty-five
9 - 4 = 5 | nine minus four equals five
2*3*4, 6 × 7, 4x6 | two times three times four, six times seven, four by six
2^8, x², 3e-4 | two to the power of eight, x squared, three times ten to the power of minus four
~5, <3%, 18+ | about five, less than three percent, eighteen plus
between 2-4 | between two and four
Step 1 - 5 minutes | Step one, five minutes
# Codes
(212) 555-0134 | two one two, five five five, zero one three four
1-800-555-0100 | one, eight hundred, five five five, zero one zero zero
+49 30 901820 | plus four nine, three zero, nine zero one eight two zero
555-0147 or 500-1000 | five five five, zero one four seven or five hundred to one thousand
order #70412 | order number seven zero four one two
It ends in 4410, in 120 days | It ends in four four one zero, in one hundred twenty days
room 204, a 503 error | room two oh four, a five oh three error
the code is 118 660 | the code is one one eight six six zero
X7K29B | X seven K two nine B
10.0.0.12 | one zero dot zero dot zero dot one two
v3.11.2, Python 3.10 | version three point eleven point two, Python three point ten
5W-30, 0W20 or 75W-140 | five W thirty, zero W twenty or seventy-five W one forty
from 5W-30W or 10W-20 watts | from five watts to thirty watts or ten watts to twenty watts
my 401(k) | my four oh one K
# Abbreviations
Prof. Ito and Mrs. Cole | Professor Ito and Missus Cole
Ask Dr. O'Hara | Ask Doctor O'Hara
Visit St. Paul | Visit Saint Paul
310 N Oak Dr., Reno, NV 89501 | three ten North Oak Drive, Reno, Nevada eight nine five zero one
tea vs. milk, i.e. No. 2, etc. | tea versus milk, that is number two, et cetera.
w/ ice and/or lime | with ice and or lime
Louis XIV, Part III | Louis the fourteenth, Part three
Elizabeth I was wise | Elizabeth the first was wise
Mary I died before Charles I's birth | Mary the first died before Charles the first's birth
Tell Elizabeth I was late | Tell Elizabeth I was late
Mary I think that George I was right | Mary I think that George the first was right
I told James I ruled out that | I told James I ruled out that
Part I was good, the part I was given | Part one was good, the part I was given
Phase I trials, the type I like | Phase one trials, the type I like
the class I took, type X | the class I took, type X
# The web and files
https://www.example.org/help/?q=1#top. | W.W.W dot example dot org slash help.
https://example.org/0123456789/0123456789/0123456789/0123456789 | example dot org
ann_lee@mail.example.org | ann underscore lee at mail dot example dot org
notes.txt in /var/log | notes dot txt in slash var slash log
# Markdown, symbols and emoji
***Very*** __good__, snake_case | Very good, snake case
[docs](https://example.org/a_(b) "Title") and ![a map](m.png) | docs and a map
[docs][1] say so[2][^3] | docs say so
on ~~Monday~~ Friday | on Friday
`ls -l --all` | ls dash l dash dash all
<b>Dear</b> <your name>,<br>R&amp;D | Dear your name, R and D
- [x] Paid | Paid.
> Quoted | Quoted
Menu > Help (top right) | Menu, Help, top right
C++ and C#, #tips | C plus plus and C sharp, hashtag tips
\\(\\frac{a}{b} \\times c\\) | a over b times c
Done 👩🏽‍💻🇫🇷 ⚠️ :) Acme™ | Done Acme
Tokyo (東京) is big | Tokyo, is big
"""


def said(text, spell_numbers=True):
    return " ".join(phrase.words for phrase in phrases([text], spell_numbers, {}))


@pytest.mark.parametrize("row", [row for row in READINGS.splitlines() if " | " in row])
def test_reading(row):
    written, spoken = row.split(" | ")
    assert said(written) == spoken


def test_digits_can_be_left_to_espeak():
    assert said("**Dr. Ito** paid $5.50, or 20%.", False) == "Doctor Ito paid $5.50, or 20%."


@pytest.mark.parametrize(
    ("written", "phonemes"),
    [
        ("Plan A works.", "ˈeɪ wˈɜːks"),
        ("John A. Smith.", "ˈeɪ smˈɪθ"),
        ("Build A House.", "ɐ hˈaʊs"),
        ("The ETA is soon.", "ˌiːtˌiːʲˈeɪ"),
        ("THE UPS AND DOWNS.", "ʌps ænd"),
        ("Wait... what?", "wˈeɪt, w"),
        ("Tea (green) is good.", "tˈiː, ɡɹˈiːn,"),
    ],
)
def test_espeak_says_what_is_meant(written, phonemes):
    assert phonemes in phonemize(said(written))


def test_espeak_finds_no_sentence_end_in_a_name():
    assert len(sentences(said("Mr. John F. Smith met Dr. Wu of the U.S. Navy."))) == 1
