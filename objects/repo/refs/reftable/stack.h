#ifndef OBJECTS_REPO_REFS_REFTABLE_STACK_H
#define OBJECTS_REPO_REFS_REFTABLE_STACK_H

/* The tables that "reftable/tables.list" names, as they were at one moment. */

#include "lib/newfile.h"
#include "objects/repo/refs/reftable/merge.h"
#include "objects/repo/refs/reftable/writer.h"

struct reftable_file {
	char *path;
	struct span mapping;
};

/* Zero-initialise. */
struct reftable_stack {
	const struct sharing *sharing; /* set it before locking */
	unsigned wait_ms;	       /* likewise */
	const struct vcs_hash *hash;
	struct path dir;
	struct reftable *tables; /* oldest first */
	struct reftable_file *files;
	size_t count;
	struct reftable_merge merged; /* all of the tables, without deletions */

	struct newfile lock;
	struct newfile staged;
	struct path staged_path;
};

/* @git_dir is the common directory or that of a linked work tree. */
MUST_CHECK int reftable_stack_open(struct reftable_stack *stack, const char *git_dir,
				   const struct vcs_hash *hash, struct vcs_error *err);
/* The same under git's lock, to change it. Creates the directory if need be. */
MUST_CHECK int reftable_stack_lock(struct reftable_stack *stack, const char *git_dir,
				   const struct vcs_hash *hash, struct vcs_error *err);
/* The lowest update index that a new table may use. */
MUST_CHECK int reftable_stack_next_index(uint64_t *out, const struct reftable_stack *stack,
					 struct vcs_error *err);
/* Writes and syncs a table to replace those from number @keep on. Readers see no change yet. */
MUST_CHECK int reftable_stack_stage(struct reftable_stack *stack, size_t keep,
				    const struct reftable_source *source, struct vcs_error *err);
/* Publishes what was staged, and unlocks. */
MUST_CHECK int reftable_stack_commit(struct reftable_stack *stack, struct vcs_error *err);
/* Rolls back unless committed. */
void reftable_stack_release(struct reftable_stack *stack);

/* Merges the newest tables while they are not far smaller than the one before them. */
int reftable_compact(const char *git_dir, const struct sharing *sharing,
		     const struct vcs_hash *hash, struct vcs_error *err);

#endif
