#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the tables that tables.h describes, for the module and the library alike."""

from typing import Any, Iterator

import model
from model import Generation, Group, c_array, c_struct, require, require_unique


def check_limit(name: str, count: int, where: str) -> None:
    require(count <= model.header_value(model.FOLDER / "tables.h", name),
            f"{where}: {count} is more than {name}")


def slot_registers(slot: dict[str, Any]) -> list[str]:
    return [slot["select"], slot["lo"], slot["hi"], *slot.get("slice_select", [])]


def select_access(gen: Generation, group: Group) -> str:
    rules = gen.data["select_access"]
    named = (kind for kind, groups in rules.items() if kind != "default" and group.name in groups)
    return str(next(named, rules["default"]))


def write_only_groups(gen: Generation) -> list[str]:
    return list(gen.data.get("write_only_selects", []))


def check_generation(gen: Generation) -> None:
    require(gen.groups[0].name == "CP", f"{gen.name}: CP must be the first group")
    check_limit("PERFCNTR_MAX_GROUPS", len(gen.groups), gen.name)
    check_limit("PERFCNTR_MAX_SLOTS", sum(group.data["num"] for group in gen.groups), gen.name)
    lists = gen.data["select_access"] | {"write_only_selects": write_only_groups(gen)}
    for kind, names in lists.items():
        for name in names if kind != "default" else []:
            require(any(group.name == name for group in gen.groups),
                    f"{gen.name}: {kind} names {name}, which is not a group")

    # Two slots may share a select only if the aperture tells them apart.
    selects = []
    for group in gen.groups:
        where = f"{gen.name} {group.name}"
        check_limit("PERFCNTR_MAX_GROUP_SLOTS", group.data["num"], where)
        require(all(0 <= slot < group.data["num"] for slot in group.data.get("reserved", [])),
                f"{where}: a reserved slot is out of range")
        pipe = group.data["pipe"] if select_access(gen, group) == "aperture" else ""
        selects += [slot["select"] + pipe for slot in group.data["slots"]]
    require_unique(selects, f"{gen.name}: select")
    require_unique((slot[half] for group in gen.groups for slot in group.data["slots"]
                    for half in ("lo", "hi")), f"{gen.name}: counter register")


def group_arrays(gen: Generation, group: Group) -> Iterator[str]:
    yield c_array(f"static const struct perfcntr_slot_regs {gen.name}_{group.name}_slots",
                  (c_struct(select=slot["select"], lo=slot["lo"], hi=slot["hi"],
                            slice_select="{ " + ", ".join(slot.get("slice_select", ["0"])) + " }")
                   for slot in group.data["slots"]))
    if not group.twin:
        countables = sorted(group.countables.items(), key=lambda countable: countable[1])
        require(countables == list(group.countables.items()),
                f"{gen.name} {group.name}: countables must be in order of id")
        yield c_array(f"static const struct perfcntr_countable {gen.name}_{group.name}_countables",
                      (f'{{ "{name}", {number} }}' for name, number in countables))


def group_rows(gen: Generation, kgsl_ids: dict[str, int]) -> Iterator[str]:
    first_slot = first_counter = 0
    for group in gen.groups:
        yield c_struct(name=f'"{group.name}"', slots=f"{gen.name}_{group.name}_slots",
                       countables=f"{gen.name}_{group.base}_countables",
                       num_slots=group.data["num"], num_countables=len(group.countables),
                       first_slot=first_slot, first_counter=first_counter,
                       reserved=hex(sum(1 << slot for slot in set(group.data.get("reserved", [])))),
                       kgsl_id=kgsl_ids[group.name],
                       pipe="PERFCNTR_PIPE_" + group.data.get("pipe", "NONE"),
                       access="PERFCNTR_SELECT_" + select_access(gen, group).upper(),
                       write_only=group.name in write_only_groups(gen), twin=group.twin)
        first_slot += group.data["num"]
        first_counter += len(group.countables)


