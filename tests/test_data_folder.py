import random

import numpy as np
import pytest
import soundfile as sf
from helpers import make_clip

from voicemill import VoicemillError
from voicemill.config import SplitSettings
from voicemill.corpus.records import Utterance
from voicemill.demo.recordings import SENTENCES
from voicemill.text.phonemes import phonemize
from voicemill.training.data_folder import split, write_data_folder
from voicemill.training.key_check import check_keys
from voicemill.training.layout import KEYED_FILES, read_clips, read_rows, read_tokens
from voicemill.training.plan import fingerprint
from voicemill.training.recipe import load_recipe
from voicemill.training.speaker_ids import assign_ids

RATE = 22050
SPLIT = SplitSettings(seed=0, validation_share=0.1)


def utterances(speaker, texts):
    return [
        Utterance(
            id=f"{speaker}_{number}",
            speaker=speaker,
            wav=f"{speaker}_{number}.wav",
            samples=3 * RATE,
            digest="",
            clip=make_clip(),
            text=text,
            phonemes=phonemize(text),
        )
        for number, text in enumerate(texts)
    ]


def test_every_speaker_is_trained_on_whoever_else_is_there():
    rng = random.Random(0)
    ann = utterances("ann", SENTENCES[:20])
    held_out = set()
    for seed in range(10):
        settings = SplitSettings(seed=seed, validation_share=rng.uniform(0.01, 0.5))
        others = [u for name in "bcd" for u in utterances(name, SENTENCES[: rng.randint(1, 4)])]
        train, valid = split(others + ann, settings)
        assert {u.speaker for u in train} == {"ann", *"bcd"}
        assert sorted(u.id for u in train + valid) == sorted(u.id for u in ann + others)
        assert [u for u in valid if u.speaker == "ann"] == split(ann, settings)[1]
        held_out.add(split(ann, settings)[1][0].id)
    assert len(held_out) > 3


def test_repeated_words_are_not_held_out():
    own = utterances("ann", [SENTENCES[0], *[SENTENCES[1]] * 9])
    assert split(own, SPLIT)[1] == own[:1]


def test_ids_never_change_or_pass_to_another(tmp_path):
    assert assign_ids(tmp_path, ["bob", "cat"]) == {"bob": 0, "cat": 1}
    assert assign_ids(tmp_path, ["ann", "cat"]) == {"bob": 0, "cat": 1, "ann": 2}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 2}', "Upgrade"),
        ("{", "damaged"),
        ('{"format": 1, "speakers": {"a": 0, "b": 0}}', "twice"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_left_alone(tmp_path, content, message):
    (tmp_path / "speaker_ids.json").write_text(content)
    with pytest.raises(VoicemillError, match=message):
        assign_ids(tmp_path, ["ann"])
    assert (tmp_path / "speaker_ids.json").read_text() == content


class Data:
    def __init__(self, results, recipe):
        self.results, self.folder, self.recipe = results, results / "espnet", recipe
        own = utterances("ann", SENTENCES[:4])
        for utterance in own:
            sf.write(results / utterance.wav, np.zeros(utterance.samples), RATE)
        write_data_folder(own, {"ann": 0}, SPLIT, self.folder)
        self.key = read_rows(self.folder / "train" / "text")[0][0]
        self.wav = results / f"{self.key}.wav"

    def set(self, file, *values):
        """Give the key one row for each value."""
        path = self.folder / "train" / file
        rows = [row for row in read_rows(path) if row[0] != self.key] + [
            (self.key, value) for value in values
        ]
        path.write_text("".join(f"{key} {value}\n" for key, value in rows))

    def check(self):
        return check_keys(self.folder, self.results, self.recipe, RATE)

    def assert_fault(self, file, what, key=None):
        with pytest.raises(VoicemillError) as error:
            self.check()
        assert f"{self.folder / 'train' / file}: {what}: {key or self.key}\n" in str(error.value)


@pytest.fixture
def data(tmp_path, settings):
    return Data(tmp_path, load_recipe(settings.train, RATE))


def test_sound_data_passes(data):
    assert data.check() == "train: 3 utterances are sound\nvalid: 1 utterances are sound\n"


@pytest.mark.parametrize("file", KEYED_FILES)
def test_a_missing_key(data, file):
    data.set(file)
    data.assert_fault(file, "keys are missing")


@pytest.mark.parametrize("file", KEYED_FILES)
def test_an_extra_key(data, file):
    data.key = "stranger"
    data.set(file, "1")
    data.assert_fault(file, "keys that other files lack")


@pytest.mark.parametrize(
    ("file", "values", "what"),
    [
        ("text", [""], "empty or <NO_TEXT> text"),
        ("text", ["<NO_TEXT>"], "empty or <NO_TEXT> text"),
        ("text", ["One.", "Two."], "keys stand twice"),
        ("token_ids", ["1 " * 259], "more tokens than frames"),
        ("token_ids", ["1 9999"], "no tokens, or ids that the token list lacks"),
        ("utt2sid", ["ann"], "not a speaker id"),
        ("speech_shape", ["5"], "not the number of samples"),
        ("text_shape", ["5"], "not the number of tokens"),
        ("wav.scp", ["gone.wav"], "audio that is missing or unreadable"),
    ],
)
def test_a_bad_value(data, file, values, what):
    data.set(file, *values)
    data.assert_fault(file, what)


@pytest.mark.parametrize("options", [{"format": "FLAC"}, {"subtype": "FLOAT"}])
def test_audio_that_is_not_pcm_wav(data, options):
    sf.write(data.wav, np.zeros(3 * RATE), RATE, **options)
    data.assert_fault("wav.scp", "audio that is not mono PCM WAV")


def test_audio_at_another_rate(data):
    sf.write(data.wav, np.zeros(3 * RATE), 24000)
    data.assert_fault("wav.scp", "a sample rate other than 22050 Hz")


def test_a_recipe_at_another_rate(data, settings):
    data.recipe = load_recipe(settings.train.model_copy(update={"recipe": "espnet"}), RATE)
    data.check()
    data.recipe["tts_conf"]["mel_loss_params"]["fs"] = 24000
    with pytest.raises(VoicemillError, match=r"the recipe: a sample rate other than 22050 Hz: fs \(24000\)"):
        data.check()


def test_the_fingerprint_follows_sound_tokens_and_recipe(data):
    def current(family="a"):
        return fingerprint(read_clips(data.folder, data.results), read_tokens(data.folder), family)

    seen = [current()]
    data.wav.touch()
    assert current() == seen[0]
    sf.write(data.wav, np.ones(3 * RATE) / 2, RATE)
    seen.append(current())
    data.set("token_ids", "1 2")
    seen.append(current())
    data.set("text", "Other words.")
    assert len({*seen, current(), current("b")}) == 5
