/* Completes a thin pack. The bases are appended in git's order and form, for git's checksum. */

#include <stdlib.h>

#include "objects/pack/hashed_output.h"
#include "objects/pack/varint.h"
#include "objects/repo/incoming/admit.h"

struct appender {
	struct hashed_output *output;
	struct codec codec;
	uint64_t offset;
	uint32_t crc;
};

static int append(void *context, struct span bytes, struct vcs_error *err)
{
	struct appender *appender = context;

	appender->offset += bytes.size;
	appender->crc = crc32_update(appender->crc, bytes);
	return hashed_output_write(appender->output, bytes.data, bytes.size, err);
}

static int append_header(struct appender *appender, struct object_info info, struct vcs_error *err)
{
	uint8_t header[1 + VARINT_MAX_SIZE] = { (uint8_t)(info.type << 4 | (info.size & 15)) };
	size_t size = 1;

	if (info.size >> 4) {
		header[0] |= VARINT_MORE;
		size += put_size_varint(header + 1, info.size >> 4);
	}
	return append(appender, span_of(header, size), err);
}

static int append_base(struct appender *appender, struct incoming_pack *in, uint32_t number,
		       struct vcs_error *err)
{
	struct odb_reader *odb = in->readers;
	struct codec *codec = &appender->codec;
	struct object_info info;
	int rc = odb_read_info(&info, odb, &in->indexer.ids[number], err);

	in->indexer.offsets[number] = appender->offset;
	appender->crc = 0;
	if (!rc)
		rc = append_header(appender, info, err);
	if (!rc)
		rc = codec_deflate_begin(codec, COMPRESS_FAST, append, appender, err);
	if (!rc)
		rc = odb_stream(odb, &in->indexer.ids[number], codec_deflate_write, codec, err);
	if (!rc)
		rc = codec_deflate_end(codec, err);
	in->indexer.crcs[number] = appender->crc;
	return rc;
}

int incoming_thicken(struct vcs_oid *checksum, struct newfile *file, struct incoming_pack *in,
		     struct vcs_error *err)
{
	const struct pack *pack = &in->indexer.pack;
	uint32_t count = pack->count + in->indexer.borrowed;
	struct appender appender = {
		.output = hashed_output_new(file, pack->hash),
	};
	uint8_t header[PACK_HEADER_SIZE];
	int rc = appender.output ? 0 : error_no_memory(err);

	memcpy(header, pack->data.data, sizeof(header));
	store_be32(header + sizeof(header) - sizeof(count), count);
	if (!rc)
		rc = append(&appender, span_of(header, sizeof(header)), err);
	if (!rc)
		rc = append(&appender, pack_bytes_from(pack, sizeof(header)), err);
	for (uint32_t number = pack->count; !rc && number < count; number++)
		rc = append_base(&appender, in, number, err);
	if (!rc)
		rc = hashed_output_finish(checksum, appender.output, err);
	codec_release(&appender.codec);
	free(appender.output);
	return rc;
}
