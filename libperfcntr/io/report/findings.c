// SPDX-License-Identifier: MIT
/* The adviser's verdicts on the parts with the most GPU time. */
#include <math.h>

#include "report.h"

#define MAX_FINDINGS 24

static void put_evidence(const struct perfcntr_verdict *verdict, struct buffer *out)
{
	open_list(out, "evidence");
	for (size_t i = 0; i < verdict->num_evidence; i++) {
		const struct perfcntr_evidence *evidence = &verdict->evidence[i];

		put_char(out, '{');
		put_json_text(out, "metric", evidence->metric);
		put_json_number(out, "value", evidence->value);
		put_json_number(out, "threshold", evidence->threshold);
		put_json_number(out, "status", evidence->status);
		put_text(out, "},");
	}
	close_with(out, "]");
}

static void put_finding(const struct perfcntr_verdict *verdict, struct buffer *out)
{
	put_char(out, '{');
	put_json_text(out, "bound", perfcntr_bound_name(verdict->bound));
	put_json_text(out, "summary", verdict->summary);
	put_json_text(out, "advice", verdict->advice);
	put_json_text(out, "doubt", verdict->doubt);
	put_json_text(out, "scope", verdict->scope.name);
	put_json_number(out, "fromNs", (double)verdict->from_ns);
	put_json_number(out, "toNs", (double)verdict->to_ns);
	put_json_number(out, "gpuNs", verdict->has_gpu_time ? (double)verdict->gpu_ns : NAN);
	put_json_number(out, "isPhase", verdict->is_phase);
	put_json_number(out, "firstRow", (double)verdict->first_row);
	put_evidence(verdict, out);
	open_list(out, "also");
	for (unsigned int bound = 0; perfcntr_bound_name(bound); bound++)
		if (verdict->also >> bound & 1)
			put_format(out, "\"%s\",", perfcntr_bound_name(bound));
	close_with(out, "]");
	open_list(out, "missing");
	for (size_t i = 0; i < verdict->num_missing; i++) {
		put_json_string(out, verdict->missing[i]);
		put_char(out, ',');
	}
	close_with(out, "]}\n,");
}

void put_findings(struct report *report, struct buffer *out)
{
	struct perfcntr_adviser *adviser = report->adviser;
	const struct perfcntr_verdict *verdict;
	size_t count = 0;

	open_list(out, "findings");
	for (; adviser && count < MAX_FINDINGS && (verdict = perfcntr_adviser_part(adviser, count));
	     count++)
		put_finding(verdict, out);
	close_with(out, "]");
	put_json_number(out, "moreFindings", count && perfcntr_adviser_part(adviser, count));
	put_json_number(out, "gpuNs", count ? (double)perfcntr_adviser_whole(adviser)->gpu_ns : 0);
}
