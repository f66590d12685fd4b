"""Whisper over many short clips, packed to fill its 30 s window."""

import ctypes
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import PackageNotFoundError, distribution
from itertools import batched
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_ctranslate2_storage, get_suppressed_tokens

from voicemill.audio.levels import ANALYSIS_RATE, Samples

log = logging.getLogger(__name__)

# In a fuller window Whisper takes the last phrase to be cut off, and leaves it out.
WINDOW_SECONDS = 28.5
GAP_SECONDS = 0.3  # of silence between clips, so that each word clearly belongs to one
MAX_TOKENS = 224
BATCH_WINDOWS = 8
# Each window of a batch takes its own memory. These keep a job under 1 GB, up to Whisper small.
CPU_WINDOWS, CPU_WINDOWS_OF_LARGER, LARGER_BYTES = 4, 2, 150e6
MAX_POSITIONS = 448  # of the decoder
# Whisper leaves out fillers and false starts, unless the text before has some.
VERBATIM = "Um, so I was, uh, I was th- thinking about, er, nineteen eighty four, and, and, well, here it is."


@dataclass(frozen=True)
class Word:
    text: str  # with its leading space and its punctuation
    start: float  # seconds into its clip
    end: float
    probability: float
    filler: float = 0  # the probability that an "um" or "uh" came before it, or in its place


@dataclass(frozen=True, eq=False)
class Window:
    """Some clips that were heard together."""

    words: dict[int, list[Word]]  # by the clip's index, in the window's order
    encoded: np.ndarray  # (1, frames, channels)


def pack(seconds: Sequence[float]) -> list[list[int]]:
    """Share clips out, by index, among few windows. Each window keeps the clips' order."""
    windows: list[list[int]] = []
    used: list[float] = []
    for index, length in enumerate(seconds):
        # Neighbouring clips give each other context, so the newest window is the first choice.
        for number in reversed(range(len(windows))):
            if used[number] + length <= WINDOW_SECONDS:
                break
        else:
            number = len(windows)
            windows.append([])
            used.append(0.0)
        windows[number].append(index)
        used[number] += length + GAP_SECONDS
    return windows


