#include "objects/repo/intake/intake.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/file.h"
#include "lib/parallel.h"
#include "objects/pack/pack_writer.h"
#include "objects/repo/intake/pairing.h"
#include "objects/store/checked.h"
#include "objects/store/odb_write.h"
#include "objects/store/spool.h"

struct intake_worker {
	_Alignas(CACHE_LINE) struct odb_writer writer;
	struct codec codec;
	struct buffer compressed;
};

struct intake {
	struct vcs_repo *repo;
	const struct vcs_hash *hash;
	struct intake_options options;
	struct intake_worker *workers;
	struct pairing pairing;

	pthread_mutex_t lock; /* for the rest */
	struct pack_writer pack;
	struct oid_set packed;
};

/* Whether core.fsync, or the setting before it, asks that loose objects be synced. */
static int read_fsync_config(bool *out, const struct config *config, struct vcs_error *err)
{
	static const char *const parts[] = { "loose-object", "objects", "committed", "added",
					     "all" };
	const char *list = "";
	int rc = config_get_bool(out, config, "core.fsyncObjectFiles", err);

	if (!rc)
		rc = config_get_string(&list, config, "core.fsync", err);
	while (*(list += strspn(list, ", \t\n\r"))) {
		size_t size = strcspn(list, ",");

		/* git takes any prefix of a name. */
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			*out |= !strncmp(parts[i], list, size);
		list += size;
	}
	return rc;
}

int intake_open(struct intake **out, struct vcs_repo *repo, const struct vcs_hash *hash,
		const struct intake_options *options, struct vcs_error *err)
{
	struct intake *intake = malloc(sizeof(*intake));
	bool must_sync = false;
	int rc = 0;

	*out = NULL;
	if (!intake)
		return error_no_memory(err);
	*intake = (struct intake){ repo, hash, *options, .lock = PTHREAD_MUTEX_INITIALIZER };
	intake->options.threads = MAX_OF(options->threads, 1);
	/* Objects that share a forgeable id are compared, so the first must be readable. */
	intake->options.pack = options->pack && !(hash->flags & HASH_STEERABLE);
	intake->workers = parallel_state_new(intake->options.threads, sizeof(*intake->workers));
	if (!intake->workers)
		rc = error_no_memory(err);
	if (!rc && options->skip_sync && !options->hash_only)
		rc = read_fsync_config(&must_sync, repo->config, err);
	for (unsigned i = 0; !rc && !options->hash_only && i < intake->options.threads; i++)
		intake->workers[i].writer =
			(struct odb_writer){ repo->odb, .sync = must_sync || !options->skip_sync };
	if (!rc && !options->hash_only)
		rc = pairing_open(&intake->pairing, repo, intake->options.threads, err);
	if (rc)
		intake_free(intake);
	else
		*out = intake;
	return rc;
}

/* With the lock held. */
static int append_entry(struct intake *intake, const struct object_job *job, struct span compressed,
			struct vcs_error *err)
{
	struct path pack_dir;
	bool is_new;
	int rc = oid_set_add(NULL, &is_new, &intake->packed, job->id, err);

	if (rc || !is_new)
		return rc;
	if (!intake->pack.state) {
		if (intake->options.shelter)
			intake->pack.keep = &intake->options.shelter->keep;
		intake->pack.sharing = &intake->repo->sharing;
		rc = path_join(&pack_dir, odb_store_path(intake->repo->odb, 0), "pack", err);
		if (!rc)
			rc = pack_writer_open(&intake->pack, pack_dir.text, intake->hash,
					      PACK_COUNT_UNKNOWN, err);
	}
	if (!rc)
		rc = pack_writer_begin_object(&intake->pack, job->type, job->body.size, err);
	return rc ? rc : pack_writer_append(&intake->pack, compressed, err);
}

