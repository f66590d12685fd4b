import runpy

from helpers import ROOT


def test_the_reference_is_current():
    """Making it fails for a key without a comment, and for one that only the schema or the defaults have."""
    script = runpy.run_path(ROOT / "docs" / "write_config.py")
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run: make config-docs"
