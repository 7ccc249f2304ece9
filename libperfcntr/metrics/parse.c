// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "formula.h"

#define MAX_NUMBER_LENGTH 400
#define CONTEXT 70 /* bytes shown on each side of a fault */

/* Each parse_*() returns whether what it read holds a quoted name: in likwid(), a count. */
struct parser {
	const char *text, *at;
	struct arena *arena;
	VECTOR(struct token) tokens;
	unsigned int depth;
	bool likwid;
	int err;
};

static const struct function {
	const char *name;
	enum op op;
} functions[] = {
	{ "abs", OP_ABS },   { "floor", OP_FLOOR }, { "ceil", OP_CEIL },     { "sqrt", OP_SQRT },
	{ "cbrt", OP_CBRT }, { "log", OP_LOG },	    { "exp", OP_EXP },	     { "sin", OP_SIN },
	{ "cos", OP_COS },   { "tan", OP_TAN },	    { "asin", OP_ASIN },     { "acos", OP_ACOS },
	{ "atan", OP_ATAN }, { "arcsin", OP_ASIN }, { "arccos", OP_ACOS },   { "arctan", OP_ATAN },
	{ "sum", OP_ADD },   { "min", OP_MIN },	    { "max", OP_MAX },	     { "avr", OP_MEAN },
	{ "avg", OP_MEAN },  { "mean", OP_MEAN },   { "median", OP_MEDIAN }, { "var", OP_VARIANCE },
};

static bool is_letter(char c)
{
	return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || (c & 0x80);
}

static bool continues_character(char c)
{
	return (c & 0xc0) == 0x80;
}

static const char *skip_digits(const char *text)
{
	while (is_digit(*text))
		text++;
	return text;
}

size_t perfcntr_number_length(const char *text)
{
	const char *end = skip_digits(text);

	if (*end == '.' && (end > text || is_digit(end[1])))
		end = skip_digits(end + 1);
	if (end > text && (*end | 0x20) == 'e') {
		const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');

		if (is_digit(*exponent))
			end = skip_digits(exponent);
	}
	return end - text;
}

size_t perfcntr_name_length(const char *text)
{
	const char *end = text;
	bool has_options = false;

	if (!is_letter(*end))
		return 0;
	for (;; end++) {
		if (*end == '[' && is_digit(end[1]) && *skip_digits(end + 1) == ']')
			end = skip_digits(end + 1);
		else if (*end == ':')
			has_options = true;
		else if (!is_letter(*end) && !is_digit(*end) && *end != '.' &&
			 !(*end == '=' && has_options))
			return end - text;
	}
}

__attribute__((format(printf, 3, 4))) static bool fault(struct parser *p, const char *place,
							const char *format, ...)
{
	const char *start = place - min(place - p->text, CONTEXT);
	char what[256], line[2 * CONTEXT + 1];
	int length = 0, column = 0;
	va_list args;

	if (p->err)
		return false;
	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	while (start < place && continues_character(*start))
		start++;
	for (const char *c = start; *c && length < 2 * CONTEXT; c++) {
		line[length++] = is_space(*c) ? ' ' : *c;
		column += c < place && !continues_character(*c);
	}
	while (length && continues_character(start[length]))
		length--;
	p->err = perfcntr_fail(EINVAL, "%s\n  %.*s\n  %*s^", what, length, line, column, "");
	return false;
}

/* After a fault the text seems to end, which unwinds the parser. */
static char peek(struct parser *p)
{
	while (is_space(*p->at))
		p->at++;
	return p->err ? '\0' : *p->at;
}

static bool accept(struct parser *p, char c)
{
	if (peek(p) != c)
		return false;
	p->at++;
	return true;
}

static void expect(struct parser *p, char c)
{
	if (!accept(p, c))
		fault(p, p->at, "expected '%c'", c);
}

static void emit(struct parser *p, struct token token)
{
	if (!p->err)
		p->err = vector_push(&p->tokens, token);
}

static void apply(struct parser *p, enum op op, uint32_t count)
{
	emit(p, (struct token){ .kind = TOKEN_APPLY, .op = op, .count = count });
}

/* strtod() is given no decimal point, as that depends on the locale: 1.5e3 becomes 15e2. */
static bool parse_number(struct parser *p, size_t length)
{
	const char *c = p->at, *end = c + length;
	char digits[MAX_NUMBER_LENGTH + 32];
	bool fraction = false;
	long exponent = 0;
	size_t count = 0;
	double number;

	if (length > MAX_NUMBER_LENGTH)
		return fault(p, p->at, "the number is too long");
	for (; c < end && (*c | 0x20) != 'e'; c++) {
		exponent -= fraction;
		if (*c == '.')
			fraction = true;
		else
			digits[count++] = *c;
	}
	if (c < end) {
		long written = strtol(c + 1, NULL, 10);

		exponent += max(min(written, 9999), -9999);
	}
	snprintf(digits + count, sizeof(digits) - count, "e%ld", exponent);
	number = strtod(digits, NULL);
	if (!isfinite(number))
		return fault(p, p->at, "the number is too large");
	emit(p, (struct token){ .kind = TOKEN_NUMBER, .number = number });
	p->at = end;
	return false;
}

