// SPDX-License-Identifier: MIT
/* Random formulas: the fused steps and the vector loops equal a plain walk of the tree. */
#include "fixture.h"

#define NUM_COLUMNS 5
#define NUM_METRICS 12
#define NUM_OUTPUTS 75 /* the metrics, over and over */
#define MAX_SAMPLES 300
#define MAX_DEPTH 4

struct tree {
	char op; /* an operator; < > r for min, max and sqrt; # c m for a number, column and metric */
	int index;
	double number;
	const struct tree *left, *right;
};

static const char *const columns[] = { "c0", "c1", "c2", "c3", "c4", NULL };
static const char *const metrics[] = { "m0", "m1", "m2", "m3", "m4",  "m5",
				       "m6", "m7", "m8", "m9", "m10", "m11" };
static bool is_percentage[NUM_METRICS];
static size_t num_outputs;
static struct tree pool[NUM_METRICS << (MAX_DEPTH + 1)], *unused;
static const struct tree *roots[NUM_METRICS];
static unsigned short seed[3];
static size_t seen[PERFCNTR_OUT_OF_RANGE + 1];

static int below(int limit)
{
	return (int)(erand48(seed) * limit);
}

/* Makes a tree that may use the first @known metrics, and writes it as a formula. */
static const struct tree *grow(FILE *text, int depth, int known)
{
	static const double numbers[] = { 0, 1, 0.5, 3, 64, 100, 1e-6, 1024, 0.1, 7 };
	static const char ops[] = "#ccccm+++--***///<>r%^";
	struct tree *tree = unused++;

	*tree = (struct tree){ .op = ops[below(depth ? sizeof(ops) - 1 : 6)] };
	if (tree->op == '#' || (tree->op == 'm' && !known)) {
		*tree = (struct tree){ .op = '#', .number = numbers[below(10)] };
		fprintf(text, "%.17e", tree->number);
	} else if (tree->op == 'c' || tree->op == 'm') {
		tree->index = below(tree->op == 'c' ? NUM_COLUMNS : known);
		fprintf(text, "%c%d", tree->op, tree->index);
	} else {
		fputs(tree->op == '<' ? "min((" :
		      tree->op == '>' ? "max((" :
		      tree->op == 'r' ? "sqrt((" :
					"((",
		      text);
		tree->left = tree->right = grow(text, depth - 1, known);
		if (tree->op != 'r') {
			/* The 1* keeps max(c0,64) from being read as 64 instances. */
			fprintf(text, strchr("<>", tree->op) ? "),1*(" : ")%c(", tree->op);
			tree->right = grow(text, depth - 1, known);
		}
		fputs("))", text);
	}
	return tree;
}

static double calculate(char op, double a, double b)
{
	switch (op) {
	case '+':
		return a + b;
	case '-':
		return a - b;
	case '*':
		return a * b;
	case '/':
		return a / b;
	case '%':
		return fmod(a, b);
	case '^':
		return pow(a, b);
	case '<':
		return b < a ? b : a;
	case '>':
		return b > a ? b : a;
	default:
		return sqrt(a);
	}
}

/* The status is that of the inputs alone; a NaN value means that some step was not finite. */
static struct result walk(const struct tree *tree, const struct result *sample)
{
	struct result a, b;
	double value;

	if (tree->op == '#')
		return (struct result){ tree->number, PERFCNTR_OK };
	if (tree->op == 'm')
		return walk(roots[tree->index], sample);
	if (tree->op == 'c') {
		a = sample[tree->index];
		if (a.status <= PERFCNTR_PARTIAL && !isfinite(a.value))
			a.status = PERFCNTR_MISSING_INPUT;
		return a;
	}
	a = walk(tree->left, sample);
	b = walk(tree->right, sample);
	value = isnan(a.value) || isnan(b.value) ? NAN : calculate(tree->op, a.value, b.value);
	return (struct result){ isfinite(value) ? value : NAN,
				a.status > b.status ? a.status : b.status };
}

static void assert_output(size_t output, const struct result *sample, double value, uint8_t status)
{
	struct result wanted = walk(roots[output % NUM_METRICS], sample);

	if (wanted.status <= PERFCNTR_PARTIAL && isnan(wanted.value))
		wanted.status = PERFCNTR_DIVIDE_BY_ZERO;
	if (wanted.status <= PERFCNTR_PARTIAL && is_percentage[output % NUM_METRICS] &&
	    (wanted.value < -1 || wanted.value > 101))
		wanted.status = PERFCNTR_OUT_OF_RANGE;
	seen[wanted.status]++;
	assert_int_equal(status, wanted.status);
	if (status > PERFCNTR_PARTIAL)
		assert_true(isnan(value));
	else
		assert_memory_equal(&value, &wanted.value, sizeof(value));
}

