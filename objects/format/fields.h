#ifndef OBJECTS_FORMAT_FIELDS_H
#define OBJECTS_FORMAT_FIELDS_H

/*
 * Commits and tags taken apart for reading. Only the links must be sound; any other field that
 * is missing is empty. Spans borrow from the body. The caller adds the object's name to errors.
 */

#include "objects/format/object.h"

struct commit_fields {
	struct vcs_oid tree;
	struct span parents; /* for cursor_take_parent() */
	size_t parent_count;
	struct span author;
	struct span committer;
	struct span encoding;
	struct span message;
};

MUST_CHECK int commit_parse(struct commit_fields *out, struct span body,
			    const struct vcs_hash *hash, struct vcs_error *err);
bool cursor_take_parent(struct vcs_oid *out, struct span *parents, const struct vcs_hash *hash);

struct tag_fields {
	struct vcs_oid target;
	enum vcs_object_type type; /* that it claims for @target, or none */
	struct span name;
	struct span tagger;
	struct span message; /* with the signature, if there is one */
};

MUST_CHECK int tag_parse(struct tag_fields *out, struct span body, const struct vcs_hash *hash,
			 struct vcs_error *err);

/* "NAME <EMAIL> TIME ZONE" */
struct identity {
	struct span name;
	struct span email;
	uint64_t time;	  /* seconds since 1970; 0 if it is missing or broken */
	struct span zone; /* a sign and digits; empty if it or the time is missing or broken */
};

/* As lenient as git. False if there is no address in angle brackets. */
bool identity_parse(struct identity *out, struct span text);

#endif
