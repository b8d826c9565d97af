#ifndef OBJECTS_REPO_REFS_REFTABLE_RECORD_H
#define OBJECTS_REPO_REFS_REFTABLE_RECORD_H

/* The records of a reftable, and their meaning as refs and reflog entries. */

#include "objects/repo/refs/reflog.h"

/* The first byte of a block. */
enum reftable_section {
	REFTABLE_REFS = 'r',
	REFTABLE_OBJECTS = 'o',
	REFTABLE_LOGS = 'g',
	REFTABLE_INDEX = 'i',
};

enum reftable_value_type {
	REFTABLE_DELETION = 0, /* hides the same key in older tables */
	REFTABLE_ID = 1,
	REFTABLE_PEELED_ID = 2,
	REFTABLE_SYMBOLIC = 3,
	REFTABLE_LOG_ENTRY = 1,
};

/* Borrowed. */
struct reftable_record {
	struct span key;
	unsigned type;
	uint64_t number;   /* a ref's update index, or the position of an indexed block */
	struct span value; /* as stored; it does not depend on the table that holds it */
};

void reftable_append_varint(struct buffer *out, uint64_t value);
int reftable_key_compare(struct span a, struct span b);

/*
 * Takes the value of @record, whose key and type are set. The calls below rely on these checks.
 */
bool reftable_take_value(struct reftable_record *record, struct span *in,
			 enum reftable_section section, const struct vcs_hash *hash);

/* Sets all but the name, from what is no deletion. Fails with VCS_ECORRUPT. */
MUST_CHECK int reftable_decode_ref(struct ref *out, const struct reftable_record *record,
				   const struct vcs_hash *hash, struct vcs_error *err);
/* Replaces @value and yields its type. A ref that names nothing is a deletion. */
unsigned reftable_encode_ref(struct buffer *value, const struct ref *ref,
			     const struct vcs_hash *hash);

/* Replaces @key. A ref's keys are adjacent, and the newest comes first. */
void reftable_log_key(struct buffer *key, const char *name, uint64_t update_index);
/* The ref that a log record belongs to; it lies within the key. */
const char *reftable_log_name(const struct reftable_record *record);
/* Whether it only says that the log exists, which is how an empty one is stored. */
bool reftable_log_is_marker(const struct reftable_record *record, const struct vcs_hash *hash);
/* Appends the entry that @record, which is no deletion, holds. */
MUST_CHECK int reftable_decode_log(struct reflog *log, const struct reftable_record *record,
				   const struct vcs_hash *hash, struct vcs_error *err);
/* Replaces @value; a NULL @entry gives a marker. VCS_EINVALID if @entry->who is malformed. */
MUST_CHECK int reftable_encode_log(struct buffer *value, const struct reflog_entry *entry,
				   const struct vcs_hash *hash, struct vcs_error *err);

#endif
