#ifndef OBJECTS_CONVERT_INPLACE_PARTS_H
#define OBJECTS_CONVERT_INPLACE_PARTS_H

/* The parts of a git directory that depend on its hash, and so change places in a swap. */

#include "lib/file.h"

/* Under "vcs"; unlike the rest of that directory, they are no part of the repository. */
#define WORK_DIR "vcs/work"
#define BACKUPS_DIR "vcs/backups"
#define DISCARDED_DIR "vcs/discarded"
#define JOURNAL_FILE "vcs/journal"

#define INCOMING_DIR WORK_DIR "/new"
#define OUTGOING_DIR WORK_DIR "/old"
#define CONFIGS_DIR WORK_DIR "/configs"

/* The number after @tag at the start of a journal or summary; 0 if there is none. */
static inline uint64_t stated_version(struct span file, const char *tag)
{
	uint64_t version;

	return cursor_skip_prefix(&file, tag) && cursor_take_decimal(&version, &file) ? version : 0;
}

/*
 * Appends them, relative to @dir. Neither "config" nor any directory by which git recognises a
 * repository is among them: only what such a directory holds.
 */
MUST_CHECK int parts_list(struct string_list *out, const char *dir, struct vcs_error *err);
bool part_is_head(const char *part);
/* Appends all that lies below the entries of @paths, which are relative to @dir. */
MUST_CHECK int paths_add_descendants(struct string_list *paths, const char *dir,
				     struct vcs_error *err);

#endif
