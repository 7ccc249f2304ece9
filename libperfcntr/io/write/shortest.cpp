// SPDX-License-Identifier: MIT
/* Its assertions check its own tables, and cost time on every number. */
#ifndef NDEBUG
#define NDEBUG
#endif

#if __has_include(<dragonbox/dragonbox.h>)
#include <dragonbox/dragonbox.h>
#else
#include <dragonbox-1.1.3/dragonbox/dragonbox.h>
#endif

#include "shortest.h"

__attribute__((flatten)) struct decimal shortest_decimal(double value)
{
	namespace policy = jkj::dragonbox::policy;
	auto found = jkj::dragonbox::to_decimal(value, policy::sign::ignore,
						policy::trailing_zero::ignore);

	return { found.significand, found.exponent };
}
