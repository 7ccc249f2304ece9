// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "scratch.h"

/* Larger pages would speed up records that come in order, and slow down shuffled ones. */
#define PAGE_BYTES 8192
#define NUM_PAGES 64

struct page {
	uint64_t number; /* from 1; 0 if the page is unused */
	bool dirty;
	char bytes[PAGE_BYTES];
};

int scratch_store(FILE **file, uint64_t offset, const void *bytes, size_t size)
{
	if (!*file)
		*file = scratch_open();
	if (!*file)
		return -1;
	errno = ENOSPC;
	if (pwrite(fileno(*file), bytes, size, (off_t)offset) == (ssize_t)size)
		return 0;
	perfcntr_fail_errno("cannot write to a temporary file in TMPDIR");
	return -1;
}

int scratch_load(FILE *file, uint64_t offset, void *bytes, size_t size)
{
	ssize_t count = file ? pread(fileno(file), bytes, size, (off_t)offset) : 0;

	if (count < 0) {
		perfcntr_fail_errno("cannot read a temporary file");
		return -1;
	}
	memset((char *)bytes + count, 0, size - count);
	return 0;
}

/* A page has one place in the cache. The hash parts records that are a power of two apart. */
static struct page *page_at(struct paged_file *paged, uint64_t offset)
{
	uint64_t number = offset / PAGE_BYTES + 1;
	struct page *page;

	if (!paged->pages)
		paged->pages = perfcntr_alloc(NUM_PAGES, sizeof(*paged->pages));
	if (!paged->pages)
		return NULL;
	page = &paged->pages[hash_mix(0, number) % NUM_PAGES];
	if (page->number == number)
		return page;
	if (page->dirty &&
	    scratch_store(&paged->file, (page->number - 1) * PAGE_BYTES, page->bytes, PAGE_BYTES))
		return NULL;
	page->dirty = false;
	page->number = 0;
	if (scratch_load(paged->file, (number - 1) * PAGE_BYTES, page->bytes, PAGE_BYTES))
		return NULL;
	page->number = number;
	return page;
}

int paged_store(struct paged_file *paged, uint64_t offset, const void *bytes, size_t size)
{
	for (size_t done = 0, count; done < size; done += count) {
		struct page *page = page_at(paged, offset + done);
		size_t start = (offset + done) % PAGE_BYTES;

		if (!page)
			return -1;
		count = min(size - done, PAGE_BYTES - start);
		memmove(page->bytes + start, (const char *)bytes + done, count);
		page->dirty = true;
	}
	return 0;
}

int paged_load(struct paged_file *paged, uint64_t offset, void *bytes, size_t size)
{
	for (size_t done = 0, count; done < size; done += count) {
		const struct page *page = page_at(paged, offset + done);
		size_t start = (offset + done) % PAGE_BYTES;

		if (!page)
			return -1;
		count = min(size - done, PAGE_BYTES - start);
		memmove((char *)bytes + done, page->bytes + start, count);
	}
	return 0;
}

void paged_close(struct paged_file *paged)
{
	if (paged->file)
		fclose(paged->file);
	free(paged->pages);
}
