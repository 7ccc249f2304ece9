/* SPDX-License-Identifier: MIT */
/* What perfcntr's CSV and JSON have in common: the device, the details of a row, and of the run. */
#ifndef READ_OWN_H
#define READ_OWN_H

#include "object.h"
#include "reader.h"

struct own {
	const char *chip; /* as the first row names it, or NULL */
	struct object details; /* of the current row; in JSON, all of the row */
	json_t *run; /* NULL if the file declares nothing */
	size_t num_surveyed; /* rows */
	bool has_scaled;
	bool hides_times; /* they are not those of the counts, and must not be read */
	int time; /* the source's column, if it comes from the duration; else -1 */
};

/* Each row names the device: the first sets it, and the rest must agree. */
int own_set_device(struct reader *reader, struct own *own, const char *chip, bool simulated);
int own_check_device(const struct reader *reader, const struct own *own, const char *chip,
		     bool simulated);

/* Returns the status that @name, as perfcntr_status_name() gives it, stands for. */
int own_status(const struct reader *reader, const char *name, size_t length);

/* Looks for the run's declarations in the details of one of the first rows. */
void own_survey(struct own *own);

/* Whether the run's description has a column of that name. */
bool own_declares(const struct own *own, const char *name);

/* Declares the columns, once they have all been added. */
int own_declare(struct reader *reader, struct own *own, bool has_durations, bool has_frames);
int own_define(struct reader *reader, const struct own *own, struct perfcntr_catalog *catalog);

/* Sets a sample's scope, and from the details its parent, pass, flags and shares. */
int own_describe_sample(struct reader *reader, struct own *own, const char *scope, bool drained);

void own_release(struct own *own);

#endif
