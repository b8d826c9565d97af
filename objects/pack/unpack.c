#include "objects/pack/unpack.h"

#include <stdlib.h>

#include "objects/pack/delta.h"

struct unpack_job {
	struct unpacker *unpacker;
	struct codec *codec;
	const struct pack *pack;
	size_t depth;		      /* of the unpacker's chain */
	bool have_object;	      /* the chain ends at @object rather than at @root */
	struct rebuilt_object object; /* the latest link that was rebuilt */
	struct pack_entry root;
};

static bool find_rebuilt(struct unpack_job *job, uint64_t offset)
{
	struct unpacker *unpacker = job->unpacker;

	if (unpacker->stand_in.pack != job->pack || unpacker->stand_in.offset != offset)
		return base_cache_find(&job->object, &unpacker->cache, job->pack, offset);
	job->object = unpacker->stand_in.object;
	return true;
}

static int push_delta(struct unpack_job *job, const struct pack_entry *delta, struct vcs_error *err)
{
	struct unpacker *unpacker = job->unpacker;
	int rc;

	/* Floyd's test: in a cycle, some link equals the one half as far along. */
	if (job->depth && unpacker->chain[job->depth / 2].offset == delta->offset)
		rc = delta_refuse_cycle(err);
	else if (job->depth == DELTA_MAX_DEPTH)
		rc = delta_refuse_depth(err);
	else
		rc = ARRAY_RESERVE(unpacker->chain, unpacker->chain_capacity, job->depth + 1, err);
	if (!rc)
		unpacker->chain[job->depth++] = *delta;
	return pack_entry_blame(rc, job->pack, delta, err);
}

/* Goes from @offset towards the root, until an object is whole in memory or in the pack. */
static int trace_chain(struct unpack_job *job, uint64_t offset, struct vcs_error *err)
{
	int rc = 0;

	while (!rc) {
		job->unpacker->failed_offset = offset;
		job->have_object = find_rebuilt(job, offset);
		if (job->have_object)
			break;
		rc = pack_entry_parse(&job->root, job->pack, offset, err);
		if (!rc && !pack_entry_is_delta(&job->root)) {
			job->object.type = (enum vcs_object_type)job->root.kind;
			break;
		}
		if (!rc)
			rc = push_delta(job, &job->root, err);
		if (!rc && job->unpacker->find_base)
			rc = job->unpacker->find_base(&offset, job->unpacker->context, &job->root,
						      err);
		else if (!rc)
			rc = pack_entry_base(&offset, job->pack, &job->root, err);
	}
	return rc;
}

static int peek_result_size(uint64_t *size, const struct unpack_job *job,
			    const struct pack_entry *delta, struct vcs_error *err)
{
	uint8_t start[DELTA_MAX_HEADER_SIZE];
	struct span in = span_of(start, 0);
	uint64_t base_size;
	int rc = codec_inflate_prefix(start, sizeof(start), &in.size, job->codec,
				      pack_bytes_from(job->pack, delta->data_offset), err);

	job->unpacker->failed_offset = delta->offset;
	if (!rc && !cursor_take_delta_header(&base_size, size, &in))
		rc = error_set(err, VCS_ECORRUPT, "the delta's header is malformed");
	return pack_entry_blame(rc, job->pack, delta, err);
}

int unpack_info(enum vcs_object_type *type, uint64_t *size, struct unpacker *unpacker,
		struct codec *codec, const struct pack *pack, uint64_t offset,
		struct vcs_error *err)
{
	struct unpack_job job = { .unpacker = unpacker, .codec = codec, .pack = pack };
	int rc = trace_chain(&job, offset, err);

	if (rc)
		return rc;
	*type = job.object.type;
	*size = job.have_object ? job.object.body.size : job.root.size;
	return job.depth ? peek_result_size(size, &job, &unpacker->chain[0], err) : 0;
}

static void keep_cached(struct unpack_job *job, uint64_t offset, const uint8_t *room, size_t size)
{
	job->object.body = span_of(room, size);
	base_cache_add(&job->unpacker->cache, job->pack, offset, job->object);
}

static int inflate_root(struct unpack_job *job, struct buffer *spare, struct vcs_error *err)
{
	const struct pack_entry *root = &job->root;
	/* Nothing suggests that an object read for its own sake is a base. */
	uint8_t *room = job->depth ? base_cache_reserve(&job->unpacker->cache, root->size) : NULL;
	int rc = room ? pack_entry_inflate_into(room, job->codec, job->pack, root, err) :
			pack_entry_inflate(spare, NULL, job->codec, job->pack, root, err);

	if (!rc && room)
		keep_cached(job, root->offset, room, (size_t)root->size);
	else if (!rc)
		job->object.body = buffer_span(spare);
	return rc;
}

static int apply_link(struct unpack_job *job, const struct pack_entry *link, struct buffer *spare,
		      struct vcs_error *err)
{
	struct unpacker *unpacker = job->unpacker;
	struct span base = job->object.body, delta;
	uint8_t *room = NULL;
	size_t size;
	int rc = pack_entry_inflate(&unpacker->delta, NULL, job->codec, job->pack, link, err);

	unpacker->failed_offset = link->offset;
	if (rc)
		return rc;
	delta = buffer_span(&unpacker->delta);
	rc = delta_result_size(&size, base, delta, err);
	if (!rc) {
		room = base_cache_reserve(&unpacker->cache, size);
		rc = room ? delta_apply_into(room, base, delta, err) :
			    delta_apply(spare, base, delta, err);
	}
	if (!rc && room)
		keep_cached(job, link->offset, room, size);
	else if (!rc)
		job->object.body = buffer_span(spare);
	return pack_entry_blame(rc, job->pack, link, err);
}

/* Where the link goes, if not in the cache, that has @depth deltas still to be applied to it. */
static struct buffer *spare_for(struct unpacker *unpacker, size_t depth, struct buffer *last)
{
	return depth ? &unpacker->uncached[depth % 2] : last;
}

int unpack_object(struct rebuilt_object *out, struct buffer *spare, struct unpacker *unpacker,
		  struct codec *codec, const struct pack *pack, uint64_t offset,
		  struct vcs_error *err)
{
	struct unpack_job job = { .unpacker = unpacker, .codec = codec, .pack = pack };
	int rc;

	base_cache_prepare(&unpacker->cache);
	rc = trace_chain(&job, offset, err);
	if (!rc && !job.have_object)
		rc = inflate_root(&job, spare_for(unpacker, job.depth, spare), err);
	while (!rc && job.depth--)
		rc = apply_link(&job, &unpacker->chain[job.depth],
				spare_for(unpacker, job.depth, spare), err);
	*out = job.object;
	/* These only grow for objects too large for the cache, which must not linger either. */
	for (size_t i = 0; i < ARRAY_SIZE(unpacker->uncached); i++)
		if (unpacker->uncached[i].capacity > unpacker->cache.limit)
			buffer_release(&unpacker->uncached[i]);
	return rc;
}

void unpacker_release(struct unpacker *unpacker)
{
	base_cache_release(&unpacker->cache);
	free(unpacker->chain);
	buffer_release(&unpacker->delta);
	for (size_t i = 0; i < ARRAY_SIZE(unpacker->uncached); i++)
		buffer_release(&unpacker->uncached[i]);
	*unpacker = (struct unpacker){ 0 };
}
