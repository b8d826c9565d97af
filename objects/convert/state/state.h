#ifndef OBJECTS_CONVERT_STATE_STATE_H
#define OBJECTS_CONVERT_STATE_STATE_H

/*
 * Everything in a repository that holds ids, beside its objects and tables: refs, reflogs,
 * indexes, pseudorefs, grafts and the shallow boundary, of all its work trees, and what git-annex
 * and git-svn keep.
 */

#include "objects/convert/job.h"

struct state;

/* Reads it all from the source of @job, which has begun, and adds it to the job's roots. */
MUST_CHECK int state_read(struct state **out, struct convert_report *report, struct job *job,
			  struct vcs_error *err);

/*
 * Passes on @rc, the result of job_run(). Where that is damage which only reflogs, pseudorefs or
 * grafts reach, it rewords @err to say how to do without them.
 */
MUST_CHECK int state_explain_failure(int rc, const struct state *state, const struct job *job,
				     struct vcs_error *err);

/*
 * After the job has run and written its objects to @dir: writes the translated files there, synced,
 * under the paths that they have in the common directory. Kept packs and the lists for a plain
 * web server come with them.
 */
MUST_CHECK int state_write(struct state *state, const struct job *job, const char *dir,
			   struct vcs_error *err);
void state_free(struct state *state);

#endif
