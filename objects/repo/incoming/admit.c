/* Decides whether a pack may come in: every delta resolves, and no id has two meanings. */

#include "objects/repo/incoming/admit.h"

#include <stdlib.h>

#include "objects/repo/incoming/existing.h"
#include "objects/repo/incoming/strict.h"
#include "objects/repo/shallow.h"
#include "objects/store/checked.h"

struct inspector {
	_Alignas(CACHE_LINE) struct buffer stored;
	struct expectations expected;
};

struct admission {
	struct incoming_pack *in;
	struct pairing *pairing;
	struct existing existing;
	struct oid_set shallow;
	struct inspector *inspectors;
};

static int hash_stream(struct walk_object *blob, const struct vcs_hash *hash,
		       const struct indexer *indexer, unsigned worker, struct vcs_error *err)
{
	struct object_hasher hasher = { .hash = hash };
	int rc;

	object_hasher_begin(&hasher, (struct object_info){ VCS_OBJECT_BLOB, blob->size });
	rc = indexer_stream(indexer, worker, blob->number, object_hasher_write, &hasher, err);
	blob->id = object_id_end(&hasher.state);
	return rc;
}

static int hash_large(void *context, unsigned worker, struct walk_object *blob,
		      struct vcs_error *err)
{
	const struct indexer *indexer = &((struct incoming_pack *)context)->indexer;
	int rc = hash_stream(blob, indexer->hash, indexer, worker, err);
	const struct vcs_oid id = blob->id;

	if (rc || !oid_is_zero(&id))
		return rc;
	/* Only plain SHA-1 gives the refusal an id to name. */
	rc = hash_stream(blob, object_id_hash(indexer->hash, true), indexer, worker, err);
	return rc ? rc :
		    object_check_collision(&id, indexer->hash,
					   oid_hex(&blob->id, indexer->hash).text, err);
}

static int read_base(struct buffer *out, void *context, unsigned worker, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	struct incoming_pack *in = context;
	const struct base_lender *lender = in->options->lender;
	enum vcs_object_type type;

	if (lender)
		return lender->read(out, lender->context, id, err);
	return odb_read_checked(out, &type, &in->readers[worker], id, err);
}

static int prepare(struct incoming_pack *in, const struct incoming_options *options,
		   struct vcs_error *err)
{
	in->options = options;
	in->indexer = (struct indexer){
		.hash = options->hash,
		.threads = parallel_thread_count(options->threads),
		.progress = options->progress,
		.context = in,
		.hash_large = hash_large,
		.read_base = read_base,
	};
	in->readers = array_new(in->indexer.threads, sizeof(*in->readers));
	if (!in->readers)
		return error_no_memory(err);
	for (unsigned i = 0; i < in->indexer.threads; i++)
		in->readers[i] =
			(struct odb_reader){ .odb = options->repo ? options->repo->odb : NULL };
	return 0;
}

int incoming_open(struct incoming_pack *in, const char *path,
		  const struct incoming_options *options, struct vcs_error *err)
{
	int rc = prepare(in, options, err);

	return rc ? rc : indexer_scan_file(&in->indexer, path, err);
}

int incoming_receive(struct incoming_pack *in, struct newfile *file, const char *dir,
		     const struct incoming_options *options, struct vcs_error *err)
{
	int rc = prepare(in, options, err);

	if (!rc)
		rc = newfile_create(file, dir, "tmp_pack_", 0444, err);
	return rc ? rc : indexer_scan_stream(&in->indexer, file, options->input, err);
}

static int inspect(void *context, unsigned worker, struct walk_object *const *objects, size_t count,
		   struct vcs_error *err)
{
	struct admission *admission = context;
	struct inspector *self = &admission->inspectors[worker];
	struct incoming_pack *in = admission->in;
	struct object_job jobs[WALK_MAX_BATCH];
	size_t held = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < count; i++) {
		const struct walk_object *object = objects[i];
		struct vcs_oid *id = &in->indexer.ids[object->number];

		rc = existing_compare(&admission->existing, &self->stored, worker, in, object, err);
		if (!rc && in->options->strict)
			rc = strict_check_object(&self->expected, in, object, &admission->shallow,
						 err);
		if (!object->streamed)
			jobs[held++] = (struct object_job){ object->type, object->body, id };
		else if (!rc && admission->pairing)
			rc = pairing_add_stored(admission->pairing, id, err);
	}
	if (!rc && in->options->visit)
		rc = in->options->visit(in->options->context, worker, objects, count, err);
	return rc || !admission->pairing ? rc : pairing_add(admission->pairing, jobs, held, err);
}

static int borrow_bases(struct admission *admission, struct vcs_error *err)
{
	struct incoming_pack *in = admission->in;
	const struct base_lender *lender = in->options->lender;
	struct object_info info;

	for (size_t i = 0; i < in->indexer.ref_bases.list.count; i++) {
		const struct vcs_oid *id = &in->indexer.ref_bases.list.ids[i];
		int rc;

		if (!indexer_lacks_base(&in->indexer, i) ||
		    (!lender && !existing_has(&admission->existing, id)))
			continue;
		rc = lender ? lender->info(&info, lender->context, id, err) :
			      odb_read_info(&info, in->readers, id, err);
		if (lender && rc == VCS_ENOTFOUND)
			continue;
		if (rc)
			return rc;
		indexer_borrow(&in->indexer, id, info.type, info.size);
	}
	return 0;
}

/* Every chain that is left unresolved starts with a ref delta. */
static int check_resolved(const struct incoming_pack *in, struct vcs_error *err)
{
	for (size_t i = 0; i < in->indexer.ref_bases.list.count; i++)
		if (indexer_lacks_base(&in->indexer, i))
			return error_set(
				err, VCS_ECORRUPT,
				"%s: the delta base %s is missing, or depends on itself; %s",
				in->indexer.pack.path,
				oid_hex(&in->indexer.ref_bases.list.ids[i], in->indexer.pack.hash)
					.text,
				in->options->fix_thin ? "get a pack that is not thin" :
							"a thin pack needs --stdin --fix-thin");
	return 0;
}

