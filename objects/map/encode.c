#include "objects/map/files.h"

#include <stdlib.h>

#include "lib/newfile.h"

/* Ids are visited in sorted order, so nearly each is a cache miss: ask for them this early. */
#define PREFETCH_DISTANCE 24
#define CHUNK_SIZE (512 * KIB)

struct placed_original {
	uint32_t position;
	struct span bytes;
};

struct map_encoder {
	const struct map_source *source;
	uint32_t count; /* of distinct pairs */
	/* By source number: the position of the first of equal pairs, which stands for them all. */
	uint32_t *positions;
	uint8_t *flags; /* by position */
	uint32_t first_bytes[MAP_SIDES][MAP_FANOUT];
	struct placed_original *originals;
	uint32_t original_count;
	uint64_t original_size;

	struct newfile file;
	struct buffer chunk;
	struct hash_state checksum;
};

static const uint8_t *id_of(const struct map_source *source, enum map_side side, uint32_t number)
{
	return source->id(source->context, side, number);
}

/* The id on @side of pair order[@at], in a pass over the first @count of @order. */
static const uint8_t *id_in_pass(const struct map_source *source, enum map_side side,
				 const uint32_t *order, size_t at, size_t count)
{
	if (at + PREFETCH_DISTANCE < count) {
		const uint8_t *ahead = id_of(source, side, order[at + PREFETCH_DISTANCE]);

		__builtin_prefetch(ahead);
		__builtin_prefetch(ahead + source->hashes[side]->digest_size - 1);
	}
	return id_of(source, side, order[at]);
}

static struct map_pair pair_of(const struct map_source *source, uint32_t number)
{
	return (struct map_pair){
		.own = oid_from_raw(id_of(source, MAP_OWN, number), source->hashes[MAP_OWN]),
		.other = oid_from_raw(id_of(source, MAP_OTHER, number), source->hashes[MAP_OTHER]),
	};
}

static int check_repeat(const struct map_source *source, uint32_t first, uint32_t second,
			struct vcs_error *err)
{
	struct map_pair a = pair_of(source, first), b = pair_of(source, second);

	if (oid_equal(&a.own, &b.own) && oid_equal(&a.other, &b.other))
		return 0;
	return map_conflict(source->hashes, &a, &b, err);
}

/* Leaves one number for each distinct pair at the front of the order of @side. */
static int drop_repeats(struct map_encoder *encoder, enum map_side side, struct vcs_error *err)
{
	const struct map_source *source = encoder->source;
	uint32_t *order = source->orders[side], kept = 0;
	const uint8_t *previous = NULL;

	for (uint32_t at = 0; at < source->count; at++) {
		const uint8_t *id = id_in_pass(source, side, order, at, source->count);
		uint32_t number = order[at];

		if (previous && !memcmp(previous, id, source->hashes[side]->digest_size)) {
			int rc = check_repeat(source, order[kept - 1], number, err);

			if (rc)
				return rc;
		} else {
			encoder->first_bytes[side][id[0]]++;
			order[kept++] = number;
		}
		if (side == MAP_OWN)
			encoder->positions[number] = kept - 1;
		previous = id;
	}
	encoder->count = kept;
	return 0;
}

static void gather_flags(struct map_encoder *encoder)
{
	const struct map_source *source = encoder->source;

	/* MAP_ABSENT is what combining leaves any flags unchanged with. */
	memset(encoder->flags, MAP_ABSENT, encoder->count);
	for (uint32_t number = 0; number < source->count; number++) {
		uint8_t *flags = &encoder->flags[encoder->positions[number]];
		uint8_t given = source->flags(source->context, number) & (MAP_ABSENT | MAP_PADDED);

		*flags = map_flags_combine(*flags, given);
	}
}

