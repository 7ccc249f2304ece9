// SPDX-License-Identifier: MIT
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	exercise_file("<global></global>\n", data, size);
	return 0;
}
