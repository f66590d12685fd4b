"""Imports point one way, by the table of layers in docs/architecture.md."""

import ast
import re
from fnmatch import fnmatch
from graphlib import TopologicalSorter

from helpers import ROOT

SOURCE = ROOT / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (SOURCE / "voicemill").rglob("*.py")
}
LAYERS = [
    (int(number), pattern)
    for number, names in re.findall(
        r"^\| (\d+) \|(.*?)\|", (ROOT / "docs" / "architecture.md").read_text(), re.MULTILINE
    )
    for pattern in re.findall("`(.*?)`", names)
]


def imports_of(path):
    """Wherever they stand, in a function too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                yield own if (own := f"{node.module}.{alias.name}") in MODULES else node.module


IMPORTS = {module: set(imports_of(path)) for module, path in MODULES.items()}


def part(module):
    """Its package or file, right under voicemill/."""
    first, *rest = MODULES[module].relative_to(SOURCE / "voicemill").parts
    return f"{first}/" if rest else first


def layer(module):
    numbers = [number for number, pattern in LAYERS if fnmatch(part(module), pattern)]
    assert numbers, f"docs/architecture.md gives {part(module)} no layer"
    return max(numbers)


def test_a_package_imports_only_from_lower_layers():
    def is_allowed(module, imported):
        are_files = part(module).endswith(".py") and part(imported).endswith(".py")
        is_kin = part(module) == part(imported) or are_files
        return layer(imported) < layer(module) + is_kin

    pairs = [(module, own) for module, imported in IMPORTS.items() for own in imported if own in MODULES]
    assert len(pairs) > 500
    assert [pair for pair in pairs if not is_allowed(*pair)] == []


def test_no_modules_import_each_other():
    assert set(TopologicalSorter(IMPORTS).static_order()) >= set(MODULES)  # a cycle raises, and is named


def test_the_stages_know_nothing_of_snakemake():
    users = {part(module) for module, own in IMPORTS.items() if any(n.startswith("snakemake") for n in own)}
    assert users == {"workflow/", "slurm/"}