static char *copy_name(struct parser *p, const char *start, size_t length)
{
	char *name;

	if (!length || length > MAX_NAME_LENGTH)
		fault(p, start, "expected a name of 1 to %d bytes", MAX_NAME_LENGTH);
	if (p->err)
		return NULL;
	name = perfcntr_arena_text(p->arena, start, length);
	if (!name)
		p->err = -ENOMEM;
	return name;
}

static const char *read_word(struct parser *p)
{
	size_t length = peek(p) ? perfcntr_name_length(p->at) : 0;

	p->at += length;
	return copy_name(p, p->at - length, length);
}

/* A doubled quote stands for itself. */
static bool parse_quoted_name(struct parser *p)
{
	const char quote = *p->at, *end = p->at + 1;
	char *name, *to;

	for (; *end != quote || end[1] == quote; end += 1 + (*end == quote))
		if (!*end)
			return fault(p, p->at, "the quote is not closed");
	name = to = copy_name(p, p->at + 1, end - p->at - 1);
	if (!name)
		return false;
	for (const char *from = p->at + 1; from < end; from += 1 + (*from == quote))
		*to++ = *from;
	*to = '\0';
	emit(p, (struct token){ .kind = TOKEN_NAME, .name = name });
	p->at = end + 1;
	return true;
}

static bool parse_sum(struct parser *p);

static const struct function *find_function(const char *name)
{
	for (size_t i = 0; name && i < ARRAY_SIZE(functions); i++)
		if (!strcmp(name, functions[i].name))
			return &functions[i];
	return NULL;
}

/* Makes the tokens from @first on the body of a reduction. */
static void reduce_from(struct parser *p, size_t first, enum op op)
{
	struct token head = { .kind = TOKEN_REDUCE, .op = op, .count = p->tokens.count - first };

	emit(p, head);
	if (p->err)
		return;
	memmove(&p->tokens.at[first + 1], &p->tokens.at[first], head.count * sizeof(head));
	p->tokens.at[first] = head;
}

static bool reduces(enum op op)
{
	return op == OP_ADD || op == OP_MIN || op == OP_MAX || op == OP_MEAN;
}

/* Replaces the tokens from @first on, since no result file says what a list of dimensions means. */
static bool parse_dimensions(struct parser *p, size_t first)
{
	expect(p, '[');
	for (int depth = 1; depth && !p->err; p->at += !p->err) {
		if (!*p->at)
			expect(p, ']');
		depth += (*p->at == '[') - (*p->at == ']');
	}
	p->tokens.count = first;
	emit(p, (struct token){ .kind = TOKEN_DIMENSIONS });
	return false;
}

static bool parse_select(struct parser *p)
{
	size_t first = p->tokens.count;

	parse_sum(p);
	expect(p, ',');
	return parse_dimensions(p, first);
}

static bool parse_reduce(struct parser *p)
{
	size_t first = p->tokens.count;
	const struct function *function;
	bool counts = parse_sum(p);
	const char *place;

	expect(p, ',');
	peek(p);
	place = p->at;
	function = find_function(read_word(p));
	if (!function || !reduces(function->op))
		return fault(p, place, "expected sum, avr, min or max");
	if (accept(p, ','))
		return parse_dimensions(p, first);
	reduce_from(p, first, function->op);
	return counts;
}

static bool parse_accumulate(struct parser *p)
{
	struct token token = { .kind = TOKEN_ACCUMULATE, .name = read_word(p) };
	const char *place, *mode;

	expect(p, ',');
	peek(p);
	place = p->at;
	mode = read_word(p);
	if (mode && !strcmp(mode, "HIGH_RES"))
		token.count = 1;
	else if (mode && !strcmp(mode, "LOW_RES"))
		token.count = 4;
	else if (mode && !strcmp(mode, "NONE"))
		token.kind = TOKEN_NAME;
	else
		return fault(p, place, "expected HIGH_RES, LOW_RES or NONE");
	emit(p, token);
	return false;
}

static bool parse_likwid(struct parser *p)
{
	bool outer = p->likwid;

	p->likwid = true;
	parse_sum(p);
	p->likwid = outer;
	return false;
}

/* Whether the arguments from @first on are rocprof's NAME,n. */
static bool names_instances(const struct parser *p, size_t first, const struct function *function)
{
	const struct token *args = p->tokens.at + first;
	bool only_instances = function->op == OP_ADD || !strcmp(function->name, "avr");

	if (p->tokens.count != first + 2 || args[0].kind != TOKEN_NAME ||
	    args[1].kind != TOKEN_NUMBER || args[1].number > MAX_INSTANCES ||
	    args[1].number != floor(args[1].number))
		return false;
	if (only_instances)
		return args[1].number >= 1;
	/* max(X, 1) guards a divisor. */
	return function->op != OP_MEAN && args[1].number >= 2;
}

