#ifndef OBJECTS_WORKTREE_IGNORE_H
#define OBJECTS_WORKTREE_IGNORE_H

/* git's ignore rules, for a walk that enters directories one by one. */

#include "objects/repo/repo.h"
#include "objects/worktree/pattern.h"

/* Zero-initialise. Later patterns win. */
struct ignore_rules {
	struct pattern *patterns;
	size_t count;
	size_t capacity;
	bool ignore_case;
	struct buffer text;
};

/* Adds the patterns in @text, which apply below a directory whose path has @base_size bytes. */
MUST_CHECK int ignore_parse(struct ignore_rules *rules, struct span text, size_t base_size,
			    struct vcs_error *err);
/* Adds core.excludesFile and info/exclude. */
MUST_CHECK int ignore_open(struct ignore_rules *rules, const struct vcs_repo *repo,
			   struct vcs_error *err);
/* Adds the ".gitignore" of @dir, which is "" or ends in a slash. */
MUST_CHECK int ignore_enter(struct ignore_rules *rules, const char *work_tree, const char *dir,
			    struct vcs_error *err);
/* Forgets all but the first @count patterns. */
void ignore_leave(struct ignore_rules *rules, size_t count);
/* Whether @path itself is ignored; so is everything below an ignored directory. */
bool ignore_matches(const struct ignore_rules *rules, const char *path, bool is_directory);
void ignore_release(struct ignore_rules *rules);

#endif
