// SPDX-License-Identifier: MIT
#include "diff.h"

static void list_change(const struct perfcntr_diff *diff, struct perfcntr_listing *listing,
			const struct perfcntr_change *change, bool table)
{
	char text[NUMBER_MAX];

	perfcntr_listing_text(listing, change->name);
	perfcntr_listing_text(listing, table ? unit_symbol(change->unit) : change->unit);
	perfcntr_listing_text(listing, perfcntr_per_name(change->per));
	perfcntr_listing_number(listing, change->a);
	perfcntr_listing_number(listing, change->a_spread);
	perfcntr_listing_number(listing, change->b);
	perfcntr_listing_number(listing, change->b_spread);
	listing_change(listing, change->percent);
	perfcntr_listing_text(listing, better_name(change->better));
	if (table) {
		perfcntr_listing_text(listing,
				      change->verdict ? change->verdict : "cannot be compared");
		perfcntr_listing_text(listing, status_text(text, change->status, change->share));
		return;
	}
	perfcntr_listing_text(listing, change->verdict);
	perfcntr_listing_text(listing, perfcntr_status_name(change->status));
	perfcntr_listing_bool(listing, change->failure);
	perfcntr_listing_bool(listing,
			      diff->sides[0].source->simulated || diff->sides[1].source->simulated);
	perfcntr_listing_number(listing, change->share);
	perfcntr_listing_text(listing, change->reason);
}

static void put_runs(const struct perfcntr_diff *diff, struct buffer *out)
{
	for (int i = 0; i < 2; i++) {
		put_text(out, i ? "B  " : "A  ");
		put_title(out, diff->sides[i].source);
		put_text(out, "; ");
		put_extent(out, diff->sides[i].query->num_rows, diff->sides[i].duration_ns, 0);
		put_char(out, '\n');
	}
	put_char(out, '\n');
}

/* They are too long for a column. */
static void put_reasons(const struct perfcntr_diff *diff, struct buffer *out)
{
	for (size_t m = 0; m < diff->changes.count; m++) {
		const struct perfcntr_change *change = &diff->changes.at[m].change;

		if (!change->reason)
			continue;
		put_text(out, out->count ? "" : "\n");
		put_terminal_text(out, change->name);
		put_format(out, ": %s\n", change->reason);
	}
}

static void put_change(const struct perfcntr_diff *diff, const struct perfcntr_change *change,
		       struct buffer *out)
{
	put_char(out, '{');
	put_json_number(out, "metric", perfcntr_names_find(&diff->names, change->name));
	put_json_text(out, "per", change->per ? perfcntr_per_name(change->per) : "");
	put_json_number(out, "a", change->a);
	put_json_number(out, "aSpread", change->a_spread);
	put_json_number(out, "b", change->b);
	put_json_number(out, "bSpread", change->b_spread);
	put_json_number(out, "percent", change->percent);
	put_json_text(out, "verdict", change->verdict ? change->verdict : "cannot be compared");
	put_json_number(out, "status", change->status);
	put_json_number(out, "share", change->share);
	put_json_text(out, "reason", change->reason ? change->reason : "");
	put_json_text(out, "failure", change->failure ? change->failure : "");
	put_text(out, "},");
}

static void put_caveats(const struct strings *caveats, struct buffer *out)
{
	open_list(out, "caveats");
	for (size_t i = 0; i < caveats->count; i++) {
		put_json_string(out, caveats->at[i]);
		put_char(out, ',');
	}
	close_with(out, "]");
}

static int write_page(const struct perfcntr_diff *diff, struct perfcntr_output *output)
{
	struct report *const reports[] = { diff->sides[0].report, diff->sides[1].report };
	struct buffer out = { 0 };
	int err;

	if (!diff->opts.charts)
		return perfcntr_fail(EINVAL, "a page needs a comparison that was made with charts");
	page_begin(&out, reports, ARRAY_SIZE(reports));
	open_list(&out, "changes");
	for (size_t m = 0; m < diff->changes.count; m++)
		put_change(diff, &diff->changes.at[m].change, &out);
	close_with(&out, "]");
	put_caveats(&diff->caveats, &out);
	page_end(&out);
	err = output_send(output, &out);
	free(out.at);
	return err;
}

int perfcntr_diff_write(const struct perfcntr_diff *diff, struct perfcntr_output *output,
			enum perfcntr_format format)
{
	static const char *const keys[] = { "name",	 "unit",    "per",	"a",
					    "a_spread",	 "b",	    "b_spread", "change_percent",
					    "better",	 "verdict", "status",	"exceeded",
					    "simulated", "share",   "reason" };
	static const char *const headings[] = { "metric", "unit",    "per",   "A",
						"±",	  "B",	     "±",     "change",
						"better", "verdict", "status" };
	bool table = format == PERFCNTR_FORMAT_TABLE;
	struct perfcntr_listing *listing;
	struct buffer text = { 0 };
	int err;

	if (format == PERFCNTR_FORMAT_HTML)
		return write_page(diff, output);
	err = perfcntr_listing_new(output, format, table ? headings : keys,
				   table ? ARRAY_SIZE(headings) : ARRAY_SIZE(keys), &listing);
	if (err)
		return err;
	if (table)
		put_runs(diff, &text);
	output_send(output, &text);
	for (size_t m = 0; m < diff->changes.count; m++)
		list_change(diff, listing, &diff->changes.at[m].change, table);
	perfcntr_listing_end(listing);
	if (table)
		put_reasons(diff, &text);
	err = output_send(output, &text);
	free(text.at);
	return err;
}
