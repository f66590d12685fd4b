import av
import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import RATE, clean, decibels, hiss, mix

from voicemill.audio.filters import LOUDNESS_METER, FilterChain
from voicemill.demo.recordings import episode


@pytest.fixture(scope="module")
def speech(john):
    return episode(john[:3])


def whole(audio, name):
    return audio.stretch("b", name, 0, 1e6)


def encode(path, channels, codec, rate, layout, container=None):
    samples = np.ascontiguousarray(soxr.resample(np.stack(channels, 1), RATE, rate).T)
    if codec == "mp3":
        sf.write(path, samples.T, rate)
        path.write_bytes(b"ID3\4\0\0\0\0\0\x40" + bytes(64) + path.read_bytes())  # an empty tag
        return
    with av.open(path, "w", container) as out:
        stream = out.add_stream(codec, rate, layout=layout, bit_rate=128_000)
        frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        out.mux([*stream.encode(frame), *stream.encode(None)])


def lag_and_likeness(heard, reference):
    """The shift in seconds at which the two waveforms agree best, and how well."""
    size = 2 * max(len(heard), len(reference))
    products = np.abs(np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(reference, size).conj()))
    lag = min(products.argmax(), size - products.argmax())
    return lag / RATE, products.max() / np.linalg.norm(heard) / np.linalg.norm(reference)


def test_any_container_and_layout_gives_the_same_speech(tmp_path, speech):
    quiet = np.zeros_like(speech)
    encode(tmp_path / "out of phase.mp3", [speech, -speech], "mp3", 44100, "stereo")
    encode(tmp_path / "right only.flac", [quiet, speech], "flac", 44100, "stereo")
    encode(tmp_path / "centre.ac3", [quiet, quiet, speech, quiet, quiet, quiet], "ac3", 48000, "5.1")
    encode(tmp_path / "really m4a.mp3", [speech], "aac", 48000, "mono", "mp4")
    encode(tmp_path / "talk.webm", [speech], "libopus", 48000, "mono")
    sf.write(tmp_path / "quiet with offset.wav", speech / 100 + 0.2, RATE, "FLOAT")
    audio = clean(tmp_path)
    assert len(audio.batches["b"].recordings) == 6
    for recording in audio.batches["b"].recordings:
        lag, likeness = lag_and_likeness(
            whole(audio, recording.name)[RATE // 10 : -RATE // 10], speech[RATE // 10 :]
        )
        assert lag < 0.03 and likeness > 0.9, recording.name
        assert not recording.damage


def test_files_joined_end_to_end_keep_their_timing(tmp_path, speech):
    (tmp_path / "parts").mkdir()
    encode(tmp_path / "parts/a.mp3", [speech], "mp3", 44100, "mono")
    encode(tmp_path / "parts/b.mp3", [speech, speech], "mp3", 48000, "stereo")
    (tmp_path / "x.mp3").write_bytes(b"".join(p.read_bytes() for p in sorted((tmp_path / "parts").iterdir())))
    (recording,) = clean(tmp_path).batches["b"].recordings
    assert recording.length == pytest.approx(2 * len(speech), abs=0.15 * RATE)
    assert not recording.damage


def test_damage_is_located_and_the_rest_is_used(tmp_path, speech):
    encode(tmp_path / "x.mp3", [speech], "mp3", 44100, "mono")
    data = bytearray((tmp_path / "x.mp3").read_bytes())
    data[len(data) // 2 : len(data) // 2 + 3000] = np.random.default_rng(0).bytes(3000)
    (tmp_path / "x.mp3").write_bytes(data)
    (recording,) = clean(tmp_path).batches["b"].recordings
    assert recording.length > 0.95 * len(speech)
    assert recording.damage[0][0] == pytest.approx(len(speech) / RATE / 2, abs=0.3)


def test_unusable_files_are_rejected_with_the_cause(tmp_path, speech):
    (tmp_path / "empty.mp3").touch()
    (tmp_path / "page.mp3").write_text("<html>Not found</html>")
    (tmp_path / "list.m3u8").write_text(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nmissing.ts\n#EXT-X-ENDLIST\n"
    )
    sf.write(tmp_path / "silence.wav", np.zeros(3 * RATE), RATE)
    sf.write(tmp_path / "tick.wav", speech[RATE : RATE + 100], RATE)
    for name in ("talk.wav", "twice.wav"):
        sf.write(tmp_path / name, speech, RATE)
    batch = clean(tmp_path).batches["b"]
    assert [recording.name for recording in batch.recordings] == ["talk.wav"]
    assert {row.recording: row.reason.split(":")[0] for row in batch.rejected} == {
        "empty.mp3": "empty file",
        "page.mp3": "not audio",
        "list.m3u8": "not audio",
        "silence.wav": "silent",
        "tick.wav": "too short",
        "twice.wav": "duplicate",
    }


@pytest.mark.parametrize("rate", [22050, 24000])
def test_speech_reaches_the_loudness_despite_a_click(tmp_path, speech, rate):
    samples = speech / 30
    samples[100] = 1
    sf.write(tmp_path / "x.wav", samples, RATE, "FLOAT")
    audio = clean(tmp_path, rate)
    stored, stored_rate = sf.read(tmp_path / "b" / "audio.flac")
    assert stored_rate == rate
    assert len(stored) == pytest.approx(len(speech) * rate / RATE, abs=2)
    assert np.abs(stored).max() < 0.9
    meter = FilterChain([LOUDNESS_METER], rate)
    list(meter([whole(audio, "x.wav")]))
    assert meter.lufs == pytest.approx(-23, abs=0.3)


def test_rumble_and_the_highest_treble_are_cut(tmp_path):
    time = np.arange(2 * RATE) / RATE
    sf.write(tmp_path / "x.wav", sum(0.2 * np.sin(2 * np.pi * hz * time) for hz in (20, 1000, 10800)), RATE)
    spectrum = np.abs(np.fft.rfft(whole(clean(tmp_path), "x.wav")[RATE // 2 :][:RATE]))
    assert max(spectrum[20], spectrum[10800]) < spectrum[1000] / 20


def test_denoising_lowers_the_noise_and_keeps_the_timing(tmp_path, speech):
    sf.write(tmp_path / "x.wav", mix(np.pad(speech, (0, RATE)), hiss(), 25), RATE)
    plain = whole(clean(tmp_path), "x.wav")
    denoised = whole(clean(tmp_path, denoise=True), "x.wav")
    assert len(denoised) == len(plain)
    assert lag_and_likeness(denoised, plain)[0] == 0
    assert decibels(denoised[-RATE:]) < decibels(plain[-RATE:]) - 5
