// SPDX-License-Identifier: MIT
/*
 * Jansson takes microseconds for a line, mostly to allocate its tree. So the lines that tools write
 * by the million are scanned here: ASCII with no escapes, no arrays, and objects at most two deep.
 * Anything else goes to Jansson, which also says what is wrong with a broken line.
 */
#include <math.h>

#include "base/text.h"
#include "base/word.h"
#include "number.h"
#include "object.h"

#define MAX_INTEGER_DIGITS 19

/* Within these, a real cannot overflow. */
#define MAX_REAL_BYTES 100
#define MAX_EXPONENT_DIGITS 2

/* Each scan_ function returns the end of what it took, or NULL to leave the text to Jansson. */

static inline char *skip_spaces(char *text)
{
	while (*text == ' ')
		text++;
	return text;
}

/* Starts after the opening quote, and puts a NUL in place of the closing one. */
static inline char *scan_string(char *text, size_t *length)
{
	char *end = text;
	uint64_t word, stops;

	/* The lowest bit of stops is in the first quote, backslash, control or non-ASCII byte. */
	for (;; end += sizeof(word)) {
		word = word_at(end);
		stops = ((word ^ '"' * EACH_BYTE) - EACH_BYTE) |
			((word ^ '\\' * EACH_BYTE) - EACH_BYTE) | (word - ' ' * EACH_BYTE) | word;
		stops &= 0x80 * EACH_BYTE;
		if (stops)
			break;
	}
	end += __builtin_ctzll(stops) / 8;
	if (*end != '"')
		return NULL;
	*end = '\0';
	*length = end - text;
	return end + 1;
}

static inline char *scan_digits(char *text)
{
	if (!is_digit(*text))
		return NULL;
	while (is_digit(*text))
		text++;
	return text;
}

static char *scan_exponent(char *text)
{
	char *digits = text + (*text == '+' || *text == '-'), *end = scan_digits(digits);

	return end && end - digits <= MAX_EXPONENT_DIGITS ? end : NULL;
}

static inline char *scan_number(char *text, struct member *member)
{
	char *digits = text + (*text == '-'), *end = digits, *whole_end;
	uint64_t integer = 0;

	for (; is_digit(*end); end++)
		integer = integer * 10 + (*end - '0');
	if (end == digits ||
	    (*digits == '0' && (end > digits + 1 || (digits > text && *end != '.'))))
		return NULL;
	whole_end = end;
	if (*end == '.')
		end = scan_digits(end + 1);
	if (end && (*end == 'e' || *end == 'E'))
		end = scan_exponent(end + 1);
	if (!end || end - text > MAX_REAL_BYTES)
		return NULL;
	member->type = end == whole_end && digits == text && end - text <= MAX_INTEGER_DIGITS ?
			       JSON_INTEGER :
			       JSON_REAL;
	member->integer = integer;
	member->text = text;
	member->length = end - text;
	return end;
}

static inline char *scan_word(char *text, const char *word, json_type type, struct member *member)
{
	member->type = type;
	return memcmp(text, word, strlen(word)) ? NULL : text + strlen(word);
}

static inline char *scan_scalar(char *text, struct member *member)
{
	switch (*text) {
	case '"':
		member->type = JSON_STRING;
		member->text = text + 1;
		return scan_string(text + 1, &member->length);
	case 'n':
		return scan_word(text, "null", JSON_NULL, member);
	case 't':
		return scan_word(text, "true", JSON_TRUE, member);
	case 'f':
		return scan_word(text, "false", JSON_FALSE, member);
	default:
		return scan_number(text, member);
	}
}

