#ifndef OBJECTS_REPO_INCOMING_INCOMING_H
#define OBJECTS_REPO_INCOMING_INCOMING_H

/* Packs from elsewhere. Nothing is stored until the whole of one has passed every check. */

#include "lib/parallel.h"
#include "objects/pack/indexer.h"
#include "objects/repo/repo.h"

/* The delta bases of a thin pack, where they do not come from a repository. */
struct base_lender {
	/* VCS_ENOTFOUND if there is no such object. */
	int (*info)(struct object_info *out, void *context, const struct vcs_oid *id,
		    struct vcs_error *err);
	/* Replaces @out with the body, checked against @id. Any thread may call it. */
	int (*read)(struct buffer *out, void *context, const struct vcs_oid *id,
		    struct vcs_error *err);
	void *context;
};

struct incoming_options {
	struct vcs_repo *repo; /* may be NULL for a pack that is a file */
	const struct vcs_hash *hash;
	unsigned threads;
	const struct progress *progress;
	const struct pack_stream *input;  /* for the calls that take no file */
	bool strict;			  /* refuse bad syntax, broken links and repeated objects */
	bool fix_thin;			  /* take missing delta bases from the repository */
	const struct base_lender *lender; /* or else from this; may be NULL */
	/* May be NULL. As in struct indexer_pass; it sees each object once. */
	int (*visit)(void *context, unsigned worker, struct walk_object *const *objects,
		     size_t count, struct vcs_error *err);
	void *context;
};

/* An input that holds one pack and nothing else. */
extern const struct pack_stream pack_on_stdin;

struct incoming_result {
	struct vcs_oid checksum;
	struct vcs_error unpaired; /* as for intake_flush() */
};

struct pack_paths {
	const char *pack;
	const char *index;
};

/* Writes the index of a pack. If that lands in the repository's store, its tables are filled. */
MUST_CHECK int index_pack_file(struct incoming_result *out, struct pack_paths paths,
			       const struct incoming_options *options, struct vcs_error *err);
/* The same for the pack in the input. Without a path it goes into the repository's store. */
MUST_CHECK int index_pack_input(struct incoming_result *out, struct pack_paths paths,
				const struct incoming_options *options, struct vcs_error *err);
/* Compares an existing index with what its pack gives. */
MUST_CHECK int index_pack_verify(struct pack_paths paths, const struct incoming_options *options,
				 struct vcs_error *err);

/* Stores as loose objects what the pack in the input has and the repository lacks. */
MUST_CHECK int unpack_objects(struct incoming_result *out, bool dry_run,
			      const struct incoming_options *options, struct vcs_error *err);

#endif
