// SPDX-License-Identifier: MIT
#include <fast_float/fast_float.h>

extern "C" {
#include "number.h"
}

__attribute__((flatten)) bool float_parse(const char *text, size_t length, double *value)
{
	auto result = fast_float::from_chars(text, text + length, *value);

	return result.ec == std::errc() && result.ptr == text + length;
}
