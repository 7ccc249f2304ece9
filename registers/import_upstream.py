#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Resolves one of upstream's counter group files against its register XML.

Both are in Linux, under drivers/gpu/drm/msm/registers/adreno/. Only names and numbers carry over.
"""

import argparse
import json
import re
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

NAMESPACE = "{http://nouveau.freedesktop.org/}"
CREDIT = "Names and numbers from the freedreno project's register database, as shipped in Linux"


def generation_number(chip: str) -> int:
    match = re.fullmatch(r"A(\d+)XX", chip)
    if not match:
        raise ValueError(f"'{chip}' is not a generation such as A6XX")
    return int(match[1])


def in_variants(variants: str, number: int) -> bool:
    """Variants are like A6XX, A6XX-A7XX (inclusive) or A8XX- (onward)."""
    for variant in variants.split():
        first, dash, last = variant.partition("-")
        low = generation_number(first) if first else number
        high = generation_number(last) if last else number if dash else low
        if low <= number <= high:
            return True
    return not variants


class Database:
    """The registers and enums of one generation."""

    def __init__(self, folder: Path, chip: str):
        self.number = generation_number(chip)
        self.domain = f"A{min(self.number, 6)}XX"  # later generations share a6xx.xml
        self.registers: dict[str, list[ElementTree.Element]] = {}
        self.enums: dict[str, ElementTree.Element] = {}
        self.loaded: set[str] = set()
        self.load(folder / f"{self.domain.lower()}.xml")

    def load(self, path: Path) -> None:
        self.loaded.add(path.name)
        try:
            root = ElementTree.parse(path).getroot()
        except ElementTree.ParseError as error:
            raise ValueError(f"{path}: {error}") from error
        for element in root.iter(NAMESPACE + "import"):
            name = Path(element.attrib["file"]).name
            if name not in self.loaded and name != "freedreno_copyright.xml":
                self.load(path.with_name(name))
        for element in root.iter(NAMESPACE + "enum"):
            self.enums[element.attrib["name"]] = element
        for element in root.iterfind(f"{NAMESPACE}domain[@name='{self.domain}']/*[@offset]"):
            if in_variants(element.get("variants", ""), self.number):
                self.registers.setdefault(element.get("name", ""), []).append(element)

    def offset(self, pattern: str, index: int) -> int:
        name = pattern.replace("{}", str(index))
        matches = self.registers.get(name, [])
        if len(matches) != 1:
            raise ValueError(f"register {name} has {len(matches)} definitions, not one")
        register = matches[0].attrib
        offset = int(register["offset"], 0)
        if matches[0].tag != NAMESPACE + "array":
            return offset
        if index >= int(register["length"], 0):
            raise ValueError(f"array {name} has no element {index}")
        return offset + index * int(register["stride"], 0)

    def countables(self, enum: str) -> dict[str, int]:
        if enum not in self.enums:
            raise ValueError(f"there is no enum {enum}")
        values = [(re.sub(r"^(A\d+XX_)?(PERF_)?", "", value.attrib["name"]),
                   int(value.attrib["value"], 0))
                  for value in self.enums[enum].iterfind(NAMESPACE + "value")
                  if in_variants(value.get("variants", ""), self.number)]
        if len(dict(values)) != len(values):
            raise ValueError(f"enum {enum} repeats a name")
        return dict(sorted(values, key=lambda value: value[1]))


def resolve_slot(database: Database, group: dict[str, Any], slot: int) -> dict[str, Any]:
    def select(name: str) -> str:
        return hex(database.offset(name, slot) + group.get("select_offset", 0))

    if "counter" in group:
        lo = database.offset(group["counter"], slot)
        hi = lo + 1
    else:
        lo = database.offset(group["counter_lo"], slot)
        hi = database.offset(group["counter_hi"], slot)
    resolved: dict[str, Any] = {"select": select(group["select"]), "lo": hex(lo), "hi": hex(hi)}
    if "slice_select" in group:
        resolved["slice_select"] = [select(name) for name in group["slice_select"]]
    return resolved


def resolve(path: Path, xml_folder: Path, release: str) -> dict[str, Any]:
    upstream = json.loads(path.read_bytes())
    database = Database(xml_folder, upstream["chip"])
    groups = [{**group, "slots": [resolve_slot(database, group, i) for i in range(group["num"])]}
              for group in upstream["groups"]]
    enums = [group["countable_type"] for group in upstream["groups"]]
    return {"chip": upstream["chip"], "source": f"{CREDIT} {release}".strip(), "groups": groups,
            "countables": {enum: database.countables(enum) for enum in enums}}


def render(value: Any, indent: str = "") -> str:
    """JSON with a line for each slot and each countable."""
    inner = indent + "\t"
    if isinstance(value, dict) and "lo" not in value:
        lines = [f"{inner}{json.dumps(key)}: {render(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + render(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", type=Path, help="a file such as a6xx_perfcntrs.json")
    parser.add_argument("--xml", type=Path, help="the folder of the XML, if not the same")
    parser.add_argument("--release", default="", help="the Linux release, for the credit")
    parser.add_argument("-o", "--output", type=Path, help="default: standard output")
    args = parser.parse_args()
    try:
        text = render(resolve(args.groups, args.xml or args.groups.parent, args.release))
        if args.output:
            args.output.write_text(text + "\n")
        else:
            print(text)
    except KeyError as error:
        sys.exit(f"{args.groups}: {error} is missing")
    except (OSError, TypeError, ValueError) as error:
        sys.exit(f"{args.groups}: {error}")


if __name__ == "__main__":
    main()
