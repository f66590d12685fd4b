"""Decoding a track packet by packet, past damage."""

from collections.abc import Iterator

import av
from av.container import InputContainer

# Joined MP3 files have tags in the middle. The decoder refuses them, but no sound is lost.
TAGS = (b"ID3", b"TAG", b"APETAGEX")
LARGEST_MP3_FRAME = 2881  # bytes


def frames(container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame | None]:
    """Decoded frames, with None for each part that is damaged."""
    clock = _Mp3Clock() if container.format.name == "mp3" else None
    try:
        for packet in container.demux(stream):
            try:
                decoded = packet.decode()
            except av.FFmpegError:
                decoded = None
            if clock and clock.is_in_tag(packet, decoded is None):
                continue
            if decoded is None and not bytes(packet).startswith(TAGS):
                yield None
            for frame in decoded or ():
                if clock and clock.shift and frame.pts is not None:
                    frame.pts += clock.shift
                yield frame
    except av.FFmpegError:  # a file that was cut off is good up to the cut
        yield None


class _Mp3Clock:
    """An MP3 file holds no times. FFmpeg counts packets, however many frames a damaged one once was."""

    def __init__(self) -> None:
        self.shift = 0  # what to add to FFmpeg's times
        self._bytes = self._ticks = self._tag_end = 0

    def is_in_tag(self, packet: av.Packet[av.AudioStream], is_refused: bool) -> bool:
        """Take note of a packet. The cover image in a tag looks like many damaged ones."""
        place, ticks = packet.pos or 0, packet.duration or 0
        if is_refused and bytes(packet).startswith(TAGS):
            # A 128-byte tag can end one file, before the long kind that begins the next.
            head = bytes(packet)[128 if bytes(packet).startswith(b"TAG") else 0 :]
            if head.startswith(b"ID3"):
                size = sum(byte << 7 * (3 - index) for index, byte in enumerate(head[6:10]))
                self._tag_end = place + packet.size - len(head) + 10 + size
        elif packet.size and place < self._tag_end:
            self.shift -= ticks
            return True
        elif not is_refused and packet.size <= LARGEST_MP3_FRAME:
            self._bytes, self._ticks = self._bytes + packet.size, self._ticks + ticks
        elif self._bytes:
            self.shift += round(packet.size * self._ticks / self._bytes) - ticks
        return False
