#include "objects/repo/refs/reftable/writer.h"

#include "lib/compress.h"
#include "objects/pack/varint.h"

#define MAX_BLOCK_SIZE (1 * MIB)
#define RESTART_INTERVAL 16
/* git reads one block size of a log block, which deflate may have made longer than it was. */
#define DEFLATE_MARGIN(block_size) ((block_size) / 64)

struct reftable_writer {
	struct buffer *out;
	struct reftable table;
	bool outgrown; /* a record needs larger blocks */

	enum reftable_section section;
	struct buffer block; /* the first one includes the table's header */
	size_t head_size;    /* of @block, before its records */
	size_t record_count;
	struct buffer restarts;
	struct buffer last_key;
	size_t padding; /* owed by the previous block */

	/* For each finished block of this section: its position, its last key's size, that key. */
	struct buffer finished;
	size_t finished_count;

	struct buffer key;
	struct buffer value;
	struct codec codec;
};

static void begin_block(struct reftable_writer *writer)
{
	const uint8_t header[REFTABLE_BLOCK_HEADER_SIZE] = { (uint8_t)writer->section };

	buffer_clear(&writer->block);
	buffer_clear(&writer->restarts);
	if (!writer->out->size)
		reftable_append_header(&writer->block, &writer->table);
	buffer_append(&writer->block, header, sizeof(header));
	writer->head_size = writer->block.size;
}

static int emit_block(struct reftable_writer *writer, struct vcs_error *err)
{
	struct span rest = buffer_span(&writer->block), head;

	if (writer->section != REFTABLE_LOGS) {
		buffer_append_span(writer->out, rest);
		writer->padding = writer->table.block_size - rest.size;
		return buffer_check(writer->out, err);
	}
	head = span_of(rest.data, writer->head_size);
	cursor_skip(&rest, head.size);
	buffer_append_span(writer->out, head);
	return codec_deflate(writer->out, &writer->codec, rest, COMPRESS_DEFAULT, err);
}

static int finish_block(struct reftable_writer *writer, struct vcs_error *err)
{
	uint8_t count[REFTABLE_RESTART_COUNT_SIZE], *padding;

	store_be16(count, (uint16_t)(writer->restarts.size / REFTABLE_RESTART_SIZE));
	buffer_append_span(&writer->block, buffer_span(&writer->restarts));
	buffer_append(&writer->block, count, sizeof(count));
	padding = buffer_extend(writer->out, writer->padding);
	reftable_append_varint(&writer->finished, writer->out->size);
	reftable_append_varint(&writer->finished, writer->last_key.size);
	buffer_append_span(&writer->finished, buffer_span(&writer->last_key));
	if (!padding || writer->block.failed || writer->restarts.failed || writer->finished.failed)
		return error_no_memory(err);
	memset(padding, 0, writer->padding);
	store_be24(writer->block.data + writer->head_size - 3, writer->block.size);
	writer->padding = 0;
	writer->record_count = 0;
	writer->finished_count++;
	return emit_block(writer, err);
}

static size_t shared_prefix(struct span a, struct span b)
{
	size_t size = 0;

	while (size < a.size && size < b.size && a.data[size] == b.data[size])
		size++;
	return size;
}

/* False if the block has no room for it. */
static bool try_append(struct reftable_writer *writer, const struct reftable_record *record)
{
	struct buffer *block = &writer->block;
	bool restart = writer->record_count % RESTART_INTERVAL == 0;
	size_t shared = restart ? 0 : shared_prefix(buffer_span(&writer->last_key), record->key);
	size_t room = writer->table.block_size - REFTABLE_RESTART_COUNT_SIZE, start;
	uint8_t offset[REFTABLE_RESTART_SIZE];

	if (!writer->record_count)
		begin_block(writer);
	start = block->size;
	reftable_append_varint(block, shared);
	reftable_append_varint(block,
			       (record->key.size - shared) << REFTABLE_TYPE_BITS | record->type);
	buffer_append(block, record->key.data + shared, record->key.size - shared);
	if (writer->section == REFTABLE_REFS)
		reftable_append_varint(block, record->number - writer->table.min_update_index);
	else if (writer->section == REFTABLE_INDEX)
		reftable_append_varint(block, record->number);
	else
		room -= DEFLATE_MARGIN(writer->table.block_size);
	buffer_append_span(block, record->value);
	if (block->size + writer->restarts.size + (restart ? sizeof(offset) : 0) > room) {
		block->size = start;
		return false;
	}
	store_be24(offset, start);
	if (restart)
		buffer_append(&writer->restarts, offset, sizeof(offset));
	writer->record_count++;
	return true;
}

static int append_record(struct reftable_writer *writer, const struct reftable_record *record,
			 struct vcs_error *err)
{
	/* An index whose blocks held one record each would never narrow to a root. */
	size_t fewest = writer->section == REFTABLE_INDEX ? 2 : 1;

	while (!try_append(writer, record)) {
		int rc;

		writer->outgrown = writer->record_count < fewest;
		if (writer->outgrown)
			return error_set(err, VCS_ELIMIT, "%.*s: too large for a reftable",
					 SPAN_ARG(record->key));
		rc = finish_block(writer, err);
		if (rc)
			return rc;
	}
	buffer_clear(&writer->last_key);
	buffer_append_span(&writer->last_key, record->key);
	return buffer_check(&writer->last_key, err);
}

