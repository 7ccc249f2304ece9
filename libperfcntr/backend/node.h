/* SPDX-License-Identifier: MIT */
#ifndef PERFCNTR_NODE_H
#define PERFCNTR_NODE_H

#include "backend.h"

enum perfcntr_node_kind {
	PERFCNTR_NODE_MODULE,
	PERFCNTR_NODE_MSM,
	PERFCNTR_NODE_KGSL,
};

/* node.c: Return: an enum perfcntr_node_kind, or a negative errno value. Nothing is opened. */
int perfcntr_node_identify(const char *path);

/* Whether the device tree node of the platform device at @path is an Adreno's. */
bool perfcntr_node_is_adreno(const char *path);

/* Fill in a device's path and chip. Return: 0, or -ENODEV if the tables lack the chip. */
int perfcntr_node_set_chip(struct perfcntr_device *device, const char *path, u32 chip_id);

/* That failure alone. */
int perfcntr_node_no_tables(const char *path, u32 chip_id);

/*
 * The back ends that open a driver's own node. They set @chip_id as soon as they know it. EPERM
 * means that the driver withholds its counters, and EOPNOTSUPP that it has no interface to them.
 */
int perfcntr_msm_open(const char *path, u32 *chip_id, struct perfcntr_device **device);
int perfcntr_kgsl_open(const char *path, u32 *chip_id, struct perfcntr_device **device);

#endif
