from itertools import pairwise

import numpy as np
import pytest
from helpers import RATE, candidates, music

from voicemill.config import SegmentSettings
from voicemill.corpus.cuts import group
from voicemill.demo.recordings import episode


def trimmed(sentence):
    loud = np.flatnonzero(np.abs(sentence) > 0.03)
    return sentence[loud[0] : loud[-1]]


def test_cuts_fall_in_the_pauses(tmp_path, john):
    sentences = [np.pad(trimmed(sentence), RATE // 2) for sentence in john[:6]]
    _, found = candidates(tmp_path, talk=np.concatenate(sentences))
    edges = np.cumsum([0, *map(len, sentences)]) / RATE
    assert len(found.clips) == 6
    for clip, (start, end) in zip(found.clips, pairwise(edges), strict=True):
        assert start + 0.25 < clip.start < start + 0.5
        assert end - 0.5 < clip.end < end - 0.25


def test_speech_without_pauses_is_still_cut(tmp_path, john):
    speech = np.concatenate([trimmed(sentence) for sentence in john[:14]])
    _, found = candidates(tmp_path, talk=speech)
    assert all(2 <= clip.seconds <= 12 for clip in found.clips)
    assert sum(clip.seconds for clip in found.clips) > 0.93 * len(speech) / RATE > 24


def test_a_file_that_breaks_off_inside_a_word_has_an_unsure_edge(tmp_path, john):
    sentence = np.concatenate([trimmed(john[0]), trimmed(john[1])])
    vowel = 3 * RATE + np.abs(sentence[3 * RATE :]).argmax()
    _, found = candidates(tmp_path, broken=sentence[:vowel], whole=trimmed(john[0]))
    assert {clip.recording: clip.pause_after for clip in found.clips} == {"broken.wav": 0, "whole.wav": 1}


def test_music_is_not_speech(tmp_path, john):
    _, found = candidates(tmp_path, tune=music(), show=np.concatenate([music(5), episode(john[:2])]))
    assert {clip.recording for clip in found.clips} == {"show.wav"}
    assert found.clips[0].start > 5
    rows = [(row.recording, row.start, row.reason) for row in found.rejected]
    assert ("tune.wav", None, "music only: no speech") in rows
    assert ("show.wav", 0, "no speech") in rows


def test_short_pieces_join_across_the_shorter_pause(settings):
    cuts, dropped = group([(1, 4), (4.9, 5.4), (5.9, 9), (20, 20.5)], 30, settings.segment)
    assert [(cut.start, cut.end) for cut in cuts] == [(0.9, 4.1), (4.8, 9.1)]
    assert dropped == [(20, 20.5)]


@pytest.mark.parametrize("seed", range(20))
def test_grouping_keeps_its_invariants(seed):
    rng = np.random.default_rng(seed)
    shortest = rng.uniform(0.5, 4)
    settings = SegmentSettings(min_seconds=shortest, max_seconds=shortest + rng.uniform(1.5, 12))
    pieces = np.cumsum(np.stack([rng.exponential(0.5, 60), rng.uniform(0.1, 4, 60)], 1)).reshape(-1, 2)
    pieces = [tuple(piece) for piece in pieces.tolist()]
    cuts, dropped = group(pieces, pieces[-1][1], settings)
    assert sorted([*dropped, *(piece for cut in cuts for piece in cut.pieces)]) == pieces
    assert all(settings.min_seconds <= cut.end - cut.start <= settings.max_seconds + 1e-6 for cut in cuts)
    assert all(cut.longest_pause <= 1 for cut in cuts)
    assert all(before.end <= after.start for before, after in pairwise(cuts))
