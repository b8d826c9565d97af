/* Completes a thin pack. The bases are appended in git's order and form, for git's checksum. */

#include "objects/pack/emitter.h"
#include "objects/repo/incoming/admit.h"

static const struct vcs_oid *base_id(const struct incoming_pack *in, uint32_t base)
{
	return &in->indexer.ids[in->indexer.pack.count + base];
}

static int describe_base(void *context, unsigned worker, uint32_t base, struct pack_item *item,
			 struct vcs_error *err)
{
	const struct incoming_pack *in = context;
	struct object_info info = { 0 };
	int rc = odb_read_info(&info, &in->readers[worker], base_id(in, base), err);

	*item = (struct pack_item){ .kind = info.type,
				    .form = PACK_ITEM_STREAMED,
				    .level = COMPRESS_FAST,
				    .size = info.size };
	return rc;
}

/* Such a pack is only a step on the way, so nothing is spent on compressing. */
static int describe_lent_base(void *context, unsigned worker, uint32_t base, struct pack_item *item,
			      struct vcs_error *err)
{
	struct incoming_pack *in = context;
	int rc = in->indexer.read_base(&in->lent, in, worker, base_id(in, base), err);

	*item = (struct pack_item){ .kind = in->indexer.objects[in->indexer.pack.count + base].type,
				    .form = PACK_ITEM_PLAIN,
				    .level = COMPRESS_STORE,
				    .data = buffer_span(&in->lent) };
	return rc;
}

static int stream_base(void *context, unsigned worker, uint32_t base, chunk_sink *sink,
		       void *sink_context, struct vcs_error *err)
{
	const struct incoming_pack *in = context;

	return odb_stream(&in->readers[worker], base_id(in, base), sink, sink_context, err);
}

int incoming_thicken(struct vcs_oid *checksum, struct newfile *file, struct incoming_pack *in,
		     struct vcs_error *err)
{
	struct indexer *indexer = &in->indexer;
	struct pack_emitter emitter = { .source = { in, describe_base, stream_base },
					.threads = 1 };
	int rc = pack_writer_open_copy(&emitter.writer, file, &indexer->pack, indexer->borrowed,
				       err);

	if (in->options->lender)
		emitter.source.describe = describe_lent_base;
	if (!rc)
		rc = pack_emitter_finish(&emitter, &(struct oid_view){ .count = indexer->borrowed },
					 err);
	for (uint32_t i = 0; !rc && i < indexer->borrowed; i++) {
		indexer->offsets[indexer->pack.count + i] = emitter.writer.offsets[i];
		indexer->crcs[indexer->pack.count + i] = emitter.writer.crcs[i];
	}
	*checksum = emitter.checksum;
	pack_emitter_release(&emitter);
	return rc;
}
