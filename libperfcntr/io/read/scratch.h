/* SPDX-License-Identifier: MIT */
/* Temporary files, which keep memory flat however long an input is. Each starts zeroed. */
#ifndef READ_SCRATCH_H
#define READ_SCRATCH_H

#include "input.h"

/* These make *@file when it is first written. What was never written reads as zeros. */
int scratch_store(FILE **file, uint64_t offset, const void *bytes, size_t size);
int scratch_load(FILE *file, uint64_t offset, void *bytes, size_t size);

/* A file for small records in any order. A cache saves a system call for most of them. */
struct paged_file {
	FILE *file;
	struct page *pages;
};

int paged_store(struct paged_file *paged, uint64_t offset, const void *bytes, size_t size);
int paged_load(struct paged_file *paged, uint64_t offset, void *bytes, size_t size);
void paged_close(struct paged_file *paged);

#endif
