#ifndef OBJECTS_WORKTREE_CHECKOUT_PLAN_H
#define OBJECTS_WORKTREE_CHECKOUT_PLAN_H

/* What a checkout is going to do. For this folder alone. */

#include "objects/worktree/checkout/checkout.h"
#include "objects/worktree/checkout/walker.h"

struct change {
	struct index_entry entry; /* with a mode of 0, the path goes */
	uint32_t old_mode;	  /* in the index; 0 if the path is untracked */
	bool index_only;
	bool done;
};

/* Set @report and @force and zero the rest. */
struct plan {
	struct checkout_report *report;
	bool force;

	struct worktree tree;
	struct fence fence;
	uint8_t *states;	     /* an enum file_state for each entry of the index */
	struct caseless_set tracked; /* while obstacles are checked */
	struct index head;	     /* the files of the current commit */
	struct index target;	     /* those of the tree being checked out */

	struct change *changes; /* sorted by path, one for each */
	size_t count;
	size_t capacity;

	/* Untracked, but to be removed; a directory comes before those within it. */
	struct string_list doomed_files;
	struct string_list doomed_dirs;
};

/* Locks and reads the index. */
MUST_CHECK int plan_open(struct plan *plan, struct vcs_repo *repo, struct vcs_error *err);
void plan_release(struct plan *plan);
/* Sets @plan->states, also for the entries that git was told not to look at. */
MUST_CHECK int plan_compare(struct plan *plan, struct vcs_error *err);

static inline enum file_state plan_state(const struct plan *plan, const struct index_entry *entry)
{
	return plan->states[entry - plan->tree.index.entries];
}

/* Whether removing the file of an @entry of the index would lose something. */
bool plan_is_edited(const struct plan *plan, const struct index_entry *entry);
/* Whether the file of an @entry of the index has to be written to be as the entry says. */
bool plan_is_stale(const struct plan *plan, const struct index_entry *entry);
/* Either may be NULL. */
bool entries_agree(const struct index_entry *a, const struct index_entry *b);

/* Plans to replace @old, an entry of the index, with @next. One of them may be NULL. */
MUST_CHECK int plan_add(struct plan *plan, const struct index_entry *old,
			const struct index_entry *next, struct vcs_error *err);
struct change *plan_find(const struct plan *plan, struct span path);

typedef int entry_visitor(struct plan *plan, void *context, const struct index_entry *entry,
			  struct vcs_error *err);
/*
 * Visits each entry of the index that has no change, yet cannot stay because a file is planned in
 * place of its directory, or the reverse. @visit may add changes.
 */
MUST_CHECK int plan_each_displaced(struct plan *plan, entry_visitor *visit, void *context,
				   struct vcs_error *err);

MUST_CHECK int plan_check_paths(const struct plan *plan, struct vcs_error *err);
/* Checks the paths, what is in their way and the blobs. Changes nothing on disk. */
MUST_CHECK int plan_check(struct plan *plan, struct vcs_error *err);
MUST_CHECK int plan_apply(struct plan *plan, struct vcs_error *err);

static inline const char *entry_path(const struct index_entry *entry)
{
	return (const char *)entry->path.data;
}

static inline bool change_writes(const struct change *change)
{
	return change->entry.mode && !change->index_only;
}

/* Whether the current directory is @dir or lies within it. */
static inline bool holds_current_dir(const struct vcs_repo *repo, const char *dir)
{
	return repo->prefix && string_starts_with(repo->prefix, dir) &&
	       repo->prefix[strlen(dir)] == '/';
}

#endif
