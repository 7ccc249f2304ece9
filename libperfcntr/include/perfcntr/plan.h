/* Plans: the passes that a set of metrics takes. Sessions and ranges carry them out. */

struct perfcntr_plan;
struct perfcntr_session;