static int store_packed(struct intake *intake, struct intake_worker *worker,
			const struct object_job *job, struct vcs_error *err)
{
	bool stored;
	int rc = odb_reuse(&stored, &worker->writer, job->id, job->type, job->body, err);

	if (rc || stored)
		return rc;
	buffer_clear(&worker->compressed);
	rc = codec_deflate(&worker->compressed, &worker->codec, job->body, COMPRESS_FAST, err);
	if (rc)
		return rc;
	pthread_mutex_lock(&intake->lock);
	rc = append_entry(intake, job, buffer_span(&worker->compressed), err);
	pthread_mutex_unlock(&intake->lock);
	return rc;
}

static int store_loose(struct intake *intake, struct intake_worker *worker,
		       const struct object_job *job, struct vcs_error *err)
{
	int rc = odb_write(&worker->writer, job->id, job->type, job->body, err);

	if (rc || !intake->options.shelter)
		return rc;
	pthread_mutex_lock(&intake->lock);
	rc = shelter_add(intake->options.shelter, job, err);
	pthread_mutex_unlock(&intake->lock);
	return rc;
}

int intake_objects(struct intake *intake, unsigned worker, const struct object_job *jobs,
		   size_t count, struct vcs_error *err)
{
	struct intake_worker *self = &intake->workers[worker];
	int rc = object_ids(intake->hash, jobs, count, err);

	if (intake->options.hash_only)
		return rc;
	for (const struct object_job *job = jobs; !rc && job < jobs + count; job++)
		rc = intake->options.pack ? store_packed(intake, self, job, err) :
					    store_loose(intake, self, job, err);
	return rc ? rc : pairing_add(&intake->pairing, jobs, count, err);
}

static int rewind_file(int fd, const char *name, struct vcs_error *err)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? error_from_errno(err, "cannot seek in %s", name) : 0;
}

static int hash_file(struct vcs_oid *out, const struct vcs_hash *hash, int fd, uint64_t size,
		     const char *name, struct vcs_error *err)
{
	struct object_hasher hasher = { .hash = hash };
	int rc = rewind_file(fd, name, err);

	object_hasher_begin(&hasher, (struct object_info){ VCS_OBJECT_BLOB, size });
	if (!rc)
		rc = fd_stream(fd, name, object_hasher_write, &hasher, err);
	*out = object_id_end(&hasher.state);
	if (!rc && hasher.size != size)
		rc = error_set(err, VCS_ECONFLICT, "%s changed while it was read; try again", name);
	return rc ? rc : object_check_collision(out, hash, name, err);
}

/* One pass over the file hashes it, and a second stores it. */
int intake_file(struct vcs_oid *out, struct intake *intake, unsigned worker, int fd, uint64_t size,
		const char *name, struct vcs_error *err)
{
	struct intake_worker *self = &intake->workers[worker];
	int rc = hash_file(out, intake->hash, fd, size, name, err);

	if (rc || intake->options.hash_only)
		return rc;
	rc = rewind_file(fd, name, err);
	if (!rc)
		rc = odb_write_fd(&self->writer, out, (struct object_info){ VCS_OBJECT_BLOB, size },
				  fd, name, err);
	return rc ? rc : pairing_add_stored(&intake->pairing, out, err);
}

int intake_flush(struct vcs_error *unpaired, struct intake *intake, struct vcs_error *err)
{
	const struct oid_view ids = { intake->packed.list.ids, NULL, intake->packed.list.count };
	int rc = ids.count ? pack_writer_finish(NULL, &intake->pack, &ids, intake->options.threads,
						err) :
			     0;

	if (unpaired)
		unpaired->code = 0;
	pack_writer_release(&intake->pack);
	oid_set_release(&intake->packed);
	return rc ? rc : pairing_flush(unpaired, &intake->pairing, err);
}

void intake_free(struct intake *intake)
{
	if (!intake)
		return;
	for (unsigned i = 0; intake->workers && i < intake->options.threads; i++) {
		odb_writer_release(&intake->workers[i].writer);
		codec_release(&intake->workers[i].codec);
		buffer_release(&intake->workers[i].compressed);
	}
	free(intake->workers);
	pack_writer_release(&intake->pack);
	oid_set_release(&intake->packed);
	pairing_release(&intake->pairing);
	pthread_mutex_destroy(&intake->lock);
	free(intake);
}
