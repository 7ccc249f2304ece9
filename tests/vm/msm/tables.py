# SPDX-License-Identifier: MIT
"""Our register tables, as the tests that hold them against Mesa and the model need them."""

import json
from typing import Any

from support import ROOT


def load(generation: str) -> Any:
    return json.loads((ROOT / f"registers/{generation}.json").read_text())


def countable_ids(generation: str) -> dict[tuple[str, str], int]:
    """Gives each countable's id, by its group and name."""
    table = load(generation)
    return {(group["name"], name): number for group in table["groups"]
            for name, number in table["countables"][group["countable_type"]].items()}
