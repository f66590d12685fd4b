"""Reading the YAML files that users write."""

import re
from pathlib import Path
from typing import Any

import yaml

from voicemill.errors import VoicemillError
from voicemill.text_files import read_user_text


class _SettingsLoader(yaml.SafeLoader):
    """Keeps names such as 007, 1.10 and no as they were typed, and refuses a key that stands twice."""

    def construct_as_typed(self, node: yaml.ScalarNode) -> Any:
        try:
            value = yaml.SafeLoader.yaml_constructors[node.tag](self, node)
        except ValueError:
            return node.value
        # The schema still turns a string such as "0.50" or "true" into what its key needs.
        return value if type(value) in (int, float) and str(value) == node.value else node.value

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} stands twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


for _kind in ("int", "float", "bool", "timestamp"):
    _SettingsLoader.add_constructor(f"tag:yaml.org,2002:{_kind}", _SettingsLoader.construct_as_typed)


def read_settings_file(path: Path) -> dict[str, Any]:
    return read_mapping(path, _SettingsLoader)


def _with_spaces(text: str) -> str:
    """Notepad indents with tabs, and text that was copied from a page has no-break spaces."""
    return re.sub(r"(?m)^[ \t\xa0]+|(?<=:)[\t\xa0]", lambda gap: " " * len(gap[0].expandtabs(4)), text)


def read_mapping(path: Path, loader: type[yaml.SafeLoader] = yaml.SafeLoader) -> dict[str, Any]:
    try:
        values = yaml.load(_with_spaces(read_user_text(path)), loader) or {}
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Write paths with /, not \\." if "escape" in str(error.problem) else ""
        raise VoicemillError(f"{path}{line} is not valid YAML: {error.problem}.{hint}") from None
    except yaml.YAMLError as error:
        raise VoicemillError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from None
    if not isinstance(values, dict):
        raise VoicemillError(f"{path} should hold lines of the form `key: value`.")
    return values
