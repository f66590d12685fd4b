"""From config files to checked settings, or to one message that names each key at fault."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from voicemill.config import VERSION, Settings, SpeakerSettings
from voicemill.errors import VoicemillError, check_format
from voicemill.paths import DEFAULT_CONFIG
from voicemill.yaml_files import read_settings_file


def merged(base: Any, over: Any) -> Any:
    """Lay `over` on `base`, mapping by mapping. An empty section changes nothing."""
    if not isinstance(base, Mapping):
        return over
    if over is None:
        return base
    if not isinstance(over, Mapping):
        return over
    return {**base, **{key: merged(base.get(key), value) for key, value in over.items()}}


def load_settings(files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, then each file, then the overrides from the command line."""
    layers = [(str(path), read_settings_file(path)) for path in files]
    if overrides:
        layers.append(("--config", dict(overrides)))
    values = defaults = read_settings_file(DEFAULT_CONFIG)
    for _, layer in layers:
        values = merged(values, layer)
    source = " and ".join(name for name, _ in layers)
    check_format(values["version"], VERSION, source)
    try:
        # Shared sections first, so that a fault in one is not reported again for every speaker.
        Settings.model_validate({**values, "speakers": {}})
        if isinstance(values["speakers"], Mapping):
            shared = {name: values[name] for name in SpeakerSettings.model_fields}
            values["speakers"] = {str(name): merged(shared, own) for name, own in values["speakers"].items()}
        return Settings.model_validate(values)
    except ValidationError as error:
        raise VoicemillError(f"Cannot use the settings in {source}:\n{_explain(error, defaults)}") from None


def _hint(name: str, siblings: list[str], defaults: Mapping[str, Any]) -> str:
    """An unknown key is misspelt, or wrongly indented."""
    if homes := [section for section, own in defaults.items() if isinstance(own, Mapping) and name in own]:
        return f"It belongs under {' or '.join(homes)}, as in `{homes[0]}: {{{name}: ...}}`."
    if close := difflib.get_close_matches(name, siblings, 1):
        return f"Did you mean {close[0]}?"
    return f"The keys here are {', '.join(siblings)}."


def _explain(error: ValidationError, defaults: Mapping[str, Any]) -> str:
    """One line for each key at fault."""
    problems: dict[str, list[str]] = {}
    found: dict[str, str] = {}
    for fault in error.errors():
        path = [str(part) for part in fault["loc"]]
        prefix = path[:2] if path[0] == "speakers" else []
        path = path[len(prefix) :][:2]  # deeper parts name the members of a union
        if path and not isinstance(defaults.get(path[0]), Mapping):
            path = path[:1]
        key = ".".join(prefix + path)
        if fault["type"] == "extra_forbidden":
            siblings = (
                defaults[path[0]] if len(path) == 2 else SpeakerSettings.model_fields if prefix else defaults
            )
            problems[key] = [f"unknown key. {_hint(path[-1], list(siblings), defaults)}"]
        elif fault["type"] == "value_error":
            problems[key] = [str(fault["ctx"]["error"])]
        else:
            wanted = fault["msg"].removeprefix("Input should be ").split(", unable to")[0]
            wanted = {"model_type": "a mapping of keys", "path_type": "a path"}.get(fault["type"], wanted)
            problems.setdefault(key, []).append(wanted)
            found[key] = repr(fault["input"])
    return "\n".join(
        f"  {key}: should be {' or '.join(parts)}, not {found[key]}"
        if key in found
        else f"  {key}: {parts[0]}"
        for key, parts in problems.items()
    )
