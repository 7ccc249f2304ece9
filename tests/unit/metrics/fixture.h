/* SPDX-License-Identifier: MIT */
/* Each test starts with an empty catalog. */
#ifndef METRICS_FIXTURE_H
#define METRICS_FIXTURE_H

#include <errno.h>
#include <math.h>
#include <perfcntr.h>
#include <stdio.h>
#include <stdlib.h>

#include "../check.h"

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

extern struct perfcntr_catalog *catalog;
extern struct perfcntr_program *program;

int set_up(void **state);
int tear_down(void **state);
void use_chip(const char *name);

int define(const char *name, const char *formula);
int load(const char *text, const char *arch);
struct perfcntr_metric_info describe(const char *name);

/* Replaces the program. The lists end with NULL; NULL @columns offers the catalog's counters. */
int compile(const char *const *outputs, const char *const *columns, bool allow_missing);

struct result {
	double value;
	uint8_t status;
};

/* Evaluates a formula over a sample such as "A=1 B=2:scaled C=nan". */
struct result evaluate(const char *formula, const char *sample);

#define assert_result(got, wanted_value, wanted_status)                                  \
	do {                                                                             \
		struct result result = got;                                              \
		double wanted = wanted_value;                                            \
                                                                                         \
		assert_string_equal(perfcntr_status_name(result.status), wanted_status); \
		if (isnan(wanted) ? !isnan(result.value) : result.value != wanted)       \
			fail_msg("got %.17g, wanted %.17g", result.value, wanted);       \
	} while (0)

#define assert_value(formula, sample, value) assert_result(evaluate(formula, sample), value, "ok")
#define assert_partial(formula, sample, value) \
	assert_result(evaluate(formula, sample), value, "partial")
#define assert_absent(formula, sample, status) assert_result(evaluate(formula, sample), NAN, status)

#endif
