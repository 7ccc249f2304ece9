// SPDX-License-Identifier: MIT
// These leave out only what is slow to build; ExprTk's optimiser stays on.
#define exprtk_disable_string_capabilities
#define exprtk_disable_rtl_io
#define exprtk_disable_rtl_io_file
#define exprtk_disable_rtl_vecops
#include <exprtk.hpp>

#include "peer.h"

static std::vector<exprtk::expression<double>> expressions;

bool peer_compile(double *variables, size_t num_variables, char *const *formulas, size_t count)
{
	exprtk::symbol_table<double> symbols;
	exprtk::parser<double> parser;

	for (size_t i = 0; i < num_variables; i++)
		symbols.add_variable("v" + std::to_string(i), variables[i]);
	expressions.resize(count);
	for (size_t i = 0; i < count; i++) {
		expressions[i].register_symbol_table(symbols);
		if (!parser.compile(formulas[i], expressions[i]))
			return false;
	}
	return true;
}

void peer_evaluate(double *outputs)
{
	for (const auto &expression : expressions)
		*outputs++ = expression.value();
}
