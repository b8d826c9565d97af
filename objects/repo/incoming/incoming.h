#ifndef OBJECTS_REPO_INCOMING_INCOMING_H
#define OBJECTS_REPO_INCOMING_INCOMING_H

/* Packs from elsewhere. Nothing is stored until the whole of one has passed every check. */

#include "lib/parallel.h"
#include "objects/pack/indexer.h"
#include "objects/repo/repo.h"

struct incoming_options {
	struct vcs_repo *repo; /* may be NULL for a pack that is a file */
	const struct vcs_hash *hash;
	unsigned threads;
	const struct progress *progress;
	const struct pack_stream *input; /* for the calls that take no file */
	bool strict;			 /* refuse bad syntax, broken links and repeated objects */
	bool fix_thin;			 /* take missing delta bases from the repository */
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
