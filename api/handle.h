#ifndef API_HANDLE_H
#define API_HANDLE_H

#include "objects/repo/other_ids.h"
#include "objects/revision/revision.h"
#include "vcs/repository.h"

/* A repository with what one thread keeps between calls. */
struct vcs_repository {
	struct vcs_repo *inner;
	struct odb_reader reader;
	struct revision_parser parser;
	struct other_ids *other_ids; /* derived so far under @other_hash; may be NULL */
	const struct vcs_hash *other_hash;
};

/* They point into the tables, so call this before anything that reopens those. */
void repository_forget_other_ids(struct vcs_repository *repo);

#endif
