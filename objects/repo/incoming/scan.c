/* Finds a pack's entries. Only inflating one tells where the next starts, so this is serial. */

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "objects/repo/incoming/arrival.h"
#include "objects/store/spool.h"

/* A header byte and the zlib stream of nothing. */
#define MIN_ENTRY_SIZE 9
#define METER_STEP 1024

struct scanner {
	struct arrival *arrival;
	struct codec codec;
	struct buffer scratch;
	size_t named_capacity;
};

uint32_t arrival_entry_at(const struct arrival *arrival, uint32_t count, uint64_t offset)
{
	uint32_t low = 0, high = count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (arrival->offsets[middle] < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && arrival->offsets[low] == offset ? low : NO_ENTRY;
}

static int find_named_list(uint32_t **list, struct scanner *scanner, const uint8_t *base_id,
			   struct vcs_error *err)
{
	struct arrival *arrival = scanner->arrival;
	const struct vcs_oid id = oid_from_raw(base_id, arrival->pack.hash);
	uint32_t base;
	bool is_new;
	int rc = oid_set_add(&base, &is_new, &arrival->named_bases, &id, err);

	if (!rc)
		rc = ARRAY_RESERVE(arrival->named_deltas, scanner->named_capacity, (size_t)base + 1,
				   err);
	if (rc)
		return rc;
	*list = &arrival->named_deltas[base];
	if (is_new)
		**list = NO_ENTRY;
	return 0;
}

static int link_delta(struct scanner *scanner, uint32_t number, const struct pack_entry *entry,
		      struct vcs_error *err)
{
	struct arrival *arrival = scanner->arrival;
	uint32_t *list, base;
	int rc;

	if (entry->kind == PACK_REF_DELTA) {
		rc = find_named_list(&list, scanner, entry->base_id, err);
		if (rc)
			return rc;
	} else {
		base = arrival_entry_at(arrival, number, entry->base_offset);
		if (base == NO_ENTRY)
			return pack_entry_blame(
				error_set(err, VCS_ECORRUPT,
					  "no entry starts where its delta base should"),
				&arrival->pack, entry, err);
		list = &arrival->entries[base].first_delta;
	}
	arrival->entries[number].next_delta = *list;
	*list = number;
	return 0;
}

static int scan_entry(struct scanner *scanner, uint32_t number, struct vcs_error *err)
{
	struct arrival *arrival = scanner->arrival;
	const struct pack *pack = &arrival->pack;
	struct pack_entry entry;
	size_t stored;
	int rc = pack_entry_parse(&entry, pack, arrival->offsets[number], err);

	if (!rc && entry.size > OBJECT_STREAM_SIZE)
		rc = pack_entry_stream(&stored, &scanner->codec, pack, &entry, NULL, NULL, err);
	else if (!rc)
		rc = pack_entry_inflate(&scanner->scratch, &stored, &scanner->codec, pack, &entry,
					err);
	if (rc)
		return rc;
	arrival->offsets[number + 1] = entry.data_offset + stored;
	arrival->crcs[number] =
		crc32_update(0, span_of(pack->data.data + entry.offset,
					arrival->offsets[number + 1] - entry.offset));
	arrival->entries[number] =
		(struct arrival_entry){ .first_delta = NO_ENTRY,
					.is_delta = pack_entry_is_delta(&entry) };
	return pack_entry_is_delta(&entry) ? link_delta(scanner, number, &entry, err) : 0;
}

static int scan_entries(struct arrival *arrival, unsigned worker, struct vcs_error *err)
{
	const struct pack *pack = &arrival->pack;
	struct meter meter = { arrival->options->progress, "Reading the pack",
			       .total = pack->count };
	struct scanner scanner = { .arrival = arrival };
	int rc = 0;

	arrival->offsets[0] = PACK_HEADER_SIZE;
	for (uint32_t number = 0; !rc && number < pack->count; number++) {
		rc = scan_entry(&scanner, number, err);
		if (!rc && number % METER_STEP == METER_STEP - 1)
			rc = meter_advance(&meter, worker, METER_STEP, err);
	}
	codec_release(&scanner.codec);
	buffer_release(&scanner.scratch);
	if (!rc && pack_bytes_from(pack, arrival->offsets[pack->count]).size)
		rc = error_set(
			err, VCS_ECORRUPT,
			"%s: there is more after the last object: the pack is damaged, or does not use %s",
			pack->path, pack->hash->name);
	return rc;
}

static int scan_or_verify(void *context, unsigned worker, size_t task, struct vcs_error *err)
{
	struct arrival *arrival = context;

	return task ? pack_verify_data(&arrival->pack, err) : scan_entries(arrival, worker, err);
}

static int make_room(struct arrival *arrival, size_t count, struct vcs_error *err)
{
	void *entries = reallocarray(arrival->entries, count + 1, sizeof(*arrival->entries));
	void *offsets = reallocarray(arrival->offsets, count + 1, sizeof(*arrival->offsets));
	void *crcs = reallocarray(arrival->crcs, count + 1, sizeof(*arrival->crcs));

	arrival->entries = entries ? entries : arrival->entries;
	arrival->offsets = offsets ? offsets : arrival->offsets;
	arrival->crcs = crcs ? crcs : arrival->crcs;
	return entries && offsets && crcs ? 0 : error_no_memory(err);
}

int arrival_scan(struct arrival *arrival, const char *path, const char *name,
		 const struct incoming_options *options, struct vcs_error *err)
{
	struct pack *pack = &arrival->pack;
	size_t most;
	int rc = pack_open_data(pack, path, options->hash, err);

	if (rc)
		return path == name ? rc : error_wrap(err, rc, "%s", name);
	arrival->options = options;
	arrival->threads = parallel_thread_count(options->threads);
	free(pack->path);
	pack->path = strdup(name);
	if (!pack->path)
		return error_no_memory(err);
	if (pack->count > pack->data.size / MIN_ENTRY_SIZE || pack->count >= NO_ENTRY / 2)
		return error_set(err, VCS_ECORRUPT,
				 "%s: the pack cannot hold the %" PRIu32 " objects that it claims",
				 name, pack->count);
	rc = make_room(arrival, pack->count, err);
	if (!rc)
		rc = parallel_for(arrival->threads, 2, scan_or_verify, arrival, err);
	most = pack->count + arrival->named_bases.list.count;
	if (!rc)
		rc = make_room(arrival, most, err);
	if (rc)
		return rc;
	arrival->ids = array_new(most, sizeof(*arrival->ids));
	arrival->first_entries = array_new(pack->count, sizeof(*arrival->first_entries));
	return arrival->ids && arrival->first_entries ? 0 : error_no_memory(err);
}

static int write_chunk(void *file, struct span chunk, struct vcs_error *err)
{
	return newfile_write(file, chunk.data, chunk.size, err);
}

int arrival_receive(struct arrival *arrival, struct newfile *file, const char *dir,
		    const struct incoming_options *options, struct vcs_error *err)
{
	static const char name[] = "standard input";
	int rc = newfile_create(file, dir, "tmp_pack_", 0444, err);

	if (!rc)
		rc = fd_stream(STDIN_FILENO, name, write_chunk, file, err);
	if (!rc)
		rc = newfile_flush(file, err);
	return rc ? rc : arrival_scan(arrival, file->path, name, options, err);
}

void arrival_release(struct arrival *arrival)
{
	pack_release(&arrival->pack);
	free(arrival->entries);
	free(arrival->offsets);
	free(arrival->crcs);
	free(arrival->ids);
	oid_set_release(&arrival->named_bases);
	free(arrival->named_deltas);
	oid_set_release(&arrival->distinct);
	free(arrival->first_entries);
	*arrival = (struct arrival){ 0 };
}
