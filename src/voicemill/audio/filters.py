"""FFmpeg's filters over a stream of mono blocks."""

from collections.abc import Iterable, Iterator, Sequence

import av
import av.filter
import numpy as np

from voicemill.audio.levels import Samples

Filter = tuple[str, str]

LOUDNESS_METER: Filter = ("ebur128", "metadata=1")
SILENCE_LUFS = -70.0  # the meter's gate


def band_pass(low_hz: float, high_hz: float, rate: int) -> list[Filter]:
    # With a block size, FFmpeg also runs each filter backwards. The phase is then linear,
    # which keeps clipped peaks flat enough to be found.
    high_hz = min(high_hz, 0.49 * rate)
    return [("highpass", f"f={low_hz}:b=4096"), ("lowpass", f"f={high_hz}:b=4096")]


def denoiser(rate: int, noise_db: float) -> list[Filter]:
    # afftdn holds back two of its 12.5 ms hops.
    # Its own noise tracking removes little, so it is told the floor.
    delay, floor = 2 * (rate // 80), np.clip(noise_db + 6, -80, -20)
    return [("apad", f"pad_len={delay}"), ("afftdn", f"nr=15:nf={floor}"), ("atrim", f"start_sample={delay}")]


class FilterChain:
    """Call with blocks for filtered blocks. With LOUDNESS_METER in the chain, `lufs` covers all so far."""

    def __init__(self, filters: Sequence[Filter], rate: int) -> None:
        self.rate, self.lufs = rate, SILENCE_LUFS
        self._graph = graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_abuffer(format="fltp", sample_rate=rate, layout="mono"),
            *(graph.add(name, options) for name, options in filters),
            graph.add("aformat", "fltp"),
            graph.add("abuffersink"),
        ).configure()

    def __call__(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        position = 0
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(block[None], format="fltp", layout="mono")
            frame.sample_rate, frame.pts = self.rate, position
            position += len(block)
            yield from self._feed(frame)
        yield from self._feed(None)

    def _feed(self, frame: av.AudioFrame | None) -> Iterator[Samples]:
        self._graph.push(frame)
        parts = []
        try:
            while isinstance(result := self._graph.pull(), av.AudioFrame):
                self.lufs = float(result.metadata.get("lavfi.r128.I", self.lufs))
                parts.append(result.to_ndarray()[0])
        except (av.BlockingIOError, av.EOFError):
            if parts:
                yield np.concatenate(parts, dtype=np.float32)
