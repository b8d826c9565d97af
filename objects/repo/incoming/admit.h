#ifndef OBJECTS_REPO_INCOMING_ADMIT_H
#define OBJECTS_REPO_INCOMING_ADMIT_H

/* A pack on its way into a repository: the indexer, and the steps that need the repository. */

#include "objects/pack/indexer.h"
#include "objects/pack/pack_index.h"
#include "objects/repo/incoming/incoming.h"
#include "objects/repo/intake/pairing.h"

/* Zero-initialise. */
struct incoming_pack {
	const struct incoming_options *options;
	struct indexer indexer;
	struct odb_reader *readers; /* by worker */
	struct oid_set distinct;    /* the pack's own objects */
	uint32_t *first_entries;    /* by number in @distinct */
	struct buffer lent;	    /* the base that is being appended */
};

/* These find the pack's entries. The second copies the input to a new @file in @dir. */
MUST_CHECK int incoming_open(struct incoming_pack *in, const char *path,
			     const struct incoming_options *options, struct vcs_error *err);
MUST_CHECK int incoming_receive(struct incoming_pack *in, struct newfile *file, const char *dir,
				const struct incoming_options *options, struct vcs_error *err);
/* Hashes every object and makes every check. @pairing, if set, is told of the objects. */
MUST_CHECK int incoming_admit(struct incoming_pack *in, struct pairing *pairing,
			      struct vcs_error *err);
/* Writes the pack with its borrowed bases to @file, and notes where they lie. */
MUST_CHECK int incoming_thicken(struct vcs_oid *checksum, struct newfile *file,
				struct incoming_pack *in, struct vcs_error *err);
void incoming_release(struct incoming_pack *in);

#endif
