"""The speech service on loopback, with OpenAI's client and with Chromium."""

import asyncio
import io
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import numpy as np
import openai
import pytest
import soundfile as sf
from browser import page  # noqa: F401

from voicemill import Voice, VoicemillError
from voicemill.speech.formats import FORMATS, encoded
from voicemill.speech.service import speech
from voicemill.speech.service.server import listen, make_app, make_server, serve
from voicemill.speech.service.workers import Workers

SPEECH = "/v1/audio/speech"
HELLO = {"input": "Hello there.", "voice": "john"}
LONG = {"input": "This goes on for a while. " * 30, "voice": "john", "response_format": "pcm"}


@pytest.fixture
def voice(built):
    return Voice.load(built.results / "voice", threads=1)


@pytest.fixture
def start(voice):
    """Starts a server, and returns a client for it."""
    with ExitStack() as stack:

        def start(key=None, origins=(), max_requests=32):
            listener = stack.enter_context(listen("127.0.0.1", 0, key))
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            server = make_server(make_app(voice, key, origins, 1000, max_requests))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return stack.enter_context(httpx.Client(base_url=url, timeout=120, trust_env=False))

        yield start


@pytest.fixture
def gate(voice, start):
    """The voice makes no piece after its first until this is set. Its `made` has those that it made."""
    gate, stream = threading.Event(), voice.stream
    gate.made = []

    def gated(*arguments, **how):
        for piece in stream(*arguments, **how):
            gate.made.append(piece)
            yield piece
            assert gate.wait(120)

    voice.stream = gated
    yield gate
    gate.set()


def speech_api(client, key="unused"):
    url = str(client.base_url.join("/v1"))
    return openai.OpenAI(
        base_url=url, api_key=key, max_retries=0, http_client=openai.DefaultHttpxClient(trust_env=False)
    ).audio.speech


def wait_until_idle(client):
    for _ in range(2400):
        if client.get("/health").json() == {"status": "ok", "requests": 0}:
            return
        time.sleep(0.05)
    pytest.fail("A request never ended.")


def test_openais_client_gets_each_format(start, voice):
    api = speech_api(start())
    for name, kind in FORMATS.items():
        reply = api.create(model="tts-1", **HELLO, response_format=name, instructions="Be calm.")
        assert reply.response.headers["content-type"] == kind.media_type
        assert reply.content == b"".join(encoded(voice.stream("Hello there.", "john"), 22050, kind))
    assert api.create(model="any", **HELLO).response.headers["content-type"] == "audio/mpeg"
    how = {"speed": 1.5, "response_format": "wav", "extra_body": {"seed": 4, "pause": 1}}
    reply = api.create(model="any", input="One. Two.", voice={"id": "007"}, **how)
    expected = voice.say("One. Two.", "007", speed=1.5, seed=4, pause=1)
    np.testing.assert_allclose(sf.read(io.BytesIO(reply.content))[0], expected, atol=1e-4)
    with pytest.raises(openai.BadRequestError, match=r"Unknown speaker .*john \(id 1\)"):
        api.create(model="any", input="Hello.", voice="alloy")


def test_sound_arrives_before_the_rest_is_made(start, gate):
    with speech_api(start()).with_streaming_response.create(model="any", **LONG) as reply:
        chunks = reply.iter_bytes()
        assert next(chunks) and len(gate.made) == 1
        gate.set()
        assert sum(map(len, chunks)) > 30 * 2 * 24000


def test_a_client_that_hangs_up_stops_its_work(start, gate):
    client = start()
    with client.stream("POST", SPEECH, json=LONG) as reply:
        assert next(reply.iter_raw())
    wait_until_idle(client)
    gate.set()
    assert client.post(SPEECH, json=HELLO | {"input": "Hello there. " * 10}).is_success
    made = len(gate.made)
    gate.made.clear()
    assert client.post(SPEECH, json=HELLO | {"input": "Hello there. " * 10}).is_success
    assert made - len(gate.made) <= 2  # the first piece, and the one under way


def test_a_full_queue_refuses_at_once_and_recovers(start, gate):
    client = start(max_requests=1)
    with client.stream("POST", SPEECH, json=LONG):
        with pytest.raises(openai.RateLimitError, match="busy") as refused:
            speech_api(client).create(model="any", **HELLO)
        assert refused.value.response.headers["retry-after"] == "1"
    gate.set()
    wait_until_idle(client)
    assert client.post(SPEECH, json=HELLO).is_success


def test_a_client_that_stops_reading_loses_its_place(start, voice, monkeypatch):
    monkeypatch.setattr(speech, "PATIENCE", 0.1)
    voice.stream = lambda *_: itertools.repeat(np.zeros(100_000, np.float32))
    client = start()
    with client.stream("POST", SPEECH, json=LONG) as reply:
        wait_until_idle(client)
        with pytest.raises(httpx.RemoteProtocolError):  # so it cannot take a part for the whole
            reply.read()


def test_clients_at_once_get_what_each_would_alone(start):
    client = start()

    def speak(number):
        return (
            client.post(SPEECH, json={"input": f"Caller {number}.", "voice": number % 2})
            .raise_for_status()
            .content
        )

    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(speak, range(16))) == list(map(speak, range(16)))


def test_the_job_that_is_due_first_goes_first():
    async def order():
        workers, busy, free, done = Workers(1), threading.Event(), threading.Event(), []
        first = asyncio.create_task(workers.run(lambda: busy.set() or free.wait(120), 0))
        await asyncio.to_thread(busy.wait)
        jobs = [
            asyncio.create_task(workers.run(lambda due=due: done.append(due), due)) for due in (3, 1, 0, 2)
        ]
        await asyncio.sleep(0)
        jobs[2].cancel()
        await asyncio.wait([jobs[2]])
        free.set()
        await asyncio.wait([first, *jobs])
        return done

    assert asyncio.run(order()) == [1, 2, 3]


