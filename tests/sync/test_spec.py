import hashlib
import json
import re
from pathlib import Path

import msgspec

from plait_sync import frames

ROOT = Path(__file__).parents[2]
# Add a line for each new version, and never change an old one.
SCHEMAS = {1: "e32cf63e949ea2e7"}


def wire_shape(node):
    """A schema without its prose."""
    if isinstance(node, dict):
        return {key: wire_shape(value) for key, value in node.items() if key not in ("title", "description")}
    return node


def test_the_wire_schema_changes_only_with_the_protocol_version():
    _, shapes = msgspec.json.schema_components([frames.FromDevice, frames.FromServer])
    digest = hashlib.sha256(json.dumps(wire_shape(shapes), sort_keys=True).encode()).hexdigest()[:16]
    assert digest == SCHEMAS.get(frames.PROTOCOL), "Raise PROTOCOL, here and in the TypeScript client."
    assert f"version {frames.PROTOCOL}\n" in (ROOT / "sync/SPEC.md").read_text()


def test_every_rule_has_a_test_that_names_it():
    rules = set(re.findall(r"\*\*([A-Z]\d+)\*\*", (ROOT / "sync/SPEC.md").read_text()))
    sources = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    assert {name.upper() for name in re.findall(r"def test_([cremypx]\d)_", sources)} == rules
