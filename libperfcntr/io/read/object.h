/* SPDX-License-Identifier: MIT */
/* One JSON object as a flat list of members. A zeroed one is ready for use. */
#ifndef READ_OBJECT_H
#define READ_OBJECT_H

#include <jansson.h>

#include "base/containers.h"

struct member {
	const char *key;
	const char *text; /* of a string; of a real too, while it has not been converted */
	size_t key_length, length;
	uint64_t integer; /* of a JSON_INTEGER. One below 0 is a JSON_REAL. */
	double real;
	json_type type;
	size_t num_inner; /* for an object within the outermost: its members, which come next */
};

struct object {
	struct member *at; /* a vector */
	size_t count, room;
	json_error_t error; /* why it could not be parsed */

	const char *source;
	size_t length, flags;
	VECTOR(char) copy;
	json_t *tree;
};

/*
 * @text must last as long as the members are used; @flags are Jansson's. Returns 0, -EINVAL with
 * no message if the text is not JSON, or -ENOMEM. JSON that is no object has no members.
 */
int object_parse(struct object *object, const char *text, size_t length, size_t flags);

/* Makes it an object with no members. */
void object_clear(struct object *object);

/* The same object as Jansson has it, for what is nested deeper. It is borrowed, and may be NULL. */
json_t *object_tree(struct object *object);

void object_free(struct object *object);

struct key {
	const char *text;
	size_t length;
};

#define KEY(text)                      \
	{                              \
		text, sizeof(text) - 1 \
	}

/* Gives the outermost object's member for each of the @keys, or NULL. */
void object_pick(const struct object *object, const struct key *keys, size_t count,
		 const struct member **found);

/* The rest take NULL for a member that is absent. */
#define for_each_inner(inner, outer)                                      \
	for (const struct member *(inner) = (outer) ? (outer) + 1 : NULL; \
	     (inner) && (inner) <= (outer) + (outer)->num_inner; (inner)++)

static inline bool member_is(const struct member *member, json_type type)
{
	return member && member->type == type;
}

/* "" unless it is a string. */
static inline const char *member_text(const struct member *member)
{
	return member_is(member, JSON_STRING) ? member->text : "";
}

/* NaN unless it is a number. */
double member_number(const struct member *member);

#endif
