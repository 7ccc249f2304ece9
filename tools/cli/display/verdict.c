// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "verdict.h"

#define TEXT_WIDTH 80
#define INDENT 3

char *verdict_scope(const struct perfcntr_verdict *verdict)
{
	if (*verdict->scope.name || verdict->is_phase)
		return xstrdup(verdict->scope.name);
	return xasprintf("%s %" PRIu64, perfcntr_scope_kind_name(verdict->scope.kind),
			 verdict->first_row);
}

size_t verdict_also(const struct perfcntr_verdict *verdict, const char *names[VERDICT_MAX_ALSO])
{
	size_t count = 0;

	for (unsigned int bound = 0; perfcntr_bound_name(bound); bound++)
		if (verdict->also >> bound & 1)
			names[count++] = perfcntr_bound_name(bound);
	return count;
}

static void put_length(FILE *file, uint64_t ns)
{
	if (ns >= NSEC_PER_SEC)
		fprintf(file, "%.2f s", (double)ns / 1e9);
	else if (ns >= NSEC_PER_SEC / 1000)
		fprintf(file, "%.1f ms", (double)ns / 1e6);
	else
		fprintf(file, "%.1f us", (double)ns / 1e3);
}

static void put_stretch(FILE *file, uint64_t from_ns, uint64_t to_ns)
{
	int digits = to_ns - from_ns >= NSEC_PER_SEC / 20 ? 2 : 6;

	fprintf(file, "%.*f s to %.*f s", digits, (double)from_ns / 1e9, digits,
		(double)to_ns / 1e9);
}

/* One frame is a small share of a run, but not 0. */
static void put_share(FILE *file, double percent)
{
	if (percent > 0 && percent < 0.1)
		fputs(" (under 0.1%)", file);
	else
		fprintf(file, " (%.*f%%)", percent < 10, percent);
}

void verdict_print_heading(FILE *file, size_t rank, const struct perfcntr_verdict *verdict,
			   const struct perfcntr_verdict *whole)
{
	char *scope = verdict_scope(verdict);

	fprintf(file, "%zu. ", rank);
	perfcntr_put_printable(file, scope, "");
	free(scope);
	if (verdict->scope.kind == PERFCNTR_SCOPE_PROCESS && verdict->scope.pid)
		fprintf(file, " (%d)", verdict->scope.pid);
	if (verdict->is_phase)
		put_stretch(file, verdict->from_ns, verdict->to_ns);
	if (verdict->has_gpu_time || (verdict->duration_ns && !verdict->is_phase)) {
		fputs(verdict->gpu_time_is_partial ? ": at least " : ": ", file);
		put_length(file, verdict->has_gpu_time ? verdict->gpu_ns : verdict->duration_ns);
		fputs(verdict->has_gpu_time ? " of GPU time" : " long", file);
	}
	if (verdict->has_gpu_time && whole->gpu_ns)
		put_share(file, 100 * (double)verdict->gpu_ns / (double)whole->gpu_ns);
	if (verdict->gpu_clocks) {
		fprintf(file, ": %" PRIu64 " clock%s", verdict->gpu_clocks,
			verdict->gpu_clocks == 1 ? "" : "s");
		put_share(file, 100 * (double)verdict->gpu_clocks / (double)whole->gpu_clocks);
	}
	fputc('\n', file);
}

/* Adds our own text to a line that has reached @column, and breaks it at spaces. */
static void put_words(FILE *file, const char *text, int indent, int *column)
{
	while (*(text += strspn(text, " "))) {
		int length = (int)strcspn(text, " ");

		if (*column && *column + 1 + length > TEXT_WIDTH) {
			fputc('\n', file);
			*column = 0;
		}
		*column += fprintf(file, "%*s%.*s", *column ? 1 : indent, "", length, text);
		text += length;
	}
}

static void put_paragraph(FILE *file, const char *label, const char *text)
{
	int column = 0;

	put_words(file, label, INDENT, &column);
	put_words(file, text, INDENT + 2, &column);
	fputc('\n', file);
}

static void put_evidence(FILE *file, const struct perfcntr_evidence *evidence)
{
	bool under = evidence->value < evidence->threshold;

	/* Rounding must not give "60.0% under 60". */
	fprintf(file, "%*s%-30s %5.1f%%", INDENT + 2, "", evidence->metric,
		under ? fmin(evidence->value, evidence->threshold - 0.1) : evidence->value);
	if (!isnan(evidence->threshold))
		fprintf(file, "  %s %g", under ? "under" : "at least", evidence->threshold);
	if (evidence->status)
		fprintf(file, "  (%s)", perfcntr_status_name(evidence->status));
	fputc('\n', file);
}

void verdict_print(FILE *file, const struct perfcntr_verdict *verdict)
{
	const char *also[VERDICT_MAX_ALSO];
	size_t num_also = verdict_also(verdict, also);

	fprintf(file, "%*s%s (%s", INDENT, "", verdict->summary,
		perfcntr_bound_name(verdict->bound));
	for (size_t i = 0; i < num_also; i++)
		fprintf(file, "%s%s", i ? ", " : "; also signs of ", also[i]);
	fputs(")\n", file);
	for (size_t i = 0; i < verdict->num_evidence; i++)
		put_evidence(file, &verdict->evidence[i]);
	if (*verdict->doubt)
		put_paragraph(file, "Doubt:", verdict->doubt);
	put_paragraph(file, "Try:", verdict->advice);
}

void verdict_print_missing(FILE *file, const struct perfcntr_verdict *verdict)
{
	int column = 0;

	put_words(file, "These counters would settle more, and --preset overview has them:", 0,
		  &column);
	for (size_t i = 0; i < verdict->num_missing; i++)
		put_words(file, verdict->missing[i], INDENT, &column);
	fputc('\n', file);
}
