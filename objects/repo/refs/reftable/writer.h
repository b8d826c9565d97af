#ifndef OBJECTS_REPO_REFS_REFTABLE_WRITER_H
#define OBJECTS_REPO_REFS_REFTABLE_WRITER_H

/* Lays out one table in memory. */

#include "objects/repo/refs/reftable/table.h"

/* git's default. It grows only for a record that would not fit. */
#define REFTABLE_BLOCK_SIZE (4 * KIB)

struct reftable_writer;

struct reftable_source {
	const struct vcs_hash *hash;
	uint64_t min_update_index;
	uint64_t max_update_index;
	/* Adds all refs, then all logs, each by rising key. It may be called more than once. */
	int (*fill)(void *context, struct reftable_writer *writer, struct vcs_error *err);
	void *context;
};

/* Replaces @out with the table's bytes. */
MUST_CHECK int reftable_build(struct buffer *out, const struct reftable_source *source,
			      struct vcs_error *err);

MUST_CHECK int reftable_add(struct reftable_writer *writer, enum reftable_section section,
			    const struct reftable_record *record, struct vcs_error *err);
/* Under the highest update index. A @ref that names nothing is a deletion. */
MUST_CHECK int reftable_add_ref(struct reftable_writer *writer, const char *name,
				const struct ref *ref, struct vcs_error *err);
/* A NULL @entry marks an empty log. */
MUST_CHECK int reftable_add_log(struct reftable_writer *writer, const char *name,
				uint64_t update_index, const struct reflog_entry *entry,
				struct vcs_error *err);

#endif
