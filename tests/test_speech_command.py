"""`voicemill say`, its formats, and the install that only speaks."""

import io
import os
import signal
import subprocess
import wave

import av
import httpx
import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import BIN, ROOT
from linked import group_names, link_packages

from voicemill import Voice
from voicemill.speech.formats import FORMATS, encoded, write_audio

TEXT = "The café opens at 9. Come early!"


@pytest.fixture(scope="module")
def voice(built):
    return Voice.load(built.results / "voice", threads=1)


@pytest.fixture
def command(built):
    return [BIN / "voicemill", "say", "--voice", built.results / "voice", "--speaker", "007"]


def heard(data):
    """By FFmpeg, which is told nothing of the format."""
    with av.open(io.BytesIO(data)) as container:
        resampler, stream = av.AudioResampler("flt", "mono", 22050), container.streams.audio[0]
        frames = [own for frame in [*container.decode(stream), None] for own in resampler.resample(frame)]
        return stream.codec.canonical_name, np.concatenate([frame.to_ndarray()[0] for frame in frames])


@pytest.mark.parametrize("name", ["wav", "mp3", "opus", "flac", "aac"])
def test_each_format_holds_the_speech_as_a_file_and_as_a_stream(voice, tmp_path, name):
    pieces, file = list(voice.stream(TEXT, "007")), tmp_path / f"out.{name.upper()}"
    expected, left = np.concatenate(pieces), iter(pieces)
    write_audio(file, pieces, 22050)
    stream = encoded(left, 22050, FORMATS[name])
    start = next(stream) + next(stream)
    assert len(start) > 1000 and len(list(left)) >= len(pieces) - 2  # it holds little back
    for data in (file.read_bytes(), b"".join(encoded(pieces, 22050, FORMATS[name]))):
        codec, found = heard(data)
        assert codec == {"wav": "pcm_s16le"}.get(name, name)
        delay = np.correlate(np.pad(found, (0, 2000))[:12000], expected[:10000]).argmax()
        assert np.corrcoef(found[delay:][: len(expected)], expected)[0, 1] > 0.95
    if name != "aac":  # which libsndfile does not read
        padding = 576 / 22050 if name == "mp3" else 0  # its last frame is filled up
        assert sf.info(file).duration == pytest.approx(len(expected) / 22050, abs=0.01 + padding)


def test_two_writers_of_one_file_both_finish_and_keep_it_private(tmp_path):
    path, piece = tmp_path / "out.wav", np.zeros(1000, np.float32)
    path.touch(0o600)

    def interrupted():
        yield piece
        write_audio(path, [piece], 22050)
        yield piece

    write_audio(path, interrupted(), 22050)
    assert (sf.info(path).frames, path.stat().st_mode & 0o777, [*tmp_path.iterdir()]) == (
        2000,
        0o600,
        [path],
    )


def test_pcm_is_at_24000_hz(voice):
    samples = voice.say(TEXT, "007")
    found = np.frombuffer(b"".join(encoded([samples], 22050, FORMATS["pcm"])), "<i2") / 32768
    np.testing.assert_allclose(found[:30000], soxr.resample(samples, 22050, 24000)[:30000], atol=0.02)
    assert len(found) == pytest.approx(len(samples) * 24000 / 22050, abs=2)


def test_arguments_a_file_and_stdin_say_the_same(command, voice, tmp_path):
    expected = voice.say(TEXT, "007", speed=1.2, pause=0.5, seed=3)
    command += ["--speed", "1.2", "--pause", "0.5", "--seed", "3"]
    (tmp_path / "text.txt").write_text(f"{TEXT}\r\n", "utf-16")
    subprocess.run([*command, *TEXT.split(), "-o", tmp_path / "a.wav"], check=True)
    for data in (
        (tmp_path / "a.wav").read_bytes(),
        subprocess.check_output([*command, "--file", tmp_path / "text.txt", "--format", "flac"]),
        subprocess.check_output([*command, "-o", "-"], input=TEXT.encode("utf-8-sig")),
    ):
        np.testing.assert_allclose(heard(data)[1], expected, atol=1e-4)


def test_stdout_that_is_a_new_file_gets_a_whole_header(command, tmp_path):
    for name, mode in (("new.wav", "wb"), ("appended.wav", "ab")):
        with (tmp_path / name).open(mode) as file:
            subprocess.run([*command, "Hi."], stdout=file, check=True)
    new, appended = ((tmp_path / name).read_bytes() for name in ("new.wav", "appended.wav"))
    with wave.open(str(tmp_path / "new.wav")) as sound:
        assert 2 * sound.getnframes() == len(new) - 44 > 0
    assert appended[44:] == new[44:]


def test_stdin_is_spoken_while_it_is_open(command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b"Here is the first sentence. And then comes the")
        process.stdin.flush()
        assert process.stdout.read(20000).startswith(b"RIFF")
        process.stdin.close()
        assert process.stdout.read() and process.wait() == 0


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["Hi", "-o", "out.txt"], b"", "End it in .wav, .mp3"),
        (["Hi", "--format", "wma"], b"", "Unknown audio format"),
        (["Hi", "--format", "wav", "-o", "pipe"], b"", "not a plain file"),
        (["Hi", "--file", "old.wav"], b"", "not both"),
        (["--file", "absent.txt"], b"", "Cannot read absent.txt"),
        ([], b"...", "no words"),
        (["-o", "old.wav"], b"It begins well. " * 2 + b"Caf\xe9 ", "not UTF-8"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(command, tmp_path, arguments, stdin, message):
    (tmp_path / "old.wav").write_text("old")
    os.mkfifo(tmp_path / "pipe")
    result = subprocess.run([*command, *arguments], input=stdin, cwd=tmp_path, capture_output=True)
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.startswith(b"Error: ") and message in result.stderr.decode()
    assert {path.name for path in tmp_path.iterdir()} == {"old.wav", "pipe"}
    assert (tmp_path / "old.wav").read_text() == "old"


def test_the_packages_in_speak_txt_are_enough(built, tmp_path):
    """In an environment of only those, which are linked from this one."""
    names = group_names("speak")
    assert not names & {"torch", "espnet", "snakemake"}
    (link_packages(tmp_path, names) / "voicemill").symlink_to(ROOT / "src" / "voicemill")
    voicemill, folder = [tmp_path / "bin/python", "-I", "-m", "voicemill"], built.results / "voice"

    (tmp_path / "text.md").write_text("# Hi\n\nIt is **$5**, see [this](https://example.org).")
    say = ["say", "--voice", folder, "--speaker", "john", "-f", tmp_path / "text.md", "--format", "opus"]
    assert heard(subprocess.check_output([*voicemill, *say]))[1].std() > 0.01

    serve = ["serve", "--voice", folder, "--port", "0"]
    with subprocess.Popen([*voicemill, *serve], stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            body = {"input": TEXT, "voice": "john"}
            response = httpx.post(f"{url}/v1/audio/speech", json=body, timeout=120, trust_env=False)
            assert heard(response.content)[0] == "mp3"
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)