static struct result random_cell(int trouble)
{
	static const double odd[] = { 0, -0.0, -3, 1e300, 1e-310, NAN, INFINITY };
	struct result cell = { (double)nrand48(seed) / (1 + below(1000)), PERFCNTR_OK };

	if (below(2))
		cell.value = 1 + below(110);
	if (trouble >= 1 && !below(20))
		cell.value = odd[below(7)];
	if (trouble >= 2 && !below(20))
		cell.status = below(PERFCNTR_MISSING_INPUT + 1);
	return cell;
}

static void make_program(void)
{
	const char *outputs[NUM_OUTPUTS + 1] = { 0 };

	unused = pool;
	for (int i = 0; i < NUM_METRICS; i++) {
		char formula[4096];
		FILE *text = fmemopen(formula, sizeof(formula), "w");
		struct perfcntr_metric_info info = {
			.size = sizeof(info),
			.name = metrics[i],
			.formula = formula,
			.file = PERFCNTR_BUILT_IN,
		};

		roots[i] = grow(text, 1 + below(MAX_DEPTH), i);
		fclose(text);
		is_percentage[i] = !below(3);
		info.unit = is_percentage[i] ? "percent" : "";
		assert_ok(perfcntr_catalog_define(catalog, &info));
	}
	num_outputs = below(4) ? NUM_METRICS : 1 + below(NUM_OUTPUTS);
	for (size_t i = 0; i < num_outputs; i++)
		outputs[i] = metrics[i % NUM_METRICS];
	assert_ok(compile(outputs, columns, false));
}

static void check_samples(struct perfcntr_block *inputs, struct perfcntr_block *outputs)
{
	static struct result samples[MAX_SAMPLES][NUM_COLUMNS];
	int trouble = below(3);

	inputs->num_samples = 1 + below(MAX_SAMPLES);
	for (size_t i = 0; i < inputs->num_samples; i++) {
		uint8_t input_status[NUM_COLUMNS], status[NUM_OUTPUTS];
		double sample[NUM_COLUMNS], values[NUM_OUTPUTS];

		for (size_t j = 0; j < NUM_COLUMNS; j++)
			samples[i][j] = random_cell(trouble);
		for (size_t j = 0; j < perfcntr_program_num_inputs(program); j++) {
			struct result cell = samples[i][perfcntr_program_input_column(program, j)];

			inputs->values[j * inputs->capacity + i] = sample[j] = cell.value;
			inputs->status[j * inputs->capacity + i] = input_status[j] = cell.status;
		}
		inputs->row[i] = i;
		perfcntr_program_eval(program, sample, trouble == 2 ? input_status : NULL, values,
				      status);
		for (size_t j = 0; j < num_outputs; j++)
			assert_output(j, samples[i], values[j], status[j]);
	}
	assert_ok(perfcntr_program_eval_block(program, inputs, outputs));
	assert_int_equal(outputs->num_samples, inputs->num_samples);
	for (size_t i = 0; i < inputs->num_samples; i++) {
		assert_int_equal(outputs->row[i], i);
		for (size_t j = 0, at = i; j < num_outputs; j++, at += outputs->capacity)
			assert_output(j, samples[i], outputs->values[at], outputs->status[at]);
	}
}

static void every_vector_width_equals_the_tree(void **state)
{
	static const char *const widths[] = { "128", "256", "512" };
	struct perfcntr_block *inputs, *outputs;

	assert_ok(perfcntr_block_new(NUM_COLUMNS, MAX_SAMPLES + 1, &inputs));
	assert_ok(perfcntr_block_new(NUM_OUTPUTS, MAX_SAMPLES + 5, &outputs));
	for (int round = 0; round < 600; round++) {
		setenv("PERFCNTR_VECTOR_BITS", widths[round % 3], 1);
		make_program();
		check_samples(inputs, outputs);
	}
	for (size_t status = 0; status <= PERFCNTR_OUT_OF_RANGE; status++)
		assert_true(seen[status] > 100);
	assert_int_equal(perfcntr_program_eval_block(program, outputs, inputs), -EINVAL);
	perfcntr_block_free(inputs);
	perfcntr_block_free(outputs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(every_vector_width_equals_the_tree),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
