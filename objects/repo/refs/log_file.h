#ifndef OBJECTS_REPO_REFS_LOG_FILE_H
#define OBJECTS_REPO_REFS_LOG_FILE_H

/* Reflogs as the files under "logs/" in @dir. */

#include "objects/repo/refs/reflog.h"

/* Appends them in any order. */
MUST_CHECK int log_files_read(struct reflog_list *out, const char *dir, const struct vcs_hash *hash,
			      struct vcs_error *err);
/* Creates or replaces one, synced. */
MUST_CHECK int log_file_write(const char *dir, const struct reflog *log,
			      const struct vcs_hash *hash, struct vcs_error *err);
/* Creates the file @path if need be. As in git, it is not synced. */
MUST_CHECK int log_file_append(const char *path, const struct reflog_entry *entry,
			       const struct vcs_repo *repo, struct vcs_error *err);

#endif
