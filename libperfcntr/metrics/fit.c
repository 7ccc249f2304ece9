// SPDX-License-Identifier: MIT
/* Fits a generation's built-in metrics to a chip or a driver that cannot give them all. */
#include "registers/tables.h"
#include "catalog.h"

static void withdraw(struct entry *entry, const char *reason)
{
	entry->absent = reason;
	entry->text = entry->basis = "";
	entry->formula = (struct formula){ 0 };
	entry->unverified = false;
}

/* @formula is a copy, because a new constant may move the entries. */
static int zero_bv_terms(struct perfcntr_catalog *catalog, struct formula formula)
{
	int err = 0;

	for (size_t i = 0; i < formula.count && !err; i++)
		if (formula.tokens[i].kind == TOKEN_NAME &&
		    starts_with(formula.tokens[i].name, "BV_"))
			err = perfcntr_catalog_set_constant(catalog, formula.tokens[i].name, 0);
	return err;
}

int perfcntr_catalog_fit_chip(struct perfcntr_catalog *catalog)
{
	int err = 0;

	if (perfcntr_table_group(catalog->chip->gen, "BV_SP"))
		return 0;
	for (size_t i = catalog->num_chip_counters; i < catalog->entries.count && !err; i++) {
		struct entry *entry = &catalog->entries.at[i];

		if (!strcmp(entry->category, "Binning"))
			withdraw(entry, "this chip has no binning pipe");
		else
			err = zero_bv_terms(catalog, entry->formula);
	}
	return err;
}

/*
 * a6xx's formulas take the clock to run throughout a sample. Under msm a sleep loses the counts and
 * marks the sample, but KGSL restores them, and a sleep would pass for a slower clock.
 */
void perfcntr_catalog_fit_backend(struct perfcntr_catalog *catalog, const char *backend)
{
	static const char *const need_time_awake[] = {
		"gpu_frequency",
		"gpu_busy",
		"average_preemption_delay",
		"kernel_load_cycles",
	};

	if (catalog->chip->gen->number != 6 || strcmp(backend, "kgsl") != 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(need_time_awake); i++)
		withdraw(&catalog->entries.at[perfcntr_catalog_match(catalog, need_time_awake[i])],
			 "KGSL hides the GPU's sleep, and a6xx has no counter of the time awake; "
			 "see gpu_utilization");
}
