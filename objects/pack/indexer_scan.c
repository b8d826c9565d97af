/* Finds a pack's entries. Only inflating one tells where the next starts, so this is serial. */

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "lib/file.h"
#include "lib/system/system.h"
#include "objects/pack/delta.h"
#include "objects/pack/indexer.h"

/* A header byte and the zlib stream of nothing. */
#define MIN_ENTRY_SIZE 9
/* Two varints, or one and an id. */
#define MAX_ENTRY_HEADER_SIZE (10 + sizeof(struct vcs_oid))
#define READ_SIZE (128 * KIB)
#define METER_STEP 1024
#define FIRST_ROOM 65536
/* No compressor doubles its input, but a stream of empty blocks could go on for ever. */
#define MAX_DEFLATED_SIZE(inflated) (2 * (inflated) + MIB)

struct pack_scanner {
	struct indexer *indexer;
	struct codec codec;
	struct buffer scratch;
	size_t ref_capacity;
	size_t room; /* in the tables, for entries */

	const struct pack_stream *stream;
	struct newfile *file; /* all that was read; the indexer's pack maps it */
	bool ended;	      /* there is no more to read */
};

/* Reads until the file has @size bytes or the stream ends. */
static int await_size(struct pack_scanner *scanner, uint64_t size, struct vcs_error *err)
{
	const struct pack_stream *stream = scanner->stream;
	struct span *mapping = &scanner->indexer->pack.data;
	uint8_t *chunk;
	int rc = 0;

	if (scanner->ended || scanner->file->size >= size)
		return 0;
	buffer_clear(&scanner->scratch);
	chunk = buffer_extend(&scanner->scratch, READ_SIZE);
	if (!chunk)
		return error_no_memory(err);
	while (!rc && !scanner->ended && scanner->file->size < size) {
		size_t got = 0;

		rc = stream->read(&got, stream->context, chunk, READ_SIZE, err);
		scanner->ended = !got;
		if (!rc)
			rc = newfile_write(scanner->file, chunk, got, err);
	}
	if (!rc)
		rc = newfile_flush(scanner->file, err);
	file_unmap(mapping);
	return rc ? rc : file_map(mapping, scanner->file->path, err);
}

/* Only bytes that a sound pack must still have are waited for: @size, and the checksum after. */
static int await_bytes(struct pack_scanner *scanner, uint64_t offset, uint64_t size,
		       struct vcs_error *err)
{
	uint64_t needed = offset + size + scanner->indexer->hash->digest_size;
	int rc = await_size(scanner, needed, err);

	if (rc || !scanner->stream || !scanner->stream->rest || scanner->file->size >= needed)
		return rc;
	return error_set(err, VCS_ECORRUPT, "%s: the pack is cut short after %" PRIu64 " bytes",
			 scanner->stream->name, scanner->file->size);
}

/* Reads until the entry's zlib stream ends or proves to be damaged; zlib can tell these apart. */
static int await_zlib_stream(struct pack_scanner *scanner, const struct pack_entry *entry,
			     struct vcs_error *err)
{
	uint64_t offset = entry->data_offset, inflated = 0;
	uint8_t discarded[16 * KIB];
	z_stream stream = { 0 };
	int status = inflateInit(&stream), rc = 0;

	while (!rc && status == Z_OK && inflated <= entry->size) {
		struct span in = pack_bytes_from(&scanner->indexer->pack, offset);

		stream.next_in = in.data;
		stream.avail_in = (uInt)MIN_OF(in.size, READ_SIZE);
		stream.next_out = discarded;
		stream.avail_out = sizeof(discarded);
		status = inflate(&stream, Z_NO_FLUSH);
		offset += (size_t)(stream.next_in - in.data);
		inflated += sizeof(discarded) - stream.avail_out;
		if (offset - entry->data_offset > MAX_DEFLATED_SIZE(inflated))
			rc = pack_entry_blame(
				error_set(err, VCS_ECORRUPT, "its compressed data does not end"),
				&scanner->indexer->pack, entry, err);
		if (!rc && status == Z_BUF_ERROR && !scanner->ended) {
			rc = await_bytes(scanner, offset, 1, err);
			status = Z_OK;
		}
	}
	inflateEnd(&stream);
	return status == Z_MEM_ERROR ? error_no_memory(err) : rc;
}

