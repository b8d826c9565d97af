#ifndef OBJECTS_REPO_HASHED_FILES_H
#define OBJECTS_REPO_HASHED_FILES_H

/*
 * Where ids lie. Reading and state_list_paths() both go by these lists, since a file that is
 * listed but not written is lost. Paths are relative to the common directory.
 */

#include "lib/file.h"

#define SEQUENCER_TODO "sequencer/todo"
#define RERERE_CACHE "rr-cache"
#define RERERE_PENDING "MERGE_RR"
#define GRAFTS "info/grafts"
#define REF_LIST "info/refs"

/* Appends the text files with ids that belong to the work tree at @prefix. */
MUST_CHECK int layout_id_files(struct string_list *out, const char *common_dir, const char *prefix,
			       struct vcs_error *err);
/* Appends the directories of rerere's resolutions, unless a link shares them with others. */
MUST_CHECK int layout_resolutions(struct string_list *out, const char *common_dir,
				  struct vcs_error *err);

#endif
