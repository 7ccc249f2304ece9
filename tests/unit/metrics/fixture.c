// SPDX-License-Identifier: MIT
#include "fixture.h"

#define MAX_COLUMNS 16

struct perfcntr_catalog *catalog;
struct perfcntr_program *program;

int set_up(void **state)
{
	return perfcntr_catalog_new(NULL, &catalog);
}

int tear_down(void **state)
{
	perfcntr_program_free(program);
	perfcntr_catalog_free(catalog);
	program = NULL;
	return 0;
}

void use_chip(const char *name)
{
	const struct perfcntr_chip *chip;

	perfcntr_catalog_free(catalog);
	assert_ok(perfcntr_chip_find(name, &chip));
	assert_ok(perfcntr_catalog_new(chip, &catalog));
}

int define(const char *name, const char *formula)
{
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = name,
		.formula = formula,
		.kind = PERFCNTR_METRIC_DERIVED,
	};

	return perfcntr_catalog_define(catalog, &info);
}

int load(const char *text, const char *arch)
{
	struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = arch };

	return perfcntr_catalog_load_text(catalog, "file", text, strlen(text), &opts);
}

struct perfcntr_metric_info describe(const char *name)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };

	assert_ok(perfcntr_catalog_describe(catalog, perfcntr_catalog_find(catalog, name), &info));
	return info;
}

static size_t count_names(const char *const *names)
{
	size_t count = 0;

	while (names && names[count])
		count++;
	return count;
}

int compile(const char *const *outputs, const char *const *columns, bool allow_missing)
{
	struct perfcntr_program_opts opts = { sizeof(opts), columns, count_names(columns),
					      allow_missing };

	perfcntr_program_free(program);
	program = NULL;
	return perfcntr_program_new(catalog, outputs, count_names(outputs), &opts, &program);
}

static struct result parse_cell(const char *text)
{
	char *end;
	struct result cell = { strtod(text, &end), PERFCNTR_OK };

	while (*end && strcmp(end + 1, perfcntr_status_name(cell.status)) != 0)
		cell.status++;
	return cell;
}

struct result evaluate(const char *formula, const char *sample)
{
	const char *columns[MAX_COLUMNS + 1] = { 0 };
	struct result cells[MAX_COLUMNS] = { 0 }, result;
	double inputs[MAX_COLUMNS];
	uint8_t status[MAX_COLUMNS];
	char text[512], *rest = text;

	snprintf(text, sizeof(text), "%s", sample);
	for (size_t i = 0; rest && *rest; i++) {
		char *column = strsep(&rest, " "), *equals = strrchr(column, '=');

		*equals = '\0';
		columns[i] = column;
		cells[i] = parse_cell(equals + 1);
	}
	if (define("result", formula) || compile(NAMES("result"), columns, true))
		fail_msg("%s", perfcntr_last_error());
	for (size_t i = 0; i < perfcntr_program_num_inputs(program); i++) {
		inputs[i] = cells[perfcntr_program_input_column(program, i)].value;
		status[i] = cells[perfcntr_program_input_column(program, i)].status;
	}
	perfcntr_program_eval(program, inputs, status, &result.value, &result.status);
	return result;
}