static bool parse_arguments(struct parser *p, const struct function *function)
{
	bool any = false, all = true, rocm = !p->likwid && reduces(function->op);
	size_t first = p->tokens.count, count = 0;

	do {
		bool counts = parse_sum(p);

		any |= counts;
		all &= counts;
		count++;
	} while (function->op >= OP_ADD && accept(p, ','));
	if (p->err)
		return false;

	if (rocm && count == 1) {
		reduce_from(p, first, function->op);
	} else if (rocm && names_instances(p, first, function)) {
		struct token *token = &p->tokens.at[first];

		token->kind = TOKEN_INSTANCES;
		token->op = function->op;
		token->count = (uint32_t)p->tokens.at[--p->tokens.count].number;
	} else {
		bool drops_terms = function->op == OP_ADD && p->likwid && all;

		apply(p, drops_terms ? OP_ADD_MEASURED : function->op, count);
	}
	return any;
}

static bool parse_call(struct parser *p, const char *name, const char *place)
{
	const struct function *function = find_function(name);
	struct perfcntr_suggestion suggestion = { .wanted = name };

	if (function)
		return parse_arguments(p, function);
	if (!strcmp(name, "reduce"))
		return parse_reduce(p);
	if (!strcmp(name, "accumulate"))
		return parse_accumulate(p);
	if (!strcmp(name, "likwid"))
		return parse_likwid(p);
	if (!strcmp(name, "select"))
		return parse_select(p);
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		perfcntr_suggest(&suggestion, functions[i].name);
	return fault(p, place, "unknown function%s", suggestion.hint);
}

static bool parse_operand(struct parser *p)
{
	char next = peek(p);
	const char *place = p->at, *name;
	size_t number = perfcntr_number_length(place);
	bool counts;

	if (number)
		return parse_number(p, number);
	if (next && strchr("\"'`", next))
		return parse_quoted_name(p);
	if (accept(p, '(')) {
		counts = parse_sum(p);
		expect(p, ')');
		return counts;
	}
	if (!is_letter(next))
		return fault(p, place, "expected a name, a number or '('");
	name = read_word(p);
	if (!name || !accept(p, '(')) {
		emit(p, (struct token){ .kind = TOKEN_NAME, .name = name });
		return false;
	}
	counts = parse_call(p, name, place);
	expect(p, ')');
	return counts;
}

/* Signs and powers. All recursion passes through here. */
static bool parse_factor(struct parser *p)
{
	bool counts;

	if (p->depth > MAX_NESTING)
		return fault(p, p->at, "nested more than %d deep", MAX_NESTING);
	p->depth++;
	if (accept(p, '-')) {
		counts = parse_factor(p);
		emit(p, (struct token){ .kind = TOKEN_NUMBER, .number = -1 });
		apply(p, OP_MUL, 2);
	} else if (accept(p, '+')) {
		counts = parse_factor(p);
	} else {
		counts = parse_operand(p);
		if (accept(p, '^')) {
			counts |= parse_factor(p);
			apply(p, OP_POW, 2);
		}
	}
	p->depth--;
	return counts;
}

static bool parse_product(struct parser *p)
{
	bool counts = parse_factor(p);

	for (char c = peek(p); c == '*' || c == '/' || c == '%'; c = peek(p)) {
		p->at++;
		counts |= parse_factor(p);
		apply(p, c == '*' ? OP_MUL : c == '/' ? OP_DIV : OP_MOD, 2);
	}
	return counts;
}

static bool parse_sum(struct parser *p)
{
	bool counts = parse_product(p);

	for (char c = peek(p); c == '+' || c == '-'; c = peek(p)) {
		bool term_counts, drops_terms;

		p->at++;
		term_counts = parse_product(p);
		drops_terms = p->likwid && counts && term_counts;
		apply(p, c == '-' ? OP_SUB : drops_terms ? OP_ADD_MEASURED : OP_ADD, 2);
		counts |= term_counts;
	}
	return counts;
}

int perfcntr_formula_parse(const char *text, struct arena *arena, struct formula *formula)
{
	struct parser p = { .text = text, .at = text, .arena = arena };
	struct token *tokens;

	if (strlen(text) > MAX_FORMULA_LENGTH)
		return perfcntr_fail(E2BIG, "the formula is longer than %d bytes",
				     MAX_FORMULA_LENGTH);
	parse_sum(&p);
	if (peek(&p))
		fault(&p, p.at, *p.at == ')' ? "this ')' closes nothing" : "expected an operator");
	if (!p.err && !arena_array(arena, tokens, p.tokens.count))
		p.err = -ENOMEM;
	else if (!p.err)
		*formula = (struct formula){
			memcpy(tokens, p.tokens.at, p.tokens.count * sizeof(*tokens)),
			p.tokens.count,
		};
	free(p.tokens.at);
	return p.err;
}
