#include <stdlib.h>
#include <unistd.h>

#include "api/arguments.h"
#include "api/handle.h"
#include "lib/file.h"
#include "objects/format/syntax/syntax.h"
#include "objects/repo/intake/intake.h"
#include "vcs/object.h"

/* Where git too stops unpacking what it receives. */
#define PACK_FROM_COUNT 100

/* *@out, for free(), is set also on failure. */
static int make_jobs(struct object_job **out, struct vcs_oid *ids, const struct vcs_object *objects,
		     size_t count, struct vcs_error *err)
{
	*out = array_new(count, sizeof(**out));
	if (!*out)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		const struct vcs_object *object = &objects[i];

		if (object->type < VCS_OBJECT_COMMIT || object->type > VCS_OBJECT_TAG)
			return error_set(err, VCS_EINVALID, "object %zu has the unknown type %d", i,
					 (int)object->type);
		(*out)[i] = (struct object_job){
			object->type, span_of(object->size ? object->data : "", object->size),
			&ids[i]
		};
	}
	return 0;
}

static int check_syntax(const struct object_job *job, size_t index, const struct vcs_hash *hash,
			struct vcs_error *err)
{
	int rc = syntax_require(job->type, job->body, hash, err);

	return rc ? error_wrap(err, rc, "object %zu is not a valid %s", index,
			       object_type_name(job->type)) :
		    0;
}

int vcs_object_hash(struct vcs_oid *ids, const struct vcs_hash *hash,
		    const struct vcs_object *objects, size_t count, struct vcs_error *err)
{
	const struct intake_options options = { .hash_only = true };
	struct object_job *jobs = NULL;
	struct intake *intake = NULL;
	int rc = check_object_format(hash, err);

	if (!rc)
		rc = make_jobs(&jobs, ids, objects, count, err);
	if (!rc)
		rc = intake_open(&intake, NULL, hash, &options, err);
	if (!rc)
		rc = intake_objects(intake, 0, jobs, count, err);
	intake_free(intake);
	free(jobs);
	return rc;
}

static int open_intake(struct intake **out, struct vcs_repository *repo, size_t count,
		       struct vcs_error *err)
{
	const struct intake_options options = { .pack = count >= PACK_FROM_COUNT };

	repository_forget_other_ids(repo);
	return intake_open(out, repo->inner, repo->inner->hash, &options, err);
}

int vcs_object_write(struct vcs_oid *ids, struct vcs_repository *repo,
		     const struct vcs_object *objects, size_t count, struct vcs_error *err)
{
	struct intake *intake = NULL;
	struct object_job *jobs;
	int rc = make_jobs(&jobs, ids, objects, count, err);

	for (size_t i = 0; !rc && i < count; i++)
		rc = check_syntax(&jobs[i], i, repo->inner->hash, err);
	if (!rc)
		rc = open_intake(&intake, repo, count, err);
	if (!rc)
		rc = intake_objects(intake, 0, jobs, count, err);
	if (!rc)
		rc = intake_flush(NULL, intake, err);
	intake_free(intake);
	free(jobs);
	return rc;
}

int vcs_object_write_file(struct vcs_oid *out, struct vcs_repository *repo, const char *path,
			  struct vcs_error *err)
{
	struct intake *intake = NULL;
	uint64_t size;
	int fd, rc = file_open(&fd, &size, path, err);

	if (rc)
		return rc;
	rc = open_intake(&intake, repo, 1, err);
	if (!rc)
		rc = intake_file(out, intake, 0, fd, size, path, err);
	if (!rc)
		rc = intake_flush(NULL, intake, err);
	intake_free(intake);
	close(fd);
	return rc;
}
