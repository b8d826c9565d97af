#ifndef OBJECTS_CONVERT_JOB_H
#define OBJECTS_CONVERT_JOB_H

/* One run of the pipeline over one repository, with the input that every kind of run gathers. */

#include "objects/convert/pipeline/pipeline.h"
#include "objects/repo/refs/refs.h"

/*
 * Zero-initialise, then job_begin(), add roots, and job_run(). Between the first and the last the
 * caller may set more of @input and @known, and add to @omit. It must not move.
 */
struct job {
	struct pipeline_input input;
	struct known_ids known;
	struct oid_set omit;
	struct oid_set shallow;
	const char *modules_of;	       /* the common directory whose submodules are searched */
	struct reference *reference;   /* owned; may be NULL. See reference_open() */
	struct pipeline *pipeline;     /* once it has run */
	struct convert_report *report; /* while it runs */

	struct pipeline_root *roots;
	size_t root_capacity;
};

/*
 * Reads the shallow boundary and the known ids. Unless the caller changes @input, other ids are
 * sought in submodules, and scratch files go to TMPDIR.
 */
MUST_CHECK int job_begin(struct job *job, struct vcs_repo *source,
			 const struct convert_options *options, struct vcs_error *err);
/* Labels and names are borrowed until the job has run. */
MUST_CHECK int job_add_root(struct job *job, struct pipeline_root root, struct vcs_error *err);
MUST_CHECK int job_add_refs(struct job *job, const struct ref_list *refs, struct vcs_error *err);
MUST_CHECK int job_run(struct job *job, struct convert_report *report, struct vcs_error *err);

/* Gives the new repository @target the shallow boundary, if there is one. */
MUST_CHECK int job_write_shallow(const struct job *job, const struct vcs_repo *target,
				 struct vcs_error *err);
void job_release(struct job *job);

/* Visits what @odb does not borrow, packed and then loose; an id may come more than once. */
MUST_CHECK int each_own_object(struct odb *odb, oid_visitor *visit, void *context,
			       struct vcs_error *err);

/*
 * An id_finder whose context is a running job. It looks in the repositories that the options
 * name, then in the source's modules, and translates the commits' history without writing it.
 */
int submodule_find_ids(void *job, struct known_ids *ids, const struct oid_list *unknown,
		       struct vcs_error *err);

/* Warns of objects that @source may have but that nothing can find. */
MUST_CHECK int report_unseen_objects(struct convert_report *report, const struct vcs_repo *source,
				     struct vcs_error *err);

#endif
