"""What an instance has in place of the image's uv, the GPU and a clock of its own."""

import os
import re
import shlex
import shutil
from pathlib import Path

from linked import link_packages, pinned_names

from voicemill.remote.host import REQUIREMENTS

UV = """#!/bin/bash
set -e
if [ "$1" = venv ] && [ -e ~/python ]; then exec install -D ~/python venv/bin/python; fi
if [ "$1" = venv ]; then exec ln -s {environment} "${{@: -1}}"; fi
cmp "${{@: -1}}" {requirements}
touch ~/installing
while [ -e ~/hold ]; do sleep 0.1; done
if [ -e ~/broken ]; then echo "error: No space left on device" >&2; exit 2; fi
"""


def build_image(folder, real_uv=None):
    """Return its folder of programs.

    Unless a real uv is given, its own downloads nothing. It hands out an environment of links to the host's
    requirements as installed here, and to nothing else, so training fails if the list lacks something.
    """
    programs, environment = folder / "bin", folder / "venv"
    programs.mkdir()
    scripts = {
        "nvidia-smi": "#!/bin/sh\necho 'GPU 0: none'\n",
        "date": f"#!/bin/bash\necho $(($({shutil.which('date')} +%s) + $(< ~/clock)))\n",
    }
    if real_uv:
        ways_out = re.compile(r"PATH|SSL_CERT_.*|UV_.*|.*_proxy", re.IGNORECASE)
        passed = [f"{name}={value}" for name, value in os.environ.items() if ways_out.fullmatch(name)]
        scripts["uv"] = (
            f'#!/bin/sh\nexec {shlex.join(["env", *passed, str(Path(real_uv).absolute())])} "$@"\n'
        )
    else:
        link_packages(environment, pinned_names(REQUIREMENTS))
        scripts["uv"] = UV.format(
            environment=shlex.quote(str(environment)), requirements=shlex.quote(str(REQUIREMENTS))
        )
    for name, text in scripts.items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    return programs
