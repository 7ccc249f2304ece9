/* SPDX-License-Identifier: MIT */
/*
 * The counters of the GPU's bus interface. Only KGSL can program them, so the tables that the
 * module, msm and the simulator work from lack them, and a KGSL device has a chip of its own.
 */
#ifndef PERFCNTR_BUS_H
#define PERFCNTR_BUS_H

#include "base/internal.h"
#include "registers/tables.h"

/* @chip with the bus group after its others. It lasts for ever. Return: NULL if memory ran out. */
const struct perfcntr_chip *perfcntr_chip_with_bus(const struct perfcntr_chip *chip);

/* Return: the bus group of such a chip, or NULL for any other. */
const struct perfcntr_group_table *perfcntr_bus_group(const struct perfcntr_chip *chip);

/* The group's preset. Only for a chip that has the group. */
const struct perfcntr_preset *perfcntr_bus_preset(const struct perfcntr_chip *chip);

/* Return: the metrics that @chip's bus has under KGSL, in the ROCm XML form, or NULL. */
const char *perfcntr_bus_definitions(const struct perfcntr_chip *chip);

/* Return: what one beat of that bus carries, or 0 if it is not known. */
u32 perfcntr_bus_beat_bytes(const struct perfcntr_chip *chip);

/* If the name that was not found is a bus group, counter or metric, the hint says who has it. */
void perfcntr_bus_hint(struct perfcntr_suggestion *suggestion);

#endif
