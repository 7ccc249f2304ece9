// SPDX-License-Identifier: MIT
/* Print ten rows of a preset or of metrics, from an event loop. Try it with PERFCNTR_DEVICE=sim. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include <perfcntr.h>

static void print_row(const struct perfcntr_query *query, const struct perfcntr_row *row)
{
	for (size_t i = 0; i < row->num_values; i++)
		printf("%d %s %.17g %s\n", (int)row->number, perfcntr_query_metric(query, i)->name,
		       row->values[i], perfcntr_status_name(row->status[i]));
}

static int print_rows(struct perfcntr_query *query)
{
	struct pollfd ready = { .fd = perfcntr_query_fd(query), .events = POLLIN };
	const struct perfcntr_row *row;
	int result = ready.fd < 0 ? ready.fd : -EAGAIN;

	while (result == -EAGAIN) {
		poll(&ready, 1, -1);
		while ((result = perfcntr_query_read(query, &row, 0)) > 0)
			print_row(query, row);
	}
	return result;
}

int main(int argc, char **argv)
{
	const struct perfcntr_query_opts opts = { .size = sizeof(opts),
						  .interval_ns = 20000000,
						  .num_rows = 10 };
	struct perfcntr_source *source = NULL;
	struct perfcntr_query *query = NULL;
	bool failed = perfcntr_source_open(NULL, &source) ||
		      perfcntr_query_new(source, argc > 1 ? argv[1] : "overview", &opts, &query) ||
		      print_rows(query);

	if (failed)
		fprintf(stderr, "%s\n", perfcntr_last_error());
	perfcntr_query_free(query);
	perfcntr_source_close(source);
	return failed;
}
