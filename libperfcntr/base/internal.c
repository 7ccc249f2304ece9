// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "internal.h"
#include "text.h"

#define MESSAGE_MAX 2048
#define SUGGEST_MAX 127

static _Thread_local char last_error[MESSAGE_MAX];
static _Thread_local enum perfcntr_hint last_hint;
static _Thread_local int last_errno;
static void (*log_function)(const char *text, enum perfcntr_hint hint);

const char *perfcntr_version(void)
{
	return PERFCNTR_VERSION;
}

const char *perfcntr_last_error(void)
{
	return last_error;
}

void perfcntr_set_error(const char *format, ...)
{
	char message[MESSAGE_MAX];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	memcpy(last_error, message, strlen(message) + 1);
	errno = error;
}

void perfcntr_set_cause(int error, enum perfcntr_hint hint)
{
	last_errno = error;
	last_hint = hint;
}

enum perfcntr_hint perfcntr_last_hint(void)
{
	return last_hint;
}

int perfcntr_last_cause(void)
{
	return last_errno;
}

void perfcntr_set_log(void (*log)(const char *text, enum perfcntr_hint hint))
{
	WRITE_ONCE(log_function, log);
}

void perfcntr_log(enum perfcntr_hint hint, const char *format, ...)
{
	void (*log)(const char *text, enum perfcntr_hint hint) = READ_ONCE(log_function);
	char text[MESSAGE_MAX];
	va_list args;

	if (!log)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	log(text, hint);
}

int perfcntr_fail_errno(const char *format, ...)
{
	char what[MESSAGE_MAX];
	int error = errno;
	va_list args;

	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	return perfcntr_fail(error, "%s: %s", what, strerror(error));
}

static int declared_size(const void *theirs, size_t *size)
{
	memcpy(size, theirs, sizeof(*size));
	if (*size < sizeof(*size))
		return perfcntr_fail(EINVAL, "a struct's size member is not set");
	return 0;
}

int perfcntr_copy_in(void *ours, size_t size, const void *theirs)
{
	size_t their_size;
	int err;

	memset(ours, 0, size);
	if (!theirs)
		return 0;
	err = declared_size(theirs, &their_size);
	if (err)
		return err;
	for (size_t i = size; i < their_size; i++)
		if (((const char *)theirs)[i])
			return perfcntr_fail(E2BIG, "an option needs a newer libperfcntr");
	memcpy(ours, theirs, min(size, their_size));
	return 0;
}

int perfcntr_copy_out(void *theirs, const void *ours, size_t size)
{
	size_t their_size;
	int err = declared_size(theirs, &their_size);

	if (err)
		return err;
	memset(theirs, 0, their_size);
	memcpy(theirs, ours, min(size, their_size));
	memcpy(theirs, &their_size, sizeof(their_size));
	return 0;
}

void perfcntr_merge_list(char *list, size_t size, char *items)
{
	for (char *item; (item = strsep(&items, ","));) {
		size_t length = strlen(list);

		item += strspn(item, " ");
		if (*item && !strstr(list, item))
			snprintf(list + length, size - length, "%s%s", length ? ", " : "", item);
	}
}

/* Levenshtein's, ignoring case. */
static size_t edit_distance(const char *a, const char *b, size_t b_length)
{
	size_t row[SUGGEST_MAX + 1];

	for (size_t j = 0; j <= b_length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= b_length; j++) {
			bool same = to_upper(*a) == to_upper(b[j - 1]);
			size_t replace = diagonal + !same, skip = min(row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = min(replace, skip);
		}
	}
	return row[b_length];
}

void perfcntr_suggest(struct perfcntr_suggestion *suggestion, const char *candidate)
{
	size_t wanted = strlen(suggestion->wanted), length = strlen(candidate);
	size_t limit = suggestion->hint[0] ? suggestion->distance : wanted / 3 + 2;
	size_t distance;

	if (length > SUGGEST_MAX || max(wanted, length) - min(wanted, length) >= limit)
		return;
	distance = edit_distance(suggestion->wanted, candidate, length);
	if (distance >= limit || distance >= wanted)
		return;
	suggestion->distance = distance;
	snprintf(suggestion->hint, sizeof(suggestion->hint), "; did you mean %s?", candidate);
}