/* Starts after the opening brace. */
static char *scan_members(struct object *object, char *text, bool outermost)
{
	text = skip_spaces(text);
	if (*text == '}')
		return text + 1;
	while (*text == '"' && !vector_reserve(object, object->count + 1)) {
		size_t index = object->count++;
		struct member *member = &object->at[index];

		member->key = text + 1;
		member->num_inner = 0;
		text = scan_string(text + 1, &member->key_length);
		text = text ? skip_spaces(text) : NULL;
		if (!text || *text != ':')
			return NULL;
		text = skip_spaces(text + 1);
		if (*text == '{' && outermost) {
			member->type = JSON_OBJECT;
			text = scan_members(object, text + 1, false);
			object->at[index].num_inner = object->count - index - 1;
		} else {
			text = scan_scalar(text, member);
		}
		text = text ? skip_spaces(text) : NULL;
		if (!text || *text != ',')
			return text && *text == '}' ? text + 1 : NULL;
		text = skip_spaces(text + 1);
	}
	return NULL;
}

static bool scan(struct object *object)
{
	char *text = object->copy.at;

	/* A word can be read at any byte up to the NUL. */
	memset(mempcpy(text, object->source, object->length), 0, sizeof(uint64_t));
	text = skip_spaces(text);
	text = *text == '{' ? scan_members(object, text + 1, true) : NULL;
	return text && (object->flags & JSON_DISABLE_EOF_CHECK ||
			skip_spaces(text) == object->copy.at + object->length);
}

static int copy_members(struct object *object, json_t *tree, bool outermost)
{
	const char *key;
	json_t *value;

	json_object_foreach(tree, key, value) {
		size_t index = object->count;
		struct member member = {
			.key = key,
			.key_length = strlen(key),
			.text = json_string_value(value),
			.length = json_string_length(value),
			.integer = json_integer_value(value),
			.real = json_number_value(value),
			.type = json_number_value(value) < 0 ? JSON_REAL : json_typeof(value),
		};

		if (vector_push(object, member) ||
		    (outermost && copy_members(object, value, false)))
			return -ENOMEM;
		object->at[index].num_inner = object->count - index - 1;
	}
	return 0;
}

json_t *object_tree(struct object *object)
{
	if (object->tree || !object->source)
		return object->tree;
	object->tree = json_loadb(object->source, object->length, object->flags, &object->error);
	if (!object->tree && json_error_code(&object->error) == json_error_numeric_overflow)
		object->tree = json_loadb(object->source, object->length,
					  object->flags | JSON_DECODE_INT_AS_REAL, &object->error);
	return object->tree;
}

void object_clear(struct object *object)
{
	json_decref(object->tree);
	object->tree = NULL;
	object->source = NULL;
	object->count = 0;
}

int object_parse(struct object *object, const char *text, size_t length, size_t flags)
{
	object_clear(object);
	object->source = text;
	object->length = length;
	object->flags = flags;
	if (vector_reserve(&object->copy, length + sizeof(uint64_t)))
		return -ENOMEM;
	if (scan(object))
		return 0;
	object->count = 0;
	return object_tree(object) ? copy_members(object, object->tree, true) : -EINVAL;
}

void object_free(struct object *object)
{
	json_decref(object->tree);
	free(object->copy.at);
	free(object->at);
}

void object_pick(const struct object *object, const struct key *keys, size_t count,
		 const struct member **found)
{
	size_t k = 0;

	for (size_t i = 0; i < count; i++)
		found[i] = NULL;
	/* Each search goes on from the last, so keys in the file's order are found at once. */
	for (size_t i = 0; i < object->count; i += 1 + object->at[i].num_inner) {
		const struct member *member = &object->at[i];

		for (size_t tries = count; tries--; k = k + 1 < count ? k + 1 : 0) {
			if (keys[k].length == member->key_length && *keys[k].text == *member->key &&
			    !memcmp(keys[k].text, member->key, member->key_length)) {
				found[k] = member;
				break;
			}
		}
	}
}

double member_number(const struct member *member)
{
	double value;

	if (member_is(member, JSON_INTEGER))
		return (double)member->integer;
	if (!member_is(member, JSON_REAL))
		return NAN;
	if (!member->text)
		return member->real;
	return float_parse(member->text, member->length, &value) ? value : NAN;
}