def generation_tables(gen: Generation, kgsl_ids: dict[str, int]) -> Iterator[str]:
    check_generation(gen)
    for group in gen.groups:
        yield from group_arrays(gen, group)
    yield c_array(f"static const struct perfcntr_group_table {gen.name}_groups",
                  group_rows(gen, kgsl_ids))

    names = sorted((name.upper(), g, c) for g, group in enumerate(gen.groups) if not group.twin
                   for c, name in enumerate(group.countables))
    yield c_array(f"static const struct perfcntr_counter_ref {gen.name}_by_name",
                  (f"{{ {g}, {c} }}" for _, g, c in names))
    yield generation_struct(gen.name, gen, gen.groups)


def generation_struct(symbol: str, gen: Generation, groups: list[Group]) -> str:
    slots = [slot for group in groups for slot in group.data["slots"]]
    control = {"enable": gen.data["enable"], "status": gen.data["status"],
               "aperture": gen.data.get("aperture", "0")}
    offsets = [*control.values(), *(offset for slot in slots for offset in slot_registers(slot))]
    members = c_struct(name=f'"{gen.name}"', number=gen.number,
                       revision_mask=hex(gen.revision_mask),
                       groups=f"{gen.name}_groups", num_groups=len(groups),
                       by_name=f"{gen.name}_by_name", num_names=f"ARRAY_SIZE({gen.name}_by_name)",
                       num_slots=len(slots),
                       num_counters=sum(len(group.countables) for group in groups),
                       always_count=groups[0].countables["CP_ALWAYS_COUNT"],
                       last_register=hex(max(int(offset, 0) for offset in offsets)),
                       gx_status=gen.data.get("gx_status", 0), gx_off=gen.data.get("gx_off", 0),
                       zeroed_on_switch=gen.data.get("zeroed_on_switch", False), **control)
    return f"static const struct perfcntr_generation {symbol} = {members};\n"


def groups_without_bv(gen: Generation) -> list[Group]:
    kept = [group for group in gen.groups if not group.name.startswith("BV_")]
    require(all(group.twin and group not in kept for group in gen.groups[len(kept):]),
            f"{gen.name}: for a chip to lack the BV groups, they must be twins and come last")
    return kept


def generation_symbol(chip: dict[str, Any]) -> str:
    return str(chip["generation"]) + ("" if chip.get("bv_groups", True) else "_without_bv")


def chip_tables(chips: list[dict[str, Any]], generations: dict[str, Generation]) -> Iterator[str]:
    require_unique((name.lower() for chip in chips
                    for name in [chip["name"], *chip.get("aliases", [])]), "chip name")
    require_unique((hex(int(number, 0)) for chip in chips for number in chip["ids"]), "chip id")
    rows, aliases = [], []
    for index, chip in enumerate(chips):
        name, ids = chip["name"], chip["ids"]
        require(chip["generation"] in generations, f"{name}: no generation {chip['generation']}")
        revision = generations[chip["generation"]].revision_mask
        require(ids and not any(int(number, 0) & revision for number in ids),
                f"{name}: needs ids with the revision, {revision:#x}, cleared")
        rows.append(c_struct(name=f'"{name}"', id=ids[0], gen="&" + generation_symbol(chip),
                             num_sp=chip.get("num_sp", 0),
                             power_collapse=chip.get("power_collapse", False)))
        others = [(alias, ids[0]) for alias in chip.get("aliases", [])]
        others += [(name, number) for number in ids[1:]]
        aliases += [f'{{ "{alias}", {number}, &perfcntr_chips[{index}] }}'
                    for alias, number in others]
    yield c_array("const struct perfcntr_chip perfcntr_chips", rows)
    yield f"const u32 perfcntr_num_chips = {len(rows)};\n"
    yield c_array("const struct perfcntr_chip_alias perfcntr_chip_aliases",
                  [*aliases, c_struct(name="NULL")])


def tables() -> Iterator[str]:
    chips = model.load_chips()
    generations = {gen.name: gen for gen in model.load_generations()}
    for gen in generations.values():
        yield from generation_tables(gen, chips["kgsl_groups"])
        symbol = f"{gen.name}_without_bv"
        if symbol in map(generation_symbol, chips["chips"]):
            yield generation_struct(symbol, gen, groups_without_bv(gen))
    yield from chip_tables(chips["chips"], generations)


if __name__ == "__main__":
    model.generate("registers/tables.h", tables)
