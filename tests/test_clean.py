import av
import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import RATE, candidates, clean, decibels, hiss, mix, music

from voicemill.audio import containers, decode
from voicemill.audio.filters import LOUDNESS_METER, FilterChain
from voicemill.corpus import clean as cleaning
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
    assert recording.length == pytest.approx(len(speech), abs=0.15 * RATE)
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


def assert_is(audio, name, speech, likeness=0.95):
    lag, found = lag_and_likeness(whole(audio, name), speech)
    assert lag < 0.03 and found > likeness, name


def write_tracks(path, tracks, codec="pcm_s16le", cover=False):
    """`tracks` are (samples, language)."""
    with av.open(path, "w") as out:
        if cover:
            picture = out.add_stream("mjpeg", 1, width=16, height=16, pix_fmt="yuvj420p")
        streams = [out.add_stream(codec, RATE, layout="mono") for _ in tracks]
        for stream, (_, language) in zip(streams, tracks, strict=True):
            stream.metadata["language"] = language
        if cover:
            out.mux([*picture.encode(av.VideoFrame(16, 16, "yuvj420p")), *picture.encode(None)])
        for stream, (samples, _) in zip(streams, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            out.mux([*stream.encode(frame), *stream.encode(None)])


@pytest.mark.parametrize(("count", "place"), [(2, 0), (3, 2), (4, 3), (6, 3), (6, 5), (8, 6), (11, 10)])
def test_speech_is_found_in_any_one_channel_among_music_and_noise(tmp_path, john, count, place):
    speech = episode(john[:1])
    channels = np.zeros((len(speech), count))
    channels[:, place - 1] = np.resize(music(), len(speech))
    channels[:, place - 2] = np.resize(hiss(), len(speech)) / 30
    channels[:, place] = speech
    sf.write(tmp_path / "x.wav", channels, RATE)
    assert_is(clean(tmp_path), "x.wav", speech)


def test_a_side_channel_of_a_named_layout(tmp_path, speech):
    encode(tmp_path / "x.flac", [0 * speech] * 7 + [speech], "flac", 48000, "7.1")
    assert_is(clean(tmp_path), "x.flac", speech)


def test_two_people_on_their_own_channels_are_both_kept(tmp_path, john, linda):
    left, right = np.pad(john[0], (0, len(linda[0]))), np.pad(linda[0], (len(john[0]), 0))
    sf.write(tmp_path / "x.wav", np.stack([left, right, 0 * left], 1), RATE)
    assert_is(clean(tmp_path), "x.wav", left + right)


def test_the_track_with_the_speech_is_used(tmp_path, john, linda):
    speech, dub = episode(john[:1]), episode(linda[:1])
    write_tracks(tmp_path / "stream.mkv", [(0 * speech, "und"), (music(3), "und"), (speech, "und")])
    write_tracks(tmp_path / "film.mkv", [(dub, "ger"), (speech, "eng")], cover=True)
    write_tracks(tmp_path / "commentary.mp4", [(speech, "eng"), (dub, "eng")], "aac", cover=True)
    audio = clean(tmp_path)
    for name in ("stream.mkv", "film.mkv", "commentary.mp4"):
        assert_is(audio, name, speech, 0.9)


def test_tags_in_an_old_encoding_do_no_harm(tmp_path, speech):
    with sf.SoundFile(tmp_path / "x.wav", "w", RATE, 1) as file:
        file.title = "cafe"
        file.write(speech)
    (tmp_path / "x.wav").write_bytes((tmp_path / "x.wav").read_bytes().replace(b"cafe", b"caf\xe9", 1))
    assert_is(clean(tmp_path), "x.wav", speech)


@pytest.mark.parametrize("scale", [0.01, 1, 32768])
@pytest.mark.parametrize("wild", [[np.nan, np.inf, -np.inf], [1e33], [50, -1e6]])
def test_wild_floats_change_nothing(tmp_path, speech, scale, wild):
    sf.write(tmp_path / "plain.wav", speech, RATE, "FLOAT")
    samples = np.stack([speech, speech], 1) * scale
    samples[RATE * np.arange(1, len(wild) + 1), 1] = np.multiply(wild, max(1, scale))
    sf.write(tmp_path / "wild.wav", samples, RATE, "FLOAT")
    audio = clean(tmp_path)
    assert decibels(whole(audio, "wild.wav") - whole(audio, "plain.wav")) < decibels(speech) - 35
    assert not any(recording.damage for recording in audio.batches["b"].recordings)


def test_a_run_of_bad_floats_is_damage(tmp_path, speech):
    samples = speech.copy()
    samples[3 * RATE : 3 * RATE + 500] = np.nan
    sf.write(tmp_path / "x.wav", samples, RATE, "FLOAT")
    (recording,) = clean(tmp_path).batches["b"].recordings
    assert recording.damage[0][0] == pytest.approx(3, abs=0.25) and recording.length == len(speech)


@pytest.mark.parametrize("fill", [bytes, np.random.default_rng(1).bytes])
def test_speech_after_damage_in_an_mp3_keeps_its_time(tmp_path, speech, fill):
    write_tracks(tmp_path / "x.mp3", [(speech, "eng")], "libmp3lame")
    data = bytearray((tmp_path / "x.mp3").read_bytes())
    data[5000:9000] = fill(4000)
    (tmp_path / "x.mp3").write_bytes(data)
    assert_is(clean(tmp_path), "x.mp3", np.concatenate([0 * speech[: 3 * RATE], speech[3 * RATE :]]), 0.7)


def test_a_cover_image_between_joined_files_adds_no_time(tmp_path, speech):
    write_tracks(tmp_path / "x.mp3", [(speech, "eng")], "libmp3lame")
    data, tag = (
        (tmp_path / "x.mp3").read_bytes(),
        b"ID3\4\0\0\0\4\0\0" + np.random.default_rng(0).bytes(65536),
    )
    (tmp_path / "x.mp3").write_bytes(data + tag + data[data.index(b"\xff\xf3") :])
    (recording,) = clean(tmp_path).batches["b"].recordings
    assert recording.length == pytest.approx(2 * len(speech), abs=0.3 * RATE)


def test_music_alone_is_named_as_such(tmp_path):
    _, found = candidates(tmp_path, tune=music(), wind=hiss() / 10)
    assert {row.recording: row.reason for row in found.rejected} == {
        "tune.wav": "music only: no speech",
        "wind.wav": "no speech",
    }


@pytest.mark.parametrize("denoise", [False, True])
def test_a_recording_too_long_for_the_spool_comes_out_the_same(tmp_path, speech, monkeypatch, denoise):
    sf.write(tmp_path / "a long one.wav", speech, RATE)
    sf.write(tmp_path / "b short one.wav", speech[: 2 * RATE], RATE)
    clean(tmp_path, denoise=denoise)
    spooled = sf.read(tmp_path / "b" / "audio.flac")[0]
    monkeypatch.setattr(cleaning, "SPOOL_BYTES", 4 * 7 * RATE)
    clean(tmp_path, denoise=denoise)
    np.testing.assert_allclose(sf.read(tmp_path / "b" / "audio.flac")[0], spooled, atol=denoise / 1000)


def test_a_day_of_sound_is_refused_before_it_is_decoded(tmp_path):
    sf.write(tmp_path / "x.wav", np.zeros(25 * 3600 * 100), 100, "PCM_U8")
    with pytest.raises(containers.UnusableAudio, match="too long: over 24 hours"):
        next(iter(decode.Decoder(tmp_path / "x.wav", RATE)))


def test_the_limit_goes_by_the_sound_and_not_by_the_header(tmp_path, speech, monkeypatch):
    path = tmp_path / "x.flac"
    sf.write(path, speech, RATE)
    data = bytearray(path.read_bytes())

    def claim(seconds):
        data[22:26] = int(seconds * RATE).to_bytes(4)
        path.write_bytes(data)
        with containers.opened(path) as container:
            assert containers.stated_seconds(container) == seconds

    claim(30 * 3600)
    assert_is(clean(tmp_path), "x.flac", speech)
    claim(1)
    monkeypatch.setattr(decode, "OVERRUN_SECONDS", 1)
    monkeypatch.setattr(decode, "MAX_SECONDS", 8)
    with pytest.raises(containers.UnusableAudio, match="too long"):
        next(iter(decode.Decoder(path, RATE)))  # a block is 6 s long


def test_a_wav_file_that_outgrew_its_header_is_read_to_its_end(tmp_path, speech):
    sf.write(tmp_path / "x.wav", speech, RATE)
    data = (tmp_path / "x.wav").read_bytes()
    sf.write(tmp_path / "x.wav", speech[:RATE], RATE)
    (tmp_path / "x.wav").write_bytes((tmp_path / "x.wav").read_bytes()[:44] + data[44:])
    (tmp_path / "tagged.wav").write_bytes(data + b"ID3\4\0\0\0\4\0\0" + bytes(65536))
    assert [recording.length for recording in clean(tmp_path).batches["b"].recordings] == [len(speech)] * 2
