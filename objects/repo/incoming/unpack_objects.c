#include <stdlib.h>

#include "lib/file.h"
#include "objects/repo/incoming/arrival.h"
#include "objects/repo/intake/intake.h"
#include "objects/store/spool.h"

struct unpacking {
	struct arrival arrival;
	struct intake *intake;
};

static int store_streamed(struct unpacking *run, unsigned worker, const struct arrived *blob,
			  struct vcs_error *err)
{
	struct arrival_reader reader = { 0 };
	struct spool spool = { 0 };
	struct vcs_oid id;
	int rc = spool_open(&spool, err);

	if (!rc)
		rc = arrival_stream(&reader, &run->arrival, blob->number, spool_write, &spool, err);
	if (!rc)
		rc = intake_file(&id, run->intake, worker, spool.fd, spool.size, spool.name, err);
	spool_release(&spool);
	arrival_reader_release(&reader);
	return rc;
}

static int store(void *context, unsigned worker, const struct arrived *objects, size_t count,
		 struct vcs_error *err)
{
	struct unpacking *run = context;
	struct object_job jobs[ARRIVAL_MAX_BATCH];
	struct vcs_oid ids[ARRIVAL_MAX_BATCH];
	size_t held = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		if (objects[i].streamed)
			rc = store_streamed(run, worker, &objects[i], err);
		else
			jobs[held++] =
				(struct object_job){ objects[i].type, objects[i].body, &ids[i] };
	}
	return rc ? rc : intake_objects(run->intake, worker, jobs, held, err);
}

static int store_all(struct incoming_result *out, struct unpacking *run, struct vcs_error *err)
{
	const struct incoming_options *options = run->arrival.options;
	const struct arrival_pass pass = { "Unpacking objects", .again = true, store, run };
	/* Admission has looked for collisions already. */
	const struct intake_options how = { run->arrival.threads, .skip_sync = true,
					    .own_data = true };
	int rc = intake_open(&run->intake, options->repo, options->hash, &how, err);

	if (!rc)
		rc = arrival_resolve(&run->arrival, &pass, err);
	return rc ? rc : intake_flush(&out->unpaired, run->intake, err);
}

int unpack_objects(struct incoming_result *out, bool dry_run,
		   const struct incoming_options *options, struct vcs_error *err)
{
	const char *dir = dry_run ? temporary_dir() : odb_store_path(options->repo->odb, 0);
	struct unpacking run = { 0 };
	struct newfile received = { .skip_sync = true };
	int rc = arrival_receive(&run.arrival, &received, dir, options, err);

	/* The mapping outlives the file. */
	newfile_release(&received);
	*out = (struct incoming_result){ 0 };
	if (!rc)
		rc = arrival_admit(&run.arrival, NULL, err);
	if (!rc && !dry_run)
		rc = store_all(out, &run, err);
	intake_free(run.intake);
	arrival_release(&run.arrival);
	return rc;
}
