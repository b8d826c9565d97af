#include <stdlib.h>
#include <unistd.h>

#include "objects/pack/hashed_output.h"
#include "objects/pack/pack_index.h"

/* Id order jumps about in memory, so entries are fetched this far ahead. */
#define PREFETCH_DISTANCE 16

#define KEEP_SUFFIX ".keep"

struct index_writer {
	const struct pack_contents *contents;
	size_t count;
	uint32_t *order;
	struct hashed_output *output;
};

static uint32_t entry_ahead(const struct index_writer *writer, size_t i, size_t distance)
{
	return writer->order[MIN_OF(i + distance, writer->count - 1)];
}

static int write_be32(struct index_writer *writer, uint32_t value, struct vcs_error *err)
{
	uint8_t bytes[sizeof(value)];

	store_be32(bytes, value);
	return hashed_output_write(writer->output, bytes, sizeof(bytes), err);
}

static int write_header(struct index_writer *writer, struct vcs_error *err)
{
	uint32_t counts[PACK_INDEX_FANOUT] = { 0 }, total = 0;
	int rc = write_be32(writer, PACK_INDEX_SIGNATURE, err);

	if (!rc)
		rc = write_be32(writer, PACK_INDEX_VERSION, err);
	for (size_t i = 0; i < writer->count; i++)
		counts[oid_view_at(writer->contents->ids, i)->bytes[0]]++;
	for (size_t byte = 0; !rc && byte < PACK_INDEX_FANOUT; byte++) {
		total += counts[byte];
		rc = write_be32(writer, total, err);
	}
	return rc;
}

static int write_ids_and_crcs(struct index_writer *writer, struct vcs_error *err)
{
	const struct pack_contents *contents = writer->contents;
	const uint32_t *order = writer->order;
	int rc = 0;

	for (size_t i = 0; !rc && i < writer->count; i++) {
		if (contents->ids->picks)
			__builtin_prefetch(
				&contents->ids
					 ->picks[entry_ahead(writer, i, 2 * PREFETCH_DISTANCE)]);
		__builtin_prefetch(
			oid_view_at(contents->ids, entry_ahead(writer, i, PREFETCH_DISTANCE)));
		rc = hashed_output_write(writer->output, oid_view_at(contents->ids, order[i]),
					 contents->hash->digest_size, err);
	}
	for (size_t i = 0; !rc && i < writer->count; i++) {
		__builtin_prefetch(&contents->crcs[entry_ahead(writer, i, PREFETCH_DISTANCE)]);
		rc = write_be32(writer, contents->crcs[order[i]], err);
	}
	return rc;
}

static int write_offsets(struct index_writer *writer, struct vcs_error *err)
{
	const uint64_t *offsets = writer->contents->offsets;
	uint32_t large_count = 0;
	int rc = 0;

	for (size_t i = 0; !rc && i < writer->count; i++) {
		uint64_t offset = offsets[writer->order[i]];

		__builtin_prefetch(&offsets[entry_ahead(writer, i, PREFETCH_DISTANCE)]);
		if (offset >= PACK_INDEX_LARGE_OFFSET)
			offset = PACK_INDEX_LARGE_OFFSET | large_count++;
		rc = write_be32(writer, (uint32_t)offset, err);
	}
	for (size_t i = 0; !rc && large_count && i < writer->count; i++) {
		uint64_t offset = offsets[writer->order[i]];
		uint8_t bytes[sizeof(offset)];

		store_be64(bytes, offset);
		if (offset >= PACK_INDEX_LARGE_OFFSET)
			rc = hashed_output_write(writer->output, bytes, sizeof(bytes), err);
	}
	return rc;
}

int pack_index_write(struct newfile *file, const struct pack_contents *contents, unsigned threads,
		     struct vcs_error *err)
{
	struct index_writer writer = {
		.contents = contents,
		.count = contents->ids->count,
		.output = hashed_output_new(file, contents->hash),
	};
	struct vcs_oid checksum;
	int rc = writer.output ? oid_sort(&writer.order, contents->ids, threads, err) :
				 error_no_memory(err);

	if (!rc)
		rc = write_header(&writer, err);
	if (!rc)
		rc = write_ids_and_crcs(&writer, err);
	if (!rc)
		rc = write_offsets(&writer, err);
	if (!rc)
		rc = hashed_output_write(writer.output, &contents->checksum,
					 contents->hash->digest_size, err);
	if (!rc)
		rc = hashed_output_finish(&checksum, writer.output, err);
	free(writer.order);
	hashed_output_free(writer.output);
	return rc;
}

static int rename_pair(struct newfile *pack_file, struct newfile *index_file, const char *pack_dir,
		       const char *name, struct vcs_error *err)
{
	struct path pack_path, index_path;
	int rc = path_format(&pack_path, err, "%s/pack-%s.pack", pack_dir, name);
	bool existed;

	if (!rc)
		rc = path_format(&index_path, err, "%s/pack-%s.idx", pack_dir, name);
	if (rc)
		return rc;
	existed = path_exists(pack_path.text);
	rc = newfile_commit(pack_file, pack_path.text, err);
	if (!rc)
		rc = newfile_commit(index_file, index_path.text, err);
	/* Without an index the pack would only be litter that looks like damage. */
	if (rc && !existed && !path_exists(index_path.text))
		unlink(pack_path.text);
	return rc;
}

void pack_clear_abandoned_keeps(const char *pack_dir)
{
	lock_clear_abandoned_in(pack_dir, KEEP_SUFFIX);
}

int pack_reserve_name(struct vcs_oid *out, struct locks *keep, const char *pack_dir,
		      const struct vcs_hash *hash, struct vcs_error *err)
{
	uint64_t random[sizeof(out->bytes) / sizeof(uint64_t)];
	struct path stem;
	int rc;

	for (size_t i = 0; i < ARRAY_SIZE(random); i++)
		random[i] = random_u64();
	*out = oid_from_raw((const uint8_t *)random, hash);
	pack_clear_abandoned_keeps(pack_dir);
	keep->suffix = KEEP_SUFFIX;
	rc = path_format(&stem, err, "%s/pack-%s", pack_dir, oid_hex(out, hash).text);
	return rc ? rc : locks_take(keep, stem.text, err);
}

int pack_publish(struct newfile *pack_file, struct locks *keep, const char *pack_dir,
		 const struct pack_contents *contents, unsigned threads, struct vcs_error *err)
{
	struct newfile index_file = { .skip_sync = pack_file->skip_sync,
				      .sharing = pack_file->sharing };
	struct vcs_oid name = contents->checksum;
	int rc = newfile_create(&index_file, pack_dir, "tmp_idx_", 0444, err);

	if (!rc)
		rc = pack_index_write(&index_file, contents, threads, err);
	if (!rc)
		rc = newfile_close(&index_file, err);
	if (!rc && keep)
		rc = pack_reserve_name(&name, keep, pack_dir, contents->hash, err);
	if (!rc)
		rc = rename_pair(pack_file, &index_file, pack_dir,
				 oid_hex(&name, contents->hash).text, err);
	newfile_release(&index_file);
	return rc;
}
