/* SPDX-License-Identifier: MIT */
/* Eight bytes of text at a time, in one word whose lowest byte is the first. */
#ifndef PERFCNTR_WORD_H
#define PERFCNTR_WORD_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define EACH_BYTE 0x0101010101010101ULL

static inline uint64_t word_at(const char *text)
{
	uint64_t word;

	memcpy(&word, text, sizeof(word));
	return le64toh(word);
}

#endif