uint32_t indexer_entry_at(const struct indexer *indexer, uint32_t count, uint64_t offset)
{
	uint32_t low = 0, high = count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (indexer->offsets[middle] < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && indexer->offsets[low] == offset ? low : NO_OBJECT;
}

static int find_ref_list(uint32_t **list, struct pack_scanner *scanner, const uint8_t *base_id,
			 struct vcs_error *err)
{
	struct indexer *indexer = scanner->indexer;
	const struct vcs_oid id = oid_from_raw(base_id, indexer->pack.hash);
	uint32_t base;
	bool is_new;
	int rc = oid_set_add(&base, &is_new, &indexer->ref_bases, &id, err);

	if (!rc)
		rc = ARRAY_RESERVE(indexer->ref_deltas, scanner->ref_capacity, (size_t)base + 1,
				   err);
	if (rc)
		return rc;
	*list = &indexer->ref_deltas[base];
	if (is_new)
		**list = NO_OBJECT;
	return 0;
}

static int link_delta(struct pack_scanner *scanner, uint32_t number, const struct pack_entry *entry,
		      struct vcs_error *err)
{
	struct indexer *indexer = scanner->indexer;
	uint32_t *list, base;
	int rc;

	if (entry->kind == PACK_REF_DELTA) {
		rc = find_ref_list(&list, scanner, entry->base_id, err);
		if (rc)
			return rc;
	} else {
		base = indexer_entry_at(indexer, number, entry->base_offset);
		if (base == NO_OBJECT)
			return pack_entry_blame(
				error_set(err, VCS_ECORRUPT,
					  "no entry starts where its delta base should"),
				&indexer->pack, entry, err);
		if (!indexer->entries[base].late) {
			indexer->objects[number].base = base;
			indexer->entries[number].depth = indexer->entries[base].depth + 1;
			if (indexer->entries[number].depth <= DELTA_MAX_DEPTH)
				return 0;
			return pack_entry_blame(delta_refuse_depth(err), &indexer->pack, entry,
						err);
		}
		list = &indexer->entries[base].first_delta;
	}
	indexer->entries[number].late = true;
	indexer->entries[number].next_delta = *list;
	*list = number;
	return 0;
}

static int measure_entry(struct pack_entry *entry, size_t *stored, struct pack_scanner *scanner,
			 uint64_t offset, struct vcs_error *err)
{
	const struct pack *pack = &scanner->indexer->pack;
	int rc = pack_entry_parse(entry, pack, offset, err);

	if (rc)
		return rc;
	if (entry->size > OBJECT_STREAM_SIZE)
		return pack_entry_stream(stored, &scanner->codec, pack, entry, NULL, NULL, err);
	return pack_entry_inflate(&scanner->scratch, stored, &scanner->codec, pack, entry, err);
}

/* An entry that looks damaged may only be incomplete so far. */
static int await_entry(struct pack_entry *entry, size_t *stored, struct pack_scanner *scanner,
		       uint64_t offset, struct vcs_error *err)
{
	int rc = measure_entry(entry, stored, scanner, offset, err);

	while (rc == VCS_ECORRUPT && !scanner->ended) {
		size_t size = pack_bytes_from(&scanner->indexer->pack, offset).size;
		bool has_header = entry->data_offset != 0;

		if (!has_header && size >= MAX_ENTRY_HEADER_SIZE)
			break;
		rc = has_header ? await_zlib_stream(scanner, entry, err) :
				  await_bytes(scanner, offset, size + 1, err);
		if (!rc)
			rc = measure_entry(entry, stored, scanner, offset, err);
		if (has_header)
			break;
	}
	return rc;
}

static int make_room(struct indexer *indexer, size_t count, struct vcs_error *err)
{
	void *entries = memory_resize(indexer->entries, count + 1, sizeof(*indexer->entries));
	void *objects = memory_resize(indexer->objects, count + 1, sizeof(*indexer->objects));
	void *offsets = memory_resize(indexer->offsets, count + 1, sizeof(*indexer->offsets));
	void *crcs = memory_resize(indexer->crcs, count + 1, sizeof(*indexer->crcs));

	indexer->entries = entries ? entries : indexer->entries;
	indexer->objects = objects ? objects : indexer->objects;
	indexer->offsets = offsets ? offsets : indexer->offsets;
	indexer->crcs = crcs ? crcs : indexer->crcs;
	return entries && objects && offsets && crcs ? 0 : error_no_memory(err);
}

/* A stream's header can claim any count, so the tables grow with the entries that come. */
static int make_room_for(struct pack_scanner *scanner, uint32_t number, struct vcs_error *err)
{
	if (number < scanner->room)
		return 0;
	scanner->room = MIN_OF(scanner->indexer->pack.count, MAX_OF(number * 4ULL, FIRST_ROOM));
	return make_room(scanner->indexer, scanner->room, err);
}

static int scan_entry(struct pack_scanner *scanner, uint32_t number, struct vcs_error *err)
{
	struct indexer *indexer = scanner->indexer;
	const struct pack *pack = &indexer->pack;
	uint64_t offset = indexer->offsets[number];
	struct pack_entry entry;
	size_t stored;
	int rc = make_room_for(scanner, number, err);

	if (!rc)
		rc = await_bytes(scanner, offset, MIN_ENTRY_SIZE, err);
	if (!rc)
		rc = await_entry(&entry, &stored, scanner, offset, err);
	if (rc)
		return rc;
	indexer->offsets[number + 1] = entry.data_offset + stored;
	indexer->crcs[number] =
		crc32_update(0, span_of(pack->data.data + entry.offset,
					indexer->offsets[number + 1] - entry.offset));
	indexer->entries[number] =
		(struct indexer_entry){ .first_delta = NO_OBJECT, .kind = (uint8_t)entry.kind };
	indexer->objects[number] = (struct stored_object){
		.base = NO_OBJECT,
		.weight = (uint32_t)MIN_OF(entry.size, UINT32_MAX),
		.type = pack_entry_is_delta(&entry) ? VCS_OBJECT_NONE : (uint8_t)entry.kind,
	};
	return pack_entry_is_delta(&entry) ? link_delta(scanner, number, &entry, err) : 0;
}

/* Cuts what follows the checksum off the file, and hands it back. */
static int return_rest(struct pack_scanner *scanner, struct vcs_error *err)
{
	struct indexer *indexer = scanner->indexer;
	struct span *mapping = &indexer->pack.data;
	struct newfile *file = scanner->file;
	int rc;

	file->size = indexer->offsets[indexer->pack.count] + indexer->hash->digest_size;
	file->sent_size = MIN_OF(file->sent_size, file->size);
	buffer_append(scanner->stream->rest, mapping->data + file->size,
		      mapping->size - file->size);
	file_unmap(mapping);
	rc = buffer_check(scanner->stream->rest, err);
	if (!rc && ftruncate(file->fd, (off_t)file->size))
		rc = error_from_errno(err, "cannot truncate %s", file->path);
	return rc ? rc : file_map(mapping, file->path, err);
}

static int scan_entries(struct pack_scanner *scanner, unsigned worker, struct vcs_error *err)
{
	struct indexer *indexer = scanner->indexer;
	const struct pack *pack = &indexer->pack;
	struct meter meter = { indexer->progress, "Reading the pack", .total = pack->count };
	int rc = 0;

	indexer->offsets[0] = PACK_HEADER_SIZE;
	for (uint32_t number = 0; !rc && number < pack->count; number++) {
		rc = scan_entry(scanner, number, err);
		if (!rc && number % METER_STEP == METER_STEP - 1)
			rc = meter_advance(&meter, worker, METER_STEP, err);
	}
	if (!rc && pack->count)
		rc = meter_advance(&meter, worker, pack->count % METER_STEP, err);
	if (!rc)
		rc = await_bytes(scanner, indexer->offsets[pack->count], 0, err);
	if (!rc && scanner->stream && scanner->stream->rest)
		rc = return_rest(scanner, err);
	if (!rc && pack_bytes_from(pack, indexer->offsets[pack->count]).size)
		rc = error_set(
			err, VCS_ECORRUPT,
			"%s: there is more after the last object: the pack is damaged, or does not use %s",
			pack->path, pack->hash->name);
	return rc;
}

static int scan_or_verify(void *context, unsigned worker, size_t task, struct vcs_error *err)
{
	struct pack_scanner *scanner = context;

	return task ? pack_verify_data(&scanner->indexer->pack, err) :
		      scan_entries(scanner, worker, err);
}

/* Whether the mapping starts like a pack, whose entries need not be there yet. */
static bool take_header(struct pack *pack)
{
	struct span in = pack->data;
	uint32_t version;

	return cursor_skip_prefix(&in, PACK_SIGNATURE) && cursor_take_be32(&version, &in) &&
	       (version == 2 || version == 3) && cursor_take_be32(&pack->count, &in);
}

static int open_pack(struct indexer *indexer, bool is_whole, const char *path,
		     struct vcs_error *err)
{
	indexer->pack.hash = indexer->hash;
	if (!is_whole && take_header(&indexer->pack))
		return 0;
	if (!is_whole)
		return error_set(err, VCS_ECORRUPT,
				 "it does not start like a pack of version 2 or 3");
	file_unmap(&indexer->pack.data);
	return pack_open_data(&indexer->pack, path, indexer->hash, err);
}

static int scan(struct pack_scanner *scanner, const char *path, const char *name,
		struct vcs_error *err)
{
	struct indexer *indexer = scanner->indexer;
	struct pack *pack = &indexer->pack;
	/* The checksum is checked beside the scan only if the mapping will not change. */
	bool is_whole = !scanner->stream || !scanner->stream->rest;
	size_t most;
	int rc = open_pack(indexer, is_whole, path, err);

	if (rc)
		return path == name ? rc : error_wrap(err, rc, "%s", name);
	free(pack->path);
	pack->path = strdup(name);
	if (!pack->path)
		return error_no_memory(err);
	if ((is_whole && pack->count > pack->data.size / MIN_ENTRY_SIZE) ||
	    pack->count >= NO_OBJECT / 2)
		return error_set(err, VCS_ECORRUPT,
				 "%s: the pack cannot hold the %" PRIu32 " objects that it claims",
				 name, pack->count);
	scanner->room = is_whole ? pack->count : 0;
	rc = make_room(indexer, scanner->room, err);
	if (!rc)
		rc = parallel_for(is_whole ? indexer->threads : 1, 2, scan_or_verify, scanner, err);
	most = pack->count + indexer->ref_bases.list.count;
	if (!rc)
		rc = make_room(indexer, most, err);
	if (rc)
		return rc;
	indexer->ids = array_new(most, sizeof(*indexer->ids));
	return indexer->ids ? 0 : error_no_memory(err);
}

static void scanner_release(struct pack_scanner *scanner)
{
	codec_release(&scanner->codec);
	buffer_release(&scanner->scratch);
}

int indexer_scan_file(struct indexer *indexer, const char *path, struct vcs_error *err)
{
	struct pack_scanner scanner = { .indexer = indexer, .ended = true };
	int rc = scan(&scanner, path, path, err);

	scanner_release(&scanner);
	return rc;
}

int indexer_scan_stream(struct indexer *indexer, struct newfile *file,
			const struct pack_stream *stream, struct vcs_error *err)
{
	struct pack_scanner scanner = { .indexer = indexer, .stream = stream, .file = file };
	int rc = stream->rest ? await_bytes(&scanner, 0, PACK_HEADER_SIZE, err) :
				await_size(&scanner, UINT64_MAX, err);

	if (!rc)
		rc = scan(&scanner, file->path, stream->name, err);
	scanner_release(&scanner);
	return rc;
}
