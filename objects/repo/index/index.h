#ifndef OBJECTS_REPO_INDEX_INDEX_H
#define OBJECTS_REPO_INDEX_INDEX_H

/* git's index file, under any hash. */

#include <time.h>

#include "lib/newfile.h"
#include "objects/format/tree.h"

#define INDEX_CONFLICT_STAGES 3

/* What lstat() said, each cut to 32 bits. */
struct index_stat {
	uint32_t ctime_seconds;
	uint32_t ctime_nanoseconds;
	uint32_t mtime_seconds;
	uint32_t mtime_nanoseconds;
	uint32_t device;
	uint32_t inode;
	uint32_t uid;
	uint32_t gid;
	uint32_t size; /* 0 for a blob that is not empty means "compare the contents" */
};

enum index_flag {
	INDEX_ASSUME_VALID = 1 << 0,
	INDEX_SKIP_WORKTREE = 1 << 1,
	INDEX_INTENT_TO_ADD = 1 << 2, /* it names the empty blob, which need not be stored */
	INDEX_UP_TO_DATE =
		1 << 3, /* never stored: this process has just read or written the file */
};

/*
 * Paths belong to the index and have a NUL after them. They are as untrusted as those of a tree.
 * A sparse directory has MODE_TREE and a path that ends in a slash.
 */
struct index_entry {
	struct span path;
	struct vcs_oid id;
	struct index_stat stat;
	uint32_t mode;
	uint8_t stage; /* 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs */
	uint8_t flags;
};

/* A conflict that was resolved, for `git checkout --merge` to bring back. */
struct index_resolved {
	struct span path;
	uint32_t modes[INDEX_CONFLICT_STAGES]; /* 0 where the stage was absent */
	struct vcs_oid ids[INDEX_CONFLICT_STAGES];
};

/* The tree that a directory's entries make. Its subdirectories follow it, depth first. */
struct index_tree {
	struct span name; /* within its parent; empty for the root */
	bool valid;	  /* otherwise @entry_count and @id mean nothing */
	uint32_t entry_count;
	uint32_t subtree_count;
	struct vcs_oid id;
};

/* Zero-initialise. */
struct index {
	const struct vcs_hash *hash;
	uint32_t version; /* 2 to 4, or 0 for a new index */
	bool sparse;
	/* The file's. An entry whose own mtime is not earlier may have changed unseen. */
	struct timespec mtime;

	struct index_entry *entries; /* sorted by index_entry_compare() */
	size_t count;
	size_t capacity;

	struct index_resolved *resolved;
	size_t resolved_count;
	size_t resolved_capacity;

	/* git commits these unchecked: whoever changes more than stat data sets @tree_count to 0.
	 */
	struct index_tree *trees;
	size_t tree_count;
	size_t tree_capacity;

	struct string_list path_blocks;
	uint8_t *path_room;
	size_t path_room_size;
};

/*
 * Reads the file at @path into an empty @out, with its shared half if it is split.
 * VCS_ENOTFOUND means that there is no such file, and leaves @out a new index.
 */
MUST_CHECK int index_read(struct index *out, const char *path, const struct vcs_hash *hash,
			  struct vcs_error *err);
/*
 * Writes it whole, never split, to @file, which the caller commits. To change an index, take
 * newfile_lock() before reading it. Stat data is written as it is, so a file with a later mtime
 * vouches for entries that the old one did not: compare those first, or keep the mtime.
 */
MUST_CHECK int index_write(struct newfile *file, const struct index *index, struct vcs_error *err);
void index_release(struct index *index);

/* By the bytes of the path, then by stage. */
int index_entry_compare(const struct index_entry *a, const struct index_entry *b);
/* The position of the first entry whose path is not before @path; @index->count if none is. */
size_t index_position(const struct index *index, struct span path);
/* The lowest stage of @path, which any others follow; NULL if it is not there. */
struct index_entry *index_find(const struct index *index, struct span path);
/* Whether any entry lies below @dir, which ends in a slash. */
bool index_has_directory(const struct index *index, struct span dir);

/* Makes *@out a copy of @head and then @tail that lives as long as @index. */
MUST_CHECK int index_keep_path(struct span *out, struct index *index, struct span head,
			       struct span tail, struct vcs_error *err);
/*
 * Applies sorted @changes, whose paths @index keeps, in one pass. Each replaces the entry of its
 * path and stage; stage 0 and conflict stages displace each other. A mode of 0 only removes.
 */
MUST_CHECK int index_apply(struct index *index, const struct index_entry *changes, size_t count,
			   struct vcs_error *err);

#endif
