/* SPDX-License-Identifier: MIT */
/* Another formula library, built into a shared object by bench_formulas.py. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Variable i is called "v" and then i, and is read from @variables[i]. */
bool peer_compile(double *variables, size_t num_variables, char *const *formulas, size_t count);
void peer_evaluate(double *outputs);

#ifdef __cplusplus
}
#endif

#endif