class Whisper:
    def __init__(self, model: Path, threads: int, spell_numbers: bool) -> None:
        device = "cuda" if _gpu_is_usable() else "cpu"
        log.info("Whisper runs on %s", device)
        self._model = WhisperModel(str(model), device, compute_type="auto", cpu_threads=threads)
        on_cpu = CPU_WINDOWS_OF_LARGER if (model / "model.bin").stat().st_size > LARGER_BYTES else CPU_WINDOWS
        self._batch = on_cpu if device == "cpu" else BATCH_WINDOWS
        self._tokenizer = Tokenizer(
            self._model.hf_tokenizer, self._model.model.is_multilingual, "transcribe", "en"
        )
        self._prompt = self._model.get_prompt(self._tokenizer, [], without_timestamps=True)
        self._verbatim = self._model.get_prompt(
            self._tokenizer, self._tokenizer.encode(f" {VERBATIM}"), without_timestamps=True
        )
        vocabulary = self._model.hf_tokenizer.get_vocab(with_added_tokens=False)
        # Without digits Whisper writes a number as it was spoken: 2021 can be said in two ways.
        numerals = [
            token for text, token in vocabulary.items() if spell_numbers and re.search(r"[0-9$%]", text)
        ]
        self._suppressed = list(get_suppressed_tokens(self._tokenizer, [-1, *numerals]))
        # "Ġ" is the vocabulary's leading space.
        self._marks = [token for text, token in vocabulary.items() if re.fullmatch(r'Ġ?[.,!?;:"-]+', text)]
        self._marks.append(self._tokenizer.eot)
        self._fillers = [token for text, token in vocabulary.items() if re.fullmatch("Ġ[Uu](m+|h+m?)", text)]
        self._cases = defaultdict(list)
        for text, token in vocabulary.items():
            self._cases[text.lower()].append(token)

    def hear(self, clips: Sequence[Samples]) -> list[list[Word]]:
        """The words of each clip. Clips are at ANALYSIS_RATE."""
        heard = {index: words for window in self.windows(clips) for index, words in window.words.items()}
        return [heard[index] for index in range(len(clips))]

    def windows(self, clips: Sequence[Samples], verbatim: bool = False) -> Iterator[Window]:
        gap = np.zeros(round(GAP_SECONDS * ANALYSIS_RATE), np.float32)
        for windows in batched(pack([len(clip) / ANALYSIS_RATE for clip in clips]), self._batch):
            sounds = [
                np.concatenate([part for i in window for part in (clips[i], gap)]) for window in windows
            ]
            decoded = self._decode(sounds, self._verbatim if verbatim else self._prompt)
            for window, (words, encoded) in zip(windows, decoded, strict=True):
                heard: dict[int, list[Word]] = {index: [] for index in window}
                starts = np.cumsum([0, *(len(clips[i]) + len(gap) for i in window[:-1])]) / ANALYSIS_RATE
                for word in words:
                    # A word's start takes in the silence before it, so its end says where it belongs.
                    place = int(np.searchsorted(starts[1:] - 0.05, word.end))
                    start, end = max(0, word.start - starts[place]), word.end - starts[place]
                    heard[window[place]].append(replace(word, start=start, end=end))
                yield Window(heard, encoded)

    def surprise(self, window: Window, words: Sequence[str]) -> list[list[float]]:
        """How unlikely each token of each word is, in nats, as what this window says next."""
        tokens = [self._tokenizer.encode(f" {word}") for word in words]
        text = [token for word in tokens for token in word][: MAX_POSITIONS - len(self._verbatim) - 1]
        # `align` adds the prompt's last token itself. Its word times are not needed, so it gets few frames.
        (result,) = self._model.model.align(
            get_ctranslate2_storage(window.encoded), self._verbatim[:-1], [text], 100
        )
        nats = iter(-np.log(np.maximum(result.text_token_probs, 1e-30)))
        return [[float(next(nats, np.inf)) for _ in word] for word in tokens]

    def _decode(
        self, sounds: Sequence[Samples], prompt: list[int]
    ) -> Iterator[tuple[list[Word], np.ndarray]]:
        """The words of each window, timed from the window's start, and the encoder's output."""
        model, extractor = self._model, self._model.feature_extractor
        features = [pad_or_trim(extractor(pad_or_trim(sound, extractor.n_samples))) for sound in sounds]
        # Decoding gains from a batch. Encoding only outgrows the caches.
        windows = [model.model.encode(get_ctranslate2_storage(own[None]), to_cpu=True) for own in features]
        states = np.concatenate([np.array(window) for window in windows])
        encoded = get_ctranslate2_storage(states)
        results = model.model.generate(
            encoded,
            [prompt] * len(sounds),
            beam_size=1,
            max_length=2 * MAX_TOKENS,  # CTranslate2 gives half of this to new tokens
            suppress_tokens=self._suppressed,
            return_logits_vocab=True,
        )
        steps = [
            [
                (token, self._probabilities(token, logits))
                for token, logits in zip(result.sequences_ids[0], result.logits[0], strict=False)
                if token < self._tokenizer.eot
            ]
            for result in results
        ]
        tokens = [[token for token, _ in window] for window in steps]
        frames = [len(sound) // extractor.hop_length for sound in sounds]
        aligned = model.find_alignment(self._tokenizer, tokens, encoded, frames)
        for window, pieces, state in zip(steps, aligned, states, strict=True):
            yield _words(pieces, iter(probabilities for _, probabilities in window)), state[None]

    def _probabilities(self, token: int, logits: ctranslate2.StorageView) -> tuple[float, float]:
        """How sure Whisper is of a token, whatever its case and the punctuation before it, and of a filler.

        Doubt about a comma is no doubt about what was said, and would drown out the doubt that is.
        """
        if token in self._marks:
            return 1.0, 0.0
        scores = np.array(logits.to_device(ctranslate2.Device.cpu).to(ctranslate2.DataType.float32)).ravel()
        scores[self._marks] = -np.inf
        odds = np.exp(scores - scores.max())
        cases, total = self._cases[self._model.hf_tokenizer.id_to_token(token).lower()], odds.sum()
        return float(odds[cases].sum() / total), float(odds[self._fillers].sum() / total)


def _words(pieces: Sequence[dict], probabilities: Iterator[tuple[float, float]]) -> list[Word]:
    """Join the aligner's pieces, which have punctuation and endings such as 's apart."""
    words: list[Word] = []
    for piece in pieces:
        own = [next(probabilities) for _ in piece["tokens"]]
        probability, filler = float(np.prod([p for p, _ in own])), max((p for _, p in own), default=0)
        word = Word(piece["word"], piece["start"], piece["end"], probability, filler)
        spoken = any(map(str.isalnum, word.text))
        if words and not (spoken and word.text.startswith(" ")):
            last = words.pop()
            end = word.end if spoken else last.end
            word = Word(last.text + word.text, last.start, end, last.probability * probability, last.filler)
        words.append(word)
    return words


def _gpu_is_usable() -> bool:
    if not ctranslate2.get_cuda_device_count():
        return False
    # CTranslate2 wants CUDA 12's cuBLAS, which torch does not bring, and does not look in site-packages.
    try:
        for name in ("libcublasLt.so.12", "libcublas.so.12"):
            ctypes.CDLL(str(distribution("nvidia-cublas-cu12").locate_file(f"nvidia/cublas/lib/{name}")))
    except (OSError, PackageNotFoundError) as error:
        log.warning("there is a GPU, but cuBLAS 12 did not load: %s", error)
        return False
    return True
