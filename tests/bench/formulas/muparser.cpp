// SPDX-License-Identifier: MIT
#include <muParser.h>

#include "peer.h"

static std::vector<mu::Parser> parsers;

bool peer_compile(double *variables, size_t num_variables, char *const *formulas, size_t count)
{
	parsers.resize(count);
	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < num_variables; j++)
			parsers[i].DefineVar("v" + std::to_string(j), &variables[j]);
		parsers[i].SetExpr(formulas[i]);
	}
	return true;
}

void peer_evaluate(double *outputs)
{
	for (const auto &parser : parsers)
		*outputs++ = parser.Eval();
}
