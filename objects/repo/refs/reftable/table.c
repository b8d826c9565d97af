#include "objects/repo/refs/reftable/table.h"

#include "lib/compress.h"

#define MAGIC "REFT"
#define VERSION_1_HEADER_SIZE 24
#define VERSION_2_HEADER_SIZE 28
#define OBJECT_ID_LENGTH_BITS 5
#define HASH_ID_SHA1 0x73686131U   /* "sha1" */
#define HASH_ID_SHA256 0x73323536U /* "s256" */

/* What the footer holds between its copy of the header and its checksum. */
enum {
	REF_INDEX,
	OBJECTS,
	OBJECT_INDEX,
	LOGS,
	LOG_INDEX,
	POSITION_COUNT
};

/*
 * git defines ids for its two hashes. Any other has the CRC-32 of its name with the top bit set,
 * which keeps it apart from whatever four letters git may choose later.
 */
static uint32_t hash_id(const struct vcs_hash *hash)
{
	if (!strcmp(hash->name, "sha1"))
		return HASH_ID_SHA1;
	if (!strcmp(hash->name, "sha256"))
		return HASH_ID_SHA256;
	return crc32_update(0, span_of_string(hash->name)) | 0x80000000U;
}

static int damaged(const struct reftable *table, const char *cause, struct vcs_error *err)
{
	return error_set(err, VCS_ECORRUPT, "%s: damaged reftable: %s; restore it from a backup",
			 table->name, cause);
}

static int parse_header(struct reftable *table, uint32_t *id, struct span in, struct vcs_error *err)
{
	uint32_t word, version;

	if (!cursor_skip_prefix(&in, MAGIC) || !cursor_take_be32(&word, &in))
		return damaged(table, "no header", err);
	version = word >> 24;
	if (version != 1 && version != 2)
		return error_set(err, VCS_EUNSUPPORTED,
				 "%s: reftable version %u is not supported; upgrade vcs",
				 table->name, version);
	table->block_size = word & 0xffffff;
	table->header_size = version == 1 ? VERSION_1_HEADER_SIZE : VERSION_2_HEADER_SIZE;
	*id = HASH_ID_SHA1;
	if (!cursor_take_be64(&table->min_update_index, &in) ||
	    !cursor_take_be64(&table->max_update_index, &in) ||
	    (version == 2 && !cursor_take_be32(id, &in)))
		return damaged(table, "it is cut short", err);
	return 0;
}

static int parse_footer(struct reftable *table, struct span file, struct vcs_error *err)
{
	size_t checked = table->header_size + POSITION_COUNT * sizeof(uint64_t);
	size_t positions[POSITION_COUNT];
	const uint8_t *footer;

	if (file.size < table->header_size + checked + sizeof(uint32_t))
		return damaged(table, "it is cut short", err);
	table->blocks = span_of(file.data, file.size - checked - sizeof(uint32_t));
	footer = file.data + table->blocks.size;
	if (crc32_update(0, span_of(footer, checked)) != load_be32(footer + checked))
		return damaged(table, "its footer fails the checksum", err);
	if (memcmp(footer, file.data, table->header_size) != 0)
		return damaged(table, "its header and footer differ", err);
	for (size_t i = 0; i < POSITION_COUNT; i++) {
		uint64_t position = load_be64(footer + table->header_size + i * sizeof(uint64_t));

		if (i == OBJECTS)
			position >>= OBJECT_ID_LENGTH_BITS;
		if (position >= table->blocks.size)
			return damaged(table, "its footer points past the end", err);
		positions[i] = (size_t)position;
	}
	table->ref_index = positions[REF_INDEX];
	table->objects = positions[OBJECTS];
	table->logs = positions[LOGS];
	table->log_index = positions[LOG_INDEX];
	return 0;
}

int reftable_parse(struct reftable *out, struct span file, const char *name,
		   const struct vcs_hash *hash, struct vcs_error *err)
{
	uint32_t id;
	int rc;

	*out = (struct reftable){ .name = name, .hash = hash };
	rc = parse_header(out, &id, file, err);
	if (!rc)
		rc = parse_footer(out, file, err);
	if (!rc && id != hash_id(hash))
		rc = error_set(err, VCS_ECORRUPT,
			       "%s: the reftable is not for %s; check extensions.objectFormat",
			       name, hash->name);
	return rc;
}

void reftable_append_header(struct buffer *out, const struct reftable *table)
{
	uint8_t header[VERSION_2_HEADER_SIZE] = MAGIC;
	uint32_t id = hash_id(table->hash);

	header[4] = id == HASH_ID_SHA1 ? 1 : 2;
	store_be24(header + 5, table->block_size);
	store_be64(header + 8, table->min_update_index);
	store_be64(header + 16, table->max_update_index);
	store_be32(header + 24, id);
	buffer_append(out, header, header[4] == 1 ? VERSION_1_HEADER_SIZE : VERSION_2_HEADER_SIZE);
}

void reftable_append_footer(struct buffer *out, const struct reftable *table)
{
	const size_t positions[POSITION_COUNT] = {
		[REF_INDEX] = table->ref_index,
		[LOGS] = table->logs,
		[LOG_INDEX] = table->log_index,
	};
	uint8_t bytes[sizeof(uint64_t)];
	size_t start = out->size;

	reftable_append_header(out, table);
	for (size_t i = 0; i < POSITION_COUNT; i++) {
		store_be64(bytes, positions[i]);
		buffer_append(out, bytes, sizeof(uint64_t));
	}
	if (out->failed)
		return;
	store_be32(bytes, crc32_update(0, span_of(out->data + start, out->size - start)));
	buffer_append(out, bytes, sizeof(uint32_t));
}
