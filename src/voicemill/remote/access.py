"""What must be there before anything is rented. Light to import."""

import os
import re
import shutil
from pathlib import Path

from voicemill.config import VastSettings
from voicemill.errors import VoicemillError

KEY_VARIABLE = "VAST_API_KEY"


def api_url() -> str:
    return (os.environ.get("VAST_URL") or "https://console.vast.ai").rstrip("/")


def api_key() -> str:
    """From where Vast.ai's own command takes it."""
    file = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "vastai", "vast_api_key")
    key, source = os.environ.get(KEY_VARIABLE, "").strip(), KEY_VARIABLE
    if not key and file.is_file():
        key, source = file.read_text("utf-8-sig", errors="replace").strip(), str(file)
    if not key:
        raise VoicemillError(f"There is no Vast.ai API key. Put it in {KEY_VARIABLE} or in {file}.")
    # An HTTP library would quote a malformed header in its error.
    if not re.fullmatch(r"[!-~]+", key):
        raise VoicemillError(f"{source} should hold the Vast.ai API key alone, as one word of plain text.")
    return key


def check_access(settings: VastSettings) -> float:
    """Return the cap, or name all that is missing."""
    faults = []
    if settings.max_dollars is None:
        faults.append(
            "Nothing is rented without a cap. Set vast.max_dollars in config.yaml, "
            "or add: --config 'vast={max_dollars: 2}'"
        )
    try:
        api_key()
    except VoicemillError as error:
        faults.append(str(error))
    if missing := [name for name in ("ssh", "ssh-keygen", "rsync") if not shutil.which(name)]:
        faults.append(
            f"Training on Vast.ai needs {' and '.join(missing)}. Install OpenSSH's client and rsync."
        )
    if faults or settings.max_dollars is None:
        raise VoicemillError("\n".join(faults))
    return settings.max_dollars
