#ifndef OBJECTS_REPO_HASHED_FILES_H
#define OBJECTS_REPO_HASHED_FILES_H

/*
 * The files of a git directory that depend on its hash. A conversion in place both translates and
 * swaps by these lists, since a file that is swapped out but not translated is lost. Paths are
 * relative to the common directory. No repository is opened, so any format will do.
 */

#include "lib/dir_tree.h"

/* Unlike the rest of "vcs", these are no part of the repository. */
#define WORK_DIR "vcs/work"
#define BACKUPS_DIR "vcs/backups"
#define DISCARDED_DIR "vcs/discarded"
#define LINKS_DIR "vcs/submodules" /* see objects/convert/inplace/links.h */
#define JOURNAL_FILE "vcs/journal"

#define SEQUENCER_TODO "sequencer/todo"
#define RERERE_CACHE "rr-cache"
#define RERERE_PENDING "MERGE_RR"
#define GRAFTS "info/grafts"
#define REF_LIST "info/refs"

/*
 * Appends them all; a directory stands for what it holds. "config", "objects" and "refs", by which
 * git recognises a repository, are not among them, but the entries of the last two are.
 */
MUST_CHECK int hashed_files_list(struct string_list *out, const char *dir, struct vcs_error *err);
/* Whether @path is the HEAD of a work tree. */
bool path_is_head(const char *path);
/* Appends the text files with ids that belong to the work tree at @prefix. */
MUST_CHECK int hashed_files_list_text(struct string_list *out, const char *common_dir,
				      const char *prefix, struct vcs_error *err);
/* Appends the directories of rerere's resolutions, unless a link shares them with others. */
MUST_CHECK int hashed_files_list_rerere(struct string_list *out, const char *common_dir,
					struct vcs_error *err);

#endif
