"""How Snakemake tells the train job to rent a GPU.

The settings travel in the environment. As parameters, they would make the model stale whenever they changed.
"""

import os

from voicemill.config import VastSettings
from voicemill.errors import VoicemillError
from voicemill.remote.access import check_access

VARIABLE = "VOICEMILL_VAST"


def choose_backend(backend: object, settings: VastSettings) -> None:
    """Before any job runs. `backend` is the train rule's resource of that name, if it has one."""
    os.environ.pop(VARIABLE, None)
    if backend == "vast":
        check_access(settings)
        os.environ[VARIABLE] = settings.model_dump_json()
    elif backend is not None:
        raise VoicemillError(f"The train rule's backend can only be vast, not {backend!r}.")


def rental_settings() -> VastSettings | None:
    """In the train job."""
    return VastSettings.model_validate_json(os.environ[VARIABLE]) if VARIABLE in os.environ else None
