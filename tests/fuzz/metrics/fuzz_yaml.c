// SPDX-License-Identifier: MIT
#include "check/definitions.h"
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text text = { .bytes = strndup((const char *)data, size) };
	char *error;

	text.length = strlen(text.bytes);
	error = yaml_to_xml("file", &text);
	if (!error)
		exercise_file("", (const uint8_t *)text.bytes, text.length);
	free(error);
	free(text.bytes);
	return 0;
}
