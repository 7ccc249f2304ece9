// SPDX-License-Identifier: MIT
#include "source.h"

int perfcntr_source_add_column(struct perfcntr_source *source, const char *name,
			       enum quantity quantity)
{
	size_t count = source->declarations.count;
	bool is_time = !strcmp(name, PERFCNTR_TIME);
	int column = vector_reserve(&source->declarations, count + 1);

	if (!column)
		column = perfcntr_names_add(&source->columns, name);
	if (column == (int)count)
		source->declarations.at[source->declarations.count++] = (struct declaration){
			.quantity = is_time ? QUANTITY_COUNT : quantity,
			.shared = is_time,
		};
	return column;
}

static void close_device(struct perfcntr_source *source)
{
	perfcntr_device_close(source->device);
}

static int describe_device(struct perfcntr_source *source)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };
	int err = perfcntr_device_describe(source->device, &info);

	if (!err)
		err = perfcntr_catalog_new_for_device(source->device, &source->catalog);
	/* LIKWID's groups turn cycles into seconds with this. */
	if (!err && info.max_freq_hz)
		err = perfcntr_catalog_set_constant(source->catalog, "inverseClock",
						    1.0 / (double)info.max_freq_hz);
	if (err)
		return err;
	source->catalog->with_user = true;
	source->name = info.path;
	source->chip = info.chip;
	source->simulated = info.simulated;
	source->from_device = source->shape.timed = true;
	return 0;
}

int perfcntr_source_new(struct perfcntr_device *device, struct perfcntr_source **source)
{
	static const struct source_ops borrowed = { 0 };
	struct perfcntr_source *made = perfcntr_alloc(1, sizeof(*made));
	int err;

	if (!made)
		return -ENOMEM;
	made->ops = &borrowed;
	made->device = device;
	err = describe_device(made);
	if (err)
		perfcntr_source_close(made);
	else
		*source = made;
	return err;
}

int perfcntr_source_open(const char *spec, struct perfcntr_source **source)
{
	static const struct source_ops owned = { .close = close_device };
	struct perfcntr_device *device = NULL;
	int err = perfcntr_device_open(spec, NULL, &device);

	if (!err)
		err = perfcntr_source_new(device, source);
	if (err)
		perfcntr_device_close(device);
	else
		(*source)->ops = &owned;
	return err;
}

void perfcntr_source_close(struct perfcntr_source *source)
{
	if (!source)
		return;
	if (source->ops->close)
		source->ops->close(source);
	perfcntr_catalog_free(source->catalog);
	perfcntr_names_free(&source->columns);
	free(source->declarations.at);
	free(source->row_groups.at);
	free(source->counts.at);
	free(source->levels.at);
	free(source->outputs.at);
	free(source->fallback.at);
	perfcntr_arena_free(&source->arena);
	free(source);
}

struct perfcntr_device *perfcntr_source_device(const struct perfcntr_source *source)
{
	return source->device;
}

struct perfcntr_catalog *perfcntr_source_catalog(const struct perfcntr_source *source)
{
	return source->catalog;
}