def test_bad_requests_are_told_why(start):
    client = start()
    for request, status, message in [
        ({"content": b"input=Hello"}, 400, "not JSON"),
        ({"content": b'{"input": "caf\xe9"}'}, 400, "not JSON"),
        ({"content": b"[" * 50_000}, 400, "not JSON"),
        ({"content": b'{"input": "Hi", "voice": "\\ud800"}'}, 400, "Unknown speaker"),
        ({"content": b'{"input": "Hi", "voice": "john", "speed": NaN}'}, 400, "speed must be"),
        ({"json": ["Hello."]}, 400, "`input`"),
        ({"json": HELLO | {"input": 5}}, 400, "`input`"),
        ({"json": HELLO | {"input": "😀"}}, 400, "no words"),
        ({"json": HELLO | {"voice": None}}, 400, "john (id 1)"),
        ({"json": HELLO | {"voice": ["john"]}}, 400, "Unknown speaker"),
        ({"json": HELLO | {"voice": "NA"}}, 400, "not selected"),
        ({"json": HELLO | {"response_format": ["wav"]}}, 400, "Unknown audio format"),
        ({"json": HELLO | {"stream_format": "sse"}}, 400, "`stream_format`"),
        ({"json": HELLO | {"input": "a" * 1001}}, 413, "1000 characters"),
        ({"content": iter([b" " * 10_000] * 10)}, 413, "1000 characters"),
    ]:
        reply = client.post(SPEECH, **request)
        assert reply.status_code == status and message in reply.json()["error"]["message"], request
    assert (client.get(SPEECH).status_code, client.get("/v1/other").status_code) == (405, 404)
    wait_until_idle(client)


def test_the_voices_are_listed(start):
    speakers = [{"name": "007", "id": 0}, {"name": "john", "id": 1}]
    listed = start().get("/v1/audio/voices").json()
    assert listed == {"voices": speakers, "sample_rate": 22050, "max_characters": 1000}


def test_a_key_guards_all_but_the_page_and_the_health_check(start):
    client = start(key="secret")
    for wrong in ("", "Bearer", "Bearer secre", "Basic secret", "Bearer sécret"):
        assert client.post(SPEECH, json=HELLO, headers={"Authorization": wrong.encode()}).status_code == 401
    assert [client.get(path).status_code for path in ("/v1/audio/voices", "/", "/health")] == [401, 200, 200]
    with pytest.raises(openai.AuthenticationError):
        speech_api(client, "other").create(model="any", **HELLO)
    assert speech_api(client, "secret").create(model="any", **HELLO).content
    assert client.get("/health", headers={"Host": "bot.example"}).is_success


def test_without_a_key_it_answers_only_to_loopback_names(start):
    client = start()
    for host, status in (
        ("localhost:80", 200),
        ("[::1]", 200),
        ("localhost.example", 403),
        ("127.0.0.1.example", 403),
    ):
        assert client.get("/v1/audio/voices", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"host": "0.0.0.0"}, "set VOICEMILL_API_KEY"),
        ({"port": 70000}, "port must be"),
        ({"origins": ["*"]}, "a scheme and a host"),
        ({"origins": ["https://example.org/chat"]}, "a scheme and a host"),
        ({"max_requests": 0}, "1 or more"),
    ],
)
def test_unsafe_or_wrong_options_are_refused(tmp_path, monkeypatch, changes, message):
    monkeypatch.setenv("VOICEMILL_API_KEY", " ")
    options = {"host": "127.0.0.1", "port": 0, "origins": [], "max_characters": 1, "max_requests": 1}
    with pytest.raises(VoicemillError, match=message):
        serve(tmp_path, **options | changes)


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0, None) as first, pytest.raises(VoicemillError, match="already in use"):
        listen("127.0.0.1", first.getsockname()[1], None)


def test_the_page_plays_each_speaker(start, voice, page):  # noqa: F811
    voice.speakers["<b>x</b>"] = voice.speakers.pop("007")
    page.goto(str(start(key="secret").base_url))
    page.get_by_text("needs its API key").wait_for()
    page.get_by_label("API key").fill("secret")
    page.get_by_role("button", name="Use key").click()
    page.get_by_label("Text").fill("Good morning to you.")
    for name in voice.speakers:
        played = page.locator("audio").evaluate_handle(
            "a => [new Promise(done => a.onended = () => done(a.duration))]"
        )
        page.get_by_role("button", name=name).click()
        seconds = len(voice.say("Good morning to you.", name)) / 22050
        assert played.evaluate("([ended]) => ended") == pytest.approx(seconds, abs=0.15)
    page.get_by_label("Text").fill("...")
    page.get_by_role("button", name="john").click()
    page.get_by_text("no words to speak").wait_for()


def test_a_page_of_another_origin_needs_leave(start, gate, page):  # noqa: F811
    gate.set()
    other = str(start().base_url).rstrip("/")
    page.goto(f"{other}/health")
    post = """([url, body, options]) => fetch(url, {method: "POST", body: JSON.stringify(body), ...options})
        .then(async reply => (await reply.blob()).size, () => "refused")"""
    with_key = {"headers": {"Content-Type": "application/json", "Authorization": "Bearer secret"}}
    closed = str(start().base_url.join(SPEECH))
    assert page.evaluate(post, [closed, HELLO, with_key]) == "refused"
    assert page.evaluate(post, [closed, HELLO, {"mode": "no-cors"}]) in (0, "refused")  # sent without asking
    assert not gate.made
    allowing = str(start(key="secret", origins=[other]).base_url.join(SPEECH))
    assert page.evaluate(post, [allowing, HELLO, with_key]) > 1000