static bool find_position(uint32_t *out, const struct map_encoder *encoder,
			  const struct vcs_oid *own)
{
	const struct map_source *source = encoder->source;
	uint32_t low = 0, high = encoder->count;

	while (low < high) {
		int order;

		*out = low + (high - low) / 2;
		order = memcmp(id_of(source, MAP_OWN, source->orders[MAP_OWN][*out]), own->bytes,
			       source->hashes[MAP_OWN]->digest_size);
		if (!order)
			return true;
		if (order < 0)
			low = *out + 1;
		else
			high = *out;
	}
	return false;
}

static int by_position(const void *left, const void *right)
{
	const struct placed_original *a = left, *b = right;

	return (a->position > b->position) - (a->position < b->position);
}

static int place_originals(struct map_encoder *encoder, struct vcs_error *err)
{
	const struct map_source *source = encoder->source;
	struct placed_original *placed = encoder->originals;
	size_t count = 0;

	for (size_t i = 0; i < source->original_count; i++)
		if (find_position(&placed[count].position, encoder, &source->originals[i].own))
			placed[count++].bytes = source->originals[i].bytes;
	qsort(placed, count, sizeof(*placed), by_position);
	for (size_t i = 0; i < count; i++) {
		struct map_pair pair;

		if (!i || placed[i].position != placed[i - 1].position) {
			encoder->original_size += placed[i].bytes.size;
			placed[encoder->original_count++] = placed[i];
		} else if (!span_equal(placed[i].bytes, placed[i - 1].bytes)) {
			pair = pair_of(source, source->orders[MAP_OWN][placed[i].position]);
			return error_set(err, VCS_ECONFLICT, "%s has two different original forms",
					 oid_hex(&pair.own, source->hashes[MAP_OWN]).text);
		}
	}
	return 0;
}

static int plan(struct map_encoder *encoder, struct vcs_error *err)
{
	const struct map_source *source = encoder->source;
	int rc = 0;

	encoder->positions = array_new(source->count, sizeof(*encoder->positions));
	encoder->flags = array_new(source->count, sizeof(*encoder->flags));
	encoder->originals = array_new(source->original_count, sizeof(*encoder->originals));
	if (!encoder->positions || !encoder->flags || !encoder->originals)
		return error_no_memory(err);
	for (int side = 0; !rc && side < MAP_SIDES; side++)
		rc = drop_repeats(encoder, side, err);
	if (rc)
		return rc;
	gather_flags(encoder);
	for (uint32_t *order = source->orders[MAP_OTHER], rank = 0; rank < encoder->count; rank++)
		order[rank] = encoder->positions[order[rank]];
	return place_originals(encoder, err);
}

static int emit(struct map_encoder *encoder, struct span bytes, struct vcs_error *err)
{
	hash_update(&encoder->checksum, bytes.data, bytes.size);
	return newfile_write(&encoder->file, bytes.data, bytes.size, err);
}

static int flush(struct map_encoder *encoder, struct vcs_error *err)
{
	int rc = buffer_check(&encoder->chunk, err);

	if (!rc && encoder->chunk.size)
		rc = emit(encoder, buffer_span(&encoder->chunk), err);
	buffer_clear(&encoder->chunk);
	return rc;
}

static int flush_if_full(struct map_encoder *encoder, struct vcs_error *err)
{
	return encoder->chunk.size >= CHUNK_SIZE ? flush(encoder, err) : 0;
}

static void append_be32(struct buffer *out, uint32_t value)
{
	uint8_t bytes[sizeof(value)];

	store_be32(bytes, value);
	buffer_append(out, bytes, sizeof(bytes));
}

static void append_be64(struct buffer *out, uint64_t value)
{
	append_be32(out, (uint32_t)(value >> 32));
	append_be32(out, (uint32_t)value);
}

