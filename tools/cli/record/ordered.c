// SPDX-License-Identifier: MIT
/*
 * A recorder that is killed must leave one file that opens, even from a read-only folder. A
 * journal or a write-ahead log is a second file, and one that needs recovery, so there is none.
 * Instead a commit is put in a safe order: first the new pages, which nothing refers to yet and
 * which are what a full disk refuses, and only then the few old pages that link them in.
 */
#include "record.h"

#define TABLE_LEAF 0x0d

/* Commits come faster than this only on a virtual clock, which is not worth waiting for a disk. */
#define SYNC_GAP_NS (NSEC_PER_SEC / 10)

struct held_write {
	sqlite3_int64 offset;
	size_t start;
	int size;
};

/* One recording is made at a time. */
static struct {
	sqlite3_vfs *base;
	const sqlite3_io_methods *plain;
	sqlite3_vfs vfs;
	sqlite3_io_methods methods;
	sqlite3_int64 committed_size;
	uint64_t synced_ns;
	struct buffer writes, pages;
} ordered;

static int ordered_write(sqlite3_file *file, const void *page, int size, sqlite3_int64 offset)
{
	const struct held_write held = { offset, ordered.pages.length, size };

	if (offset >= ordered.committed_size)
		return ordered.plain->xWrite(file, page, size, offset);
	put_bytes(&ordered.writes, &held, sizeof(held));
	put_bytes(&ordered.pages, page, size);
	return SQLITE_OK;
}

/* The header and the last leaf are sound alone. The pages that point at others need them. */
static int release(sqlite3_file *file, bool leaves)
{
	const struct held_write *held = (const struct held_write *)ordered.writes.data;
	int code = SQLITE_OK;

	for (size_t i = 0; i < ordered.writes.length / sizeof(*held) && !code; i++) {
		const char *page = ordered.pages.data + held[i].start;

		if (leaves == (!held[i].offset || *page == TABLE_LEAF))
			code = ordered.plain->xWrite(file, page, held[i].size, held[i].offset);
	}
	return code;
}

static int ordered_sync(sqlite3_file *file, int flags)
{
	int code = SQLITE_OK;

	/* With the new pages on the disk first, the order holds even if the machine locks up. */
	if (monotonic_ns() - ordered.synced_ns >= SYNC_GAP_NS) {
		code = ordered.plain->xSync(file, flags);
		ordered.synced_ns = monotonic_ns();
	}
	if (!code)
		code = release(file, true);
	if (!code)
		code = release(file, false);
	ordered.writes.length = 0;
	ordered.pages.length = 0;
	return code ? code : ordered.plain->xFileSize(file, &ordered.committed_size);
}

static int ordered_close(sqlite3_file *file)
{
	free(ordered.writes.data);
	free(ordered.pages.data);
	ordered.writes = ordered.pages = (struct buffer){ 0 };
	return ordered.plain->xClose(file);
}

static int ordered_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
			int *out_flags)
{
	int code = ordered.base->xOpen(ordered.base, name, file, flags, out_flags);

	if (code || !(flags & SQLITE_OPEN_MAIN_DB))
		return code;
	ordered.committed_size = 0;
	ordered.plain = file->pMethods;
	ordered.methods = *file->pMethods;
	ordered.methods.xWrite = ordered_write;
	ordered.methods.xSync = ordered_sync;
	ordered.methods.xClose = ordered_close;
	file->pMethods = &ordered.methods;
	return SQLITE_OK;
}

const char *ordered_vfs(void)
{
	if (!ordered.base) {
		ordered.base = sqlite3_vfs_find(NULL);
		ordered.vfs = *ordered.base;
		ordered.vfs.zName = "ordered";
		ordered.vfs.xOpen = ordered_open;
		sqlite3_vfs_register(&ordered.vfs, false);
	}
	return ordered.vfs.zName;
}
