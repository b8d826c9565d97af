#ifndef OBJECTS_REPO_INDEX_FORMAT_H
#define OBJECTS_REPO_INDEX_FORMAT_H

/* The bytes of an index file (gitformat-index). Nothing here does I/O. */

#include "objects/repo/index/index.h"

#define INDEX_SIGNATURE "DIRC"
#define INDEX_VERSION_PLAIN 2
#define INDEX_VERSION_EXTENDED 3 /* entries may have a second word of flags */
#define INDEX_VERSION_PREFIXED 4 /* paths share a prefix with the one before, and are unpadded */

#define ENTRY_STAT_WORDS 10 /* the mode is among them */
#define ENTRY_ALIGNMENT 8

#define ENTRY_ASSUME_VALID 0x8000
#define ENTRY_EXTENDED 0x4000
#define ENTRY_STAGE_SHIFT 12
#define ENTRY_STAGE_MASK 3
#define ENTRY_LENGTH_MASK 0x0fff /* also the length of any longer path */

#define EXTENDED_SKIP_WORKTREE 0x4000
#define EXTENDED_INTENT_TO_ADD 0x2000

/* What a split index says of its shared half. The spans borrow from the file. */
struct index_link {
	struct vcs_oid shared; /* that file's checksum; zero if the index is whole */
	struct span bitmaps;   /* of the shared entries that are deleted, then replaced */
};

/*
 * Parses @file into an empty @out. If @link->shared is then set, @out is of no use before
 * index_join(). Fails with VCS_ECORRUPT or VCS_EUNSUPPORTED; the caller adds the file's name.
 */
MUST_CHECK int index_parse(struct index *out, struct index_link *link, struct span file,
			   const struct vcs_hash *hash, struct vcs_error *err);
/* Makes a split @index whole, given the bytes of its shared half. */
MUST_CHECK int index_join(struct index *index, const struct index_link *link,
			  struct span shared_file, struct vcs_error *err);

/* Fails unless all @entries have paths, and are sorted and distinct. */
MUST_CHECK int index_check_order(const struct index_entry *entries, size_t count,
				 struct vcs_error *err);
MUST_CHECK int index_parse_extensions(struct index *index, struct index_link *link, struct span in,
				      struct vcs_error *err);
void index_append_extensions(struct buffer *out, const struct index *index);

/*
 * Takes a bitmap in git's run-length encoding, and sets @bits[i] for each bit i that it has.
 * False if it is malformed or has a bit at or past @count.
 */
bool cursor_take_ewah(bool *bits, size_t count, struct span *in);

#endif