/* Indexes the finished blocks; the blocks of that index then take their place. */
static int add_index_level(struct reftable_writer *writer, struct vcs_error *err)
{
	struct buffer children = writer->finished;
	struct span in = buffer_span(&children);
	struct reftable_record record = { 0 };
	uint64_t size;
	int rc = 0;

	writer->finished = (struct buffer){ 0 };
	writer->finished_count = 0;
	writer->section = REFTABLE_INDEX;
	while (!rc && cursor_take_offset_varint(&record.number, &in) &&
	       cursor_take_offset_varint(&size, &in) && cursor_take(&record.key, &in, (size_t)size))
		rc = append_record(writer, &record, err);
	buffer_release(&children);
	return rc;
}

/* *@index is where the root of its index is; a section of one block has none. */
static int finish_section(size_t *index, struct reftable_writer *writer, struct vcs_error *err)
{
	int rc = writer->record_count ? finish_block(writer, err) : 0;

	while (!rc && writer->finished_count > 1) {
		rc = add_index_level(writer, err);
		*index = writer->out->size + writer->padding;
		if (!rc)
			rc = finish_block(writer, err);
	}
	buffer_clear(&writer->finished);
	buffer_clear(&writer->last_key);
	writer->finished_count = 0;
	writer->padding = 0;
	return rc;
}

int reftable_add(struct reftable_writer *writer, enum reftable_section section,
		 const struct reftable_record *record, struct vcs_error *err)
{
	if (section == REFTABLE_LOGS && writer->section == REFTABLE_REFS) {
		int rc = finish_section(&writer->table.ref_index, writer, err);

		if (rc)
			return rc;
		writer->section = REFTABLE_LOGS;
		writer->table.logs = writer->out->size;
	}
	if (record->key.size > REFTABLE_MAX_KEY_SIZE)
		return error_set(err, VCS_ELIMIT, "a ref name of %zu bytes is too long to store",
				 record->key.size);
	if (section != writer->section ||
	    reftable_key_compare(record->key, buffer_span(&writer->last_key)) <= 0)
		return error_set(err, VCS_EINVALID, "'%.*s' is repeated or out of order",
				 SPAN_ARG(record->key));
	return append_record(writer, record, err);
}

int reftable_add_ref(struct reftable_writer *writer, const char *name, const struct ref *ref,
		     struct vcs_error *err)
{
	struct reftable_record record = {
		.key = span_of_string(name),
		.type = reftable_encode_ref(&writer->value, ref, writer->table.hash),
		.number = writer->table.max_update_index,
	};
	int rc = buffer_check(&writer->value, err);

	record.value = buffer_span(&writer->value);
	return rc ? rc : reftable_add(writer, REFTABLE_REFS, &record, err);
}

int reftable_add_log(struct reftable_writer *writer, const char *name, uint64_t update_index,
		     const struct reflog_entry *entry, struct vcs_error *err)
{
	struct reftable_record record = { .type = REFTABLE_LOG_ENTRY };
	int rc = reftable_encode_log(&writer->value, entry, writer->table.hash, err);

	if (rc)
		return error_wrap(err, rc, "the reflog of %s", name);
	reftable_log_key(&writer->key, name, update_index);
	record.key = buffer_span(&writer->key);
	record.value = buffer_span(&writer->value);
	rc = buffer_check(&writer->key, err);
	return rc ? rc : reftable_add(writer, REFTABLE_LOGS, &record, err);
}

static int lay_out(struct reftable_writer *writer, const struct reftable_source *source,
		   struct vcs_error *err)
{
	struct reftable *table = &writer->table;
	int rc = source->fill(source->context, writer, err);

	if (!rc)
		rc = finish_section(writer->section == REFTABLE_REFS ? &table->ref_index :
								       &table->log_index,
				    writer, err);
	if (rc)
		return rc;
	if (!writer->out->size)
		reftable_append_header(writer->out, table);
	reftable_append_footer(writer->out, table);
	return buffer_check(writer->out, err);
}

static void writer_release(struct reftable_writer *writer)
{
	buffer_release(&writer->block);
	buffer_release(&writer->restarts);
	buffer_release(&writer->last_key);
	buffer_release(&writer->finished);
	buffer_release(&writer->key);
	buffer_release(&writer->value);
	codec_release(&writer->codec);
}

int reftable_build(struct buffer *out, const struct reftable_source *source, struct vcs_error *err)
{
	for (size_t block_size = REFTABLE_BLOCK_SIZE;; block_size *= 2) {
		struct reftable_writer writer = {
			.out = out,
			.section = REFTABLE_REFS,
			.table.hash = source->hash,
			.table.block_size = block_size,
			.table.min_update_index = source->min_update_index,
			.table.max_update_index = source->max_update_index,
		};
		int rc;

		buffer_clear(out);
		rc = lay_out(&writer, source, err);
		writer_release(&writer);
		if (!writer.outgrown || block_size == MAX_BLOCK_SIZE)
			return rc;
	}
}
