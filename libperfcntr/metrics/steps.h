/* SPDX-License-Identifier: MIT */
/* Steps: the operations of a graph, fused so that one step does up to three. */
#ifndef METRICS_STEPS_H
#define METRICS_STEPS_H

#include "graph.h"

#define MAX_OPERANDS 4
#define NO_OUTPUT UINT32_MAX

/* +0, which changes nothing that it is subtracted from; or else NaN. */
#define ZERO_IF_FINITE(x) ((x) - (x))

/* Without the second term, 1/(1/0) would be 0. */
#define CAREFUL_DIVIDE(a, b) ((a) / (b)-ZERO_IF_FINITE(b))

/*
 * Name, pattern and result. A pattern is in prefix notation, with < for min() and > for max(). It
 * names the operands A to D in order, and K is an A that is a constant. The first pattern to match
 * is taken. Fusing saves loads and stores, and rounds no differently.
 * Each evaluator defines the operands and DIVIDE().
 */
#define ARITHMETIC_STEPS(X)                                   \
	X(SCALE_DIV_MUL, "/*KB*CD", DIVIDE((K * B), (C * D))) \
	X(SCALE_DIV_ADD, "/*KB+CD", DIVIDE((K * B), C + D))   \
	X(SCALE_DIV, "/*KBC", DIVIDE((K * B), C))             \
	X(SCALE_ADD, "+*KBC", (K * B) + C)                    \
	X(ADD_SCALE, "*K+BC", (B + C) * K)                    \
	X(DIV_SCALE, "*K/BC", DIVIDE(B, C) * K)               \
	X(ADD_ADD, "++ABC", A + B + C)                        \
	X(ADD_MUL, "*+ABC", (A + B) * C)                      \
	X(DIV_MUL, "*/ABC", DIVIDE(A, B) * C)                 \
	X(ADD_DIV, "/+ABC", DIVIDE(A + B, C))                 \
	X(SUB_DIV, "/-ABC", DIVIDE(A - B, C))                 \
	X(MUL_DIV, "/*ABC", DIVIDE((A * B), C))               \
	X(DIV_BY_ADD, "/A+BC", DIVIDE(A, B + C))              \
	X(DIV_BY_MUL, "/A*BC", DIVIDE(A, (B * C)))            \
	X(SUB_MUL, "*-ABC", (A - B) * C)                      \
	X(MUL_ADD, "+*ABC", (A * B) + C)                      \
	X(DIV_ADD, "+/ABC", DIVIDE(A, B) + C)                 \
	X(SCALE, "*KB", (K * B))                              \
	X(ADD, "+AB", A + B)                                  \
	X(SUB, "-AB", A - B)                                  \
	X(MUL, "*AB", (A * B))                                \
	X(DIV, "/AB", DIVIDE(A, B))                           \
	X(MIN, "<AB", CHOOSE(B < A, B, A))                    \
	X(MAX, ">AB", CHOOSE(B > A, B, A))                    \
	X(COPY, "=A", A)

enum step_kind {
#define X(name, pattern, result) STEP_##name,
	ARITHMETIC_STEPS(X)
#undef X
	STEP_CALL, /* any other operation, through perfcntr_calculate() */
};

struct fused_step {
	uint8_t kind, op;
	double k;
	uint32_t node; /* that it computes */
	uint32_t output; /* that it writes; or NO_OUTPUT for a temporary, which other steps read */
	/* Nodes. Those that it does not load repeat one that it does. */
	uint32_t operands[MAX_OPERANDS];
};

#endif
