#ifndef OBJECTS_CONVERT_REFERENCE_H
#define OBJECTS_CONVERT_REFERENCE_H

/* A converted repository from which the result of a conversion borrows objects and tables. */

#include "objects/convert/job.h"
#include "objects/revision/reachable.h"

#define ALTERNATES "objects/info/alternates"

struct reference {
	struct vcs_repo *repo;
	const struct map_table *table; /* to the source's hash; NULL if only the source has one */
	bool relative;		       /* how the result's alternates are to name it */
	struct oid_list unshared;      /* what the result needs a copy of */
};

/*
 * Opens @options->reference. *@out is NULL if there is none, or, with a warning, if it cannot lend.
 * From then on, @source finds the old objects of lenders that were converted in place.
 */
MUST_CHECK int reference_open(struct reference **out, struct convert_report *report,
			      struct vcs_repo *source, const struct convert_options *options,
			      struct vcs_error *err);
void reference_free(struct reference *reference);
/* Fails if an alternate of @repo is gone: its commits would be found, but not their history. */
MUST_CHECK int reference_check_lenders(const struct vcs_repo *repo, struct vcs_error *err);
/* Lets a fork that git has made, and that has no table for @hash, read those of its lenders. */
MUST_CHECK int reference_inherit_tables(struct vcs_repo *source, const struct vcs_hash *hash,
					struct vcs_error *err);

/*
 * Limits @job, which has its roots, to what its reference does not keep. If they share nothing, the
 * job loses the reference, with a warning.
 */
MUST_CHECK int reference_narrow(struct job *job, struct convert_report *report,
				struct vcs_error *err);
/* Adds the refs of each lender of @repo, since these keep what it borrows from being pruned. */
MUST_CHECK int reference_add_lent_tips(struct reachable *reachable, const struct vcs_repo *repo,
				       struct vcs_error *err);

/*
 * Writes "@dir/@name", an alternates file for a repository whose common directory will be the
 * resolved @home. Without @home, it holds an absolute path.
 */
MUST_CHECK int reference_write_alternates(const struct reference *reference, const char *dir,
					  const char *name, const char *home,
					  struct vcs_error *err);
/* Has the new repository in @dir read the tables of @reference. */
MUST_CHECK int reference_lend_tables(const struct reference *reference, const char *dir,
				     struct vcs_error *err);

#endif
