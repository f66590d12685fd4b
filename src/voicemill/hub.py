"""Downloading from Hugging Face, with a quick answer where there is no network."""

from collections.abc import Iterator
from contextlib import contextmanager

from voicemill.errors import VoicemillError

PATIENCE_SECONDS = (10, 60, 60, 60)  # first to connect: a hub that is only slow must not count as missing


@contextmanager
def downloading(what: str, otherwise: str = "") -> Iterator[None]:
    """Around the hub client's calls. Alone, it would retry for half a minute, or wait for minutes."""
    from huggingface_hub import constants, get_session

    try:
        get_session().head(constants.ENDPOINT, timeout=PATIENCE_SECONDS, follow_redirects=False)
    except Exception as error:  # the client's errors have no common base, and change with its HTTP library
        raise VoicemillError(
            f"{what} has to be downloaded, but {constants.ENDPOINT} cannot be reached ({_cause(error)}). "
            "Connect to the network and run the same command again; finished work is kept. For a machine "
            f"that stays offline, fetch it on another, and copy that one's cache to "
            f"{constants.HF_HUB_CACHE}. {otherwise}".rstrip()
        ) from None
    try:
        yield
    except Exception as error:
        raise VoicemillError(
            f"{what} could not be downloaded from {constants.ENDPOINT} ({_cause(error)}). "
            f"Check the name and the network, and run the same command again. {otherwise}".rstrip()
        ) from None


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
