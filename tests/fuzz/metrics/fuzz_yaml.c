// SPDX-License-Identifier: MIT
#include "definitions/definitions.h"
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	if (!yaml_to_xml("file", &text))
		exercise_file("", (const uint8_t *)text, strlen(text));
	free(text);
	return 0;
}
