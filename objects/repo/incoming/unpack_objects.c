
#include "lib/file.h"
#include "objects/repo/incoming/admit.h"
#include "objects/repo/intake/intake.h"
#include "objects/store/spool.h"

struct unpacking {
	struct incoming_pack in;
	struct intake *intake;
};

static int store_streamed(struct unpacking *run, unsigned worker, const struct walk_object *blob,
			  struct vcs_error *err)
{
	struct spool spool = { 0 };
	struct vcs_oid id;
	int rc = spool_open(&spool, err);

	if (!rc)
		rc = indexer_stream(&run->in.indexer, worker, blob->number, spool_write, &spool,
				    err);
	if (!rc)
		rc = intake_file(&id, run->intake, worker, spool.fd, spool.size, spool.name, err);
	spool_release(&spool);
	return rc;
}

static int store(void *context, unsigned worker, struct walk_object *const *objects, size_t count,
		 struct vcs_error *err)
{
	struct unpacking *run = context;
	struct object_job jobs[WALK_MAX_BATCH];
	struct vcs_oid ids[WALK_MAX_BATCH];
	size_t held = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		if (objects[i]->streamed)
			rc = store_streamed(run, worker, objects[i], err);
		else
			jobs[held++] =
				(struct object_job){ objects[i]->type, objects[i]->body, &ids[i] };
	}
	return rc ? rc : intake_objects(run->intake, worker, jobs, held, err);
}

static int store_all(struct incoming_result *out, struct unpacking *run, struct vcs_error *err)
{
	const struct incoming_options *options = run->in.options;
	const struct indexer_pass pass = { "Unpacking objects", INDEXER_AGAIN, store, run };
	const struct intake_options how = { run->in.indexer.threads, .skip_sync = true };
	int rc = intake_open(&run->intake, options->repo, options->hash, &how, err);

	if (!rc)
		rc = indexer_resolve(&run->in.indexer, &pass, err);
	return rc ? rc : intake_flush(&out->unpaired, run->intake, err);
}

int unpack_objects(struct incoming_result *out, bool dry_run,
		   const struct incoming_options *options, struct vcs_error *err)
{
	const char *dir = dry_run ? temporary_dir() : odb_store_path(options->repo->odb, 0);
	struct unpacking run = { 0 };
	struct newfile received = { .skip_sync = true };
	int rc = incoming_receive(&run.in, &received, dir, options, err);

	/* The mapping outlives the file. */
	newfile_release(&received);
	*out = (struct incoming_result){ 0 };
	if (!rc)
		rc = incoming_admit(&run.in, NULL, err);
	if (!rc && !dry_run)
		rc = store_all(out, &run, err);
	intake_free(run.intake);
	incoming_release(&run.in);
	return rc;
}
