#include "objects/repo/intake/shelter.h"

#include <stdlib.h>

#include "objects/pack/pack_writer.h"
#include "objects/repo/gc_pid.h"
#include "objects/store/loose.h"

#define MAX_BODIES (64 * MIB)

int shelter_add(struct shelter *shelter, const struct object_job *job, struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(shelter->objects, shelter->capacity, shelter->count + 1, err);

	if (rc || shelter->bodies.size + job->body.size > MAX_BODIES)
		return rc;
	shelter->objects[shelter->count++] =
		(struct sheltered){ *job->id, job->type, shelter->bodies.size, job->body.size };
	buffer_append_span(&shelter->bodies, job->body);
	return buffer_check(&shelter->bodies, err);
}

static int is_in_danger(bool *out, const struct vcs_oid *id, bool gc_runs, struct odb *odb,
			struct vcs_error *err)
{
	struct path path;
	int rc = loose_path(&path, odb_store_path(odb, 0), id, odb_hash(odb), err);

	*out = !rc && gc_runs && path_exists(path.text);
	if (!rc && !*out)
		rc = odb_exists(odb, id, err);
	*out |= rc == VCS_ENOTFOUND;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

static int pack_object(struct pack_writer *pack, struct codec *codec, const struct shelter *shelter,
		       const struct sheltered *object, struct vcs_error *err)
{
	int rc = pack_writer_begin_object(pack, object->type, object->size, err);

	if (!rc)
		rc = codec_deflate_begin(codec, COMPRESS_FAST, pack_writer_append, pack, err);
	if (!rc)
		rc = codec_deflate_write(
			codec, span_of(shelter->bodies.data + object->start, object->size), err);
	return rc ? rc : codec_deflate_end(codec, err);
}

int shelter_restore(struct shelter *shelter, const struct vcs_repo *repo, struct vcs_error *err)
{
	/* Asked first: a gc that is over by now has pruned all that it will. */
	bool gc_runs = shelter->count && gc_may_be_running(repo->common_dir);
	struct pack_writer pack = { .sharing = &repo->sharing, .keep = &shelter->keep };
	struct oid_set packed = { 0 };
	struct codec codec = { 0 };
	struct path dir;
	int rc = path_join(&dir, odb_store_path(repo->odb, 0), "pack", err);

	for (size_t i = 0; !rc && i < shelter->count; i++) {
		const struct sheltered *object = &shelter->objects[i];
		bool wanted;

		rc = is_in_danger(&wanted, &object->id, gc_runs, repo->odb, err);
		if (!rc && wanted)
			rc = oid_set_add(NULL, &wanted, &packed, &object->id, err);
		if (!rc && wanted && !pack.state)
			rc = pack_writer_open(&pack, dir.text, repo->hash, PACK_COUNT_UNKNOWN, err);
		if (!rc && wanted)
			rc = pack_object(&pack, &codec, shelter, object, err);
	}
	if (!rc && pack.state) {
		const struct oid_view ids = { packed.list.ids, NULL, packed.list.count };

		rc = pack_writer_finish(NULL, &pack, &ids, 1, err);
	}
	pack_writer_release(&pack);
	codec_release(&codec);
	oid_set_release(&packed);
	return rc;
}

void shelter_release(struct shelter *shelter)
{
	locks_release(&shelter->keep);
	free(shelter->objects);
	buffer_release(&shelter->bodies);
	*shelter = (struct shelter){ 0 };
}
