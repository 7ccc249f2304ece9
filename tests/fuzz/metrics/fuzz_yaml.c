// SPDX-License-Identifier: MIT
#include "check/definitions.h"
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *error = yaml_to_xml("file", &text);

	if (!error)
		exercise_file("", (const uint8_t *)text, strlen(text));
	free(error);
	free(text);
	return 0;
}