static int check_repeat(struct admission *admission, uint32_t first, uint32_t second,
			struct vcs_error *err)
{
	const struct incoming_pack *in = admission->in;
	const struct vcs_oid *id = &in->indexer.ids[first];
	struct buffer bodies[2] = { 0 };
	int rc;

	/* A reader could take either copy for the base, and so go round in a circle. */
	if (in->options->strict || (oid_set_contains(&in->indexer.ref_bases, id) &&
				    (in->indexer.entries[first].kind > VCS_OBJECT_TAG ||
				     in->indexer.entries[second].kind > VCS_OBJECT_TAG)))
		return error_set(err, VCS_ECORRUPT, "%s has the object %s twice; pack it again",
				 in->indexer.pack.path, oid_hex(id, in->indexer.pack.hash).text);
	if (!(in->indexer.pack.hash->flags & HASH_STEERABLE))
		return 0;
	rc = indexer_read(&bodies[0], &in->indexer, 0, first, err);
	if (!rc)
		rc = indexer_read(&bodies[1], &in->indexer, 0, second, err);
	if (!rc && (in->indexer.objects[first].type != in->indexer.objects[second].type ||
		    !span_equal(buffer_span(&bodies[0]), buffer_span(&bodies[1]))))
		rc = error_set(err, VCS_ECONFLICT,
			       "%s has two different objects named %s: a deliberate collision",
			       in->indexer.pack.path, oid_hex(id, in->indexer.pack.hash).text);
	buffer_release(&bodies[0]);
	buffer_release(&bodies[1]);
	return rc;
}

static int list_distinct(struct admission *admission, struct vcs_error *err)
{
	struct incoming_pack *in = admission->in;
	uint32_t number;
	bool is_new;
	int rc = 0;

	for (uint32_t i = 0; !rc && i < in->indexer.pack.count; i++) {
		rc = oid_set_add(&number, &is_new, &in->distinct, &in->indexer.ids[i], err);
		if (!rc && is_new)
			in->first_entries[number] = i;
		else if (!rc)
			rc = check_repeat(admission, in->first_entries[number], i, err);
	}
	return rc;
}

/* A borrowed base may turn out to be in the pack too. The pack must then resolve without it. */
static int return_needless_bases(struct incoming_pack *in, struct vcs_error *err)
{
	const struct indexer_pass pass = { "Resolving deltas", .scope = INDEXER_AGAIN };
	uint32_t end = in->indexer.pack.count + in->indexer.borrowed, kept = in->indexer.pack.count;
	int rc;

	for (uint32_t i = kept; i < end; i++) {
		if (oid_set_contains(&in->distinct, &in->indexer.ids[i]))
			continue;
		in->indexer.ids[kept] = in->indexer.ids[i];
		in->indexer.objects[kept++] = in->indexer.objects[i];
	}
	if (kept == end)
		return 0;
	in->indexer.borrowed = kept - in->indexer.pack.count;
	rc = indexer_resolve(&in->indexer, &pass, err);
	return rc ? rc : check_resolved(in, err);
}

static int admit(struct admission *admission, struct vcs_error *err)
{
	struct indexer_pass pass = { "Resolving deltas", INDEXER_FIRST, inspect, admission };
	struct incoming_pack *in = admission->in;
	int rc = indexer_resolve(&in->indexer, &pass, err);

	if (!rc && in->options->fix_thin)
		rc = borrow_bases(admission, err);
	pass.scope = INDEXER_BORROWED;
	if (!rc && in->indexer.borrowed)
		rc = indexer_resolve(&in->indexer, &pass, err);
	if (!rc)
		rc = check_resolved(in, err);
	if (!rc)
		rc = list_distinct(admission, err);
	if (!rc)
		rc = return_needless_bases(in, err);
	for (unsigned i = 0; !rc && i < in->indexer.threads; i++)
		rc = strict_check_expectations(&admission->inspectors[i].expected, in, err);
	return rc;
}

int incoming_admit(struct incoming_pack *in, struct pairing *pairing, struct vcs_error *err)
{
	struct vcs_repo *repo = in->options->repo;
	struct admission admission = {
		.in = in,
		.pairing = pairing,
		.inspectors =
			parallel_state_new(in->indexer.threads, sizeof(*admission.inspectors)),
	};
	int rc;

	in->first_entries = array_new(in->indexer.pack.count, sizeof(*in->first_entries));
	rc = admission.inspectors && in->first_entries ? 0 : error_no_memory(err);
	if (!rc && repo)
		rc = existing_list(&admission.existing, repo->odb, err);
	if (!rc && repo && in->options->strict)
		rc = shallow_read(&admission.shallow, repo, err);
	if (!rc)
		rc = admit(&admission, err);
	for (unsigned i = 0; admission.inspectors && i < in->indexer.threads; i++) {
		buffer_release(&admission.inspectors[i].stored);
		expectations_release(&admission.inspectors[i].expected);
	}
	free(admission.inspectors);
	oid_set_release(&admission.shallow);
	existing_release(&admission.existing);
	return rc;
}

void incoming_release(struct incoming_pack *in)
{
	for (unsigned i = 0; in->readers && i < in->indexer.threads; i++)
		odb_reader_release(&in->readers[i]);
	free(in->readers);
	indexer_release(&in->indexer);
	oid_set_release(&in->distinct);
	free(in->first_entries);
	buffer_release(&in->lent);
	*in = (struct incoming_pack){ 0 };
}