static void append_header(struct map_encoder *encoder)
{
	struct buffer *out = &encoder->chunk;

	buffer_append_string(out, MAP_MAGIC);
	append_be32(out, MAP_VERSION);
	for (int side = 0; side < MAP_SIDES; side++) {
		const struct vcs_hash *hash = encoder->source->hashes[side];
		char name[MAP_NAME_SIZE] = { 0 };

		memcpy(name, hash->name, strnlen(hash->name, sizeof(name)));
		buffer_append(out, name, sizeof(name));
		append_be32(out, (uint32_t)hash->digest_size);
	}
	append_be32(out, encoder->count);
	append_be32(out, encoder->original_count);
	append_be64(out, encoder->original_size);
	for (int side = 0; side < MAP_SIDES; side++) {
		uint32_t total = 0;

		for (size_t byte = 0; byte < MAP_FANOUT; byte++) {
			total += encoder->first_bytes[side][byte];
			append_be32(out, total);
		}
	}
}

static int write_ids(struct map_encoder *encoder, enum map_side side, struct vcs_error *err)
{
	const struct map_source *source = encoder->source;
	int rc = 0;

	for (uint32_t at = 0; !rc && at < encoder->count; at++) {
		buffer_append(&encoder->chunk,
			      id_in_pass(source, side, source->orders[MAP_OWN], at, encoder->count),
			      source->hashes[side]->digest_size);
		rc = flush_if_full(encoder, err);
	}
	return rc;
}

static int write_positions_and_flags(struct map_encoder *encoder, struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t rank = 0; !rc && rank < encoder->count; rank++) {
		append_be32(&encoder->chunk, encoder->source->orders[MAP_OTHER][rank]);
		rc = flush_if_full(encoder, err);
	}
	if (!rc)
		rc = flush(encoder, err);
	return rc ? rc : emit(encoder, span_of(encoder->flags, encoder->count), err);
}

static int write_originals(struct map_encoder *encoder, struct vcs_error *err)
{
	uint64_t end = 0;
	int rc;

	for (uint32_t i = 0; i < encoder->original_count; i++) {
		end += encoder->originals[i].bytes.size;
		append_be32(&encoder->chunk, encoder->originals[i].position);
		append_be64(&encoder->chunk, end);
	}
	rc = flush(encoder, err);
	for (uint32_t i = 0; !rc && i < encoder->original_count; i++)
		rc = emit(encoder, encoder->originals[i].bytes, err);
	return rc;
}

static int write_body(struct map_encoder *encoder, struct vcs_error *err)
{
	int rc = 0;

	hash_init(&encoder->checksum, encoder->source->hashes[MAP_OWN]);
	append_header(encoder);
	for (int side = 0; !rc && side < MAP_SIDES; side++)
		rc = write_ids(encoder, side, err);
	if (!rc)
		rc = write_positions_and_flags(encoder, err);
	return rc ? rc : write_originals(encoder, err);
}

static int publish(struct path *path, struct map_encoder *encoder, const char *dir,
		   struct vcs_error *err)
{
	const struct vcs_hash *hash = encoder->source->hashes[MAP_OWN];
	struct vcs_oid checksum = { { 0 } };
	int rc;

	hash_final(checksum.bytes, &encoder->checksum);
	rc = newfile_write(&encoder->file, checksum.bytes, hash->digest_size, err);
	if (!rc)
		rc = path_format(path, err, "%s/%s" MAP_SUFFIX, dir, oid_hex(&checksum, hash).text);
	return rc ? rc : newfile_commit(&encoder->file, path->text, err);
}

int map_encode(struct path *path, const char *dir, const struct sharing *sharing,
	       const struct map_source *source, struct vcs_error *err)
{
	struct map_encoder encoder = { .source = source, .file.sharing = sharing };
	int rc = plan(&encoder, err);

	if (!rc)
		rc = dir_create_shared(dir, sharing, err);
	if (!rc)
		rc = newfile_create(&encoder.file, dir, MAP_TEMPORARY_PREFIX, 0444, err);
	if (!rc)
		rc = write_body(&encoder, err);
	if (!rc)
		rc = publish(path, &encoder, dir, err);
	newfile_release(&encoder.file);
	buffer_release(&encoder.chunk);
	free(encoder.positions);
	free(encoder.flags);
	free(encoder.originals);
	return rc;
}
