// SPDX-License-Identifier: MIT
/* Print ten samples of a metric, 20 ms apart. Try it with PERFCNTR_DEVICE=sim. */
#include <inttypes.h>
#include <stdio.h>

#include <perfcntr.h>

#define CAPACITY 64

static int print_samples(struct perfcntr_session *session, struct perfcntr_program *program)
{
	struct perfcntr_block *inputs = NULL, *results = NULL;
	int err = perfcntr_block_new(perfcntr_program_num_inputs(program), CAPACITY, &inputs);

	if (!err)
		err = perfcntr_block_new(1, CAPACITY, &results);
	while (!err && (err = perfcntr_session_read(session, inputs, -1)) > 0) {
		/* One metric is one pass, so each sample is a whole row. */
		err = perfcntr_program_eval_block(program, inputs, results);
		for (size_t i = 0; !err && i < results->num_samples; i++)
			printf("%" PRIu64 " %.17g %s\n", results->time_ns[i], results->values[i],
			       perfcntr_status_name(results->status[i]));
	}
	perfcntr_block_free(results);
	perfcntr_block_free(inputs);
	return err;
}

int main(int argc, char **argv)
{
	const struct perfcntr_session_opts opts = { .size = sizeof(opts),
						    .interval_ns = 20000000,
						    .num_rows = 10 };
	const char *name = argc > 1 ? argv[1] : "SP_BUSY_CYCLES";
	struct perfcntr_session *session = NULL;
	struct perfcntr_device *device = NULL;
	struct perfcntr_plan *plan = NULL;
	bool failed = perfcntr_device_open(NULL, NULL, &device) ||
		      perfcntr_plan_new(device, NULL, &name, 1, NULL, &plan) ||
		      perfcntr_session_new(plan, &opts, &session) ||
		      perfcntr_session_start(session) ||
		      print_samples(session, perfcntr_plan_program(plan));

	if (failed)
		fprintf(stderr, "%s\n", perfcntr_last_error());
	perfcntr_session_free(session);
	perfcntr_plan_free(plan);
	perfcntr_device_close(device);
	return failed;
}
