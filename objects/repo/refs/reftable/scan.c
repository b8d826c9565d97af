#include "objects/repo/refs/reftable/scan.h"

#include "objects/pack/varint.h"

static int damaged(const struct reftable_scan *scan, const char *cause, struct vcs_error *err)
{
	return error_set(
		err, VCS_ECORRUPT,
		"%s: damaged reftable: %s in the block at offset %zu; restore it from a backup",
		scan->table->name, cause, scan->block.position);
}

/* 0 at the end of the table. */
static uint8_t section_at(const struct reftable *table, size_t position)
{
	size_t offset = position ? position : table->header_size;

	return offset < table->blocks.size ? table->blocks.data[offset] : 0;
}

/* Turns @bytes, which run to the end of the table, into the block's @size plain ones. */
static int inflate_block(struct span *bytes, struct reftable_scan *scan, size_t size,
			 struct vcs_error *err)
{
	struct reftable_block *block = &scan->block;
	size_t head = block->first_record, consumed;
	struct span stream = span_of(bytes->data + head, bytes->size - head);
	uint8_t *plain;
	int rc;

	if (inflated_size_check(size - head, stream.size, NULL))
		return damaged(scan, "bad length", err);
	buffer_clear(&scan->inflated);
	plain = buffer_extend(&scan->inflated, size);
	if (!plain)
		return error_no_memory(err);
	rc = codec_inflate(plain + head, size - head, &consumed, scan->codec, stream, err);
	if (rc)
		return rc == VCS_ECORRUPT ? damaged(scan, "bad compressed data", err) : rc;
	block->next_position = block->position + head + consumed;
	*bytes = span_of(plain, size);
	return 0;
}

/* As inflate_block(), for one that is stored plain. */
static int cut_block(struct span *bytes, struct reftable_scan *scan, size_t size,
		     struct vcs_error *err)
{
	size_t stride = size;

	if (size > bytes->size)
		return damaged(scan, "bad length", err);
	/* Padding is optional even where the table has a block size; no block starts with 0. */
	if (size < bytes->size && !bytes->data[size]) {
		stride = scan->table->block_size;
		if (stride <= size || stride > bytes->size)
			return damaged(scan, "bad padding", err);
	}
	scan->block.next_position = scan->block.position + stride;
	bytes->size = size;
	return 0;
}

static int load_block(struct reftable_scan *scan, size_t position, struct vcs_error *err)
{
	const struct reftable *table = scan->table;
	struct reftable_block *block = &scan->block;
	size_t head = (position ? 0 : table->header_size) + REFTABLE_BLOCK_HEADER_SIZE;
	struct span bytes = table->blocks;
	size_t size, restarts_size;
	int rc;

	*block = (struct reftable_block){ .position = position, .first_record = head };
	if (!cursor_skip(&bytes, position) || bytes.size < head)
		return damaged(scan, "no header", err);
	block->section = section_at(table, position);
	size = load_be24(bytes.data + head - 3);
	if (size < head + REFTABLE_RESTART_COUNT_SIZE)
		return damaged(scan, "bad length", err);
	rc = block->section == REFTABLE_LOGS ? inflate_block(&bytes, scan, size, err) :
					       cut_block(&bytes, scan, size, err);
	if (rc)
		return rc;
	size -= REFTABLE_RESTART_COUNT_SIZE;
	restarts_size = (size_t)load_be16(bytes.data + size) * REFTABLE_RESTART_SIZE;
	if (!restarts_size || restarts_size >= size - head)
		return damaged(scan, "bad restart count", err);
	block->records = span_of(bytes.data, size - restarts_size);
	block->restarts = span_of(bytes.data + block->records.size, restarts_size);
	scan->unread = span_of(bytes.data + head, block->records.size - head);
	if (load_be24(block->restarts.data) != head || scan->unread.data[0])
		return damaged(scan, "bad first record", err);
	return 0;
}

struct stored_key {
	uint64_t shared; /* bytes that the previous key supplies */
	struct span suffix;
	unsigned type;
};

static bool take_key(struct stored_key *out, struct span *in)
{
	uint64_t word;

	if (!cursor_take_offset_varint(&out->shared, in) || !cursor_take_offset_varint(&word, in))
		return false;
	out->type = word & ((1U << REFTABLE_TYPE_BITS) - 1);
	word >>= REFTABLE_TYPE_BITS;
	return word <= in->size && cursor_take(&out->suffix, in, (size_t)word);
}

static int read_record(struct reftable_scan *scan, struct vcs_error *err)
{
	struct reftable_record *record = &scan->record;
	struct span replaced = buffer_span(&scan->key);
	struct stored_key key;

	if (!take_key(&key, &scan->unread) || key.shared > replaced.size ||
	    !cursor_skip(&replaced, (size_t)key.shared))
		return damaged(scan, "bad key", err);
	if (reftable_key_compare(key.suffix, replaced) <= 0)
		return damaged(scan, "keys out of order", err);
	if (key.shared + key.suffix.size > REFTABLE_MAX_KEY_SIZE)
		return damaged(scan, "overlong key", err);
	scan->key.size = (size_t)key.shared;
	buffer_append_span(&scan->key, key.suffix);
	if (scan->key.failed)
		return error_no_memory(err);
	record->key = buffer_span(&scan->key);
	record->type = key.type;
	if (!reftable_take_value(record, &scan->unread, scan->block.section, scan->table->hash))
		return damaged(scan, "bad value", err);
	if (scan->block.section == REFTABLE_REFS &&
	    __builtin_add_overflow(record->number, scan->table->min_update_index, &record->number))
		return damaged(scan, "bad update index", err);
	return 0;
}

/* Whether the footer lets the current section end at @position. */
static bool may_end_at(const struct reftable_scan *scan, size_t position)
{
	const struct reftable *table = scan->table;
	enum reftable_section section = scan->block.section;
	size_t index = section == REFTABLE_LOGS ? table->log_index : table->ref_index;

	if (section != REFTABLE_INDEX && index)
		return position <= index && section_at(table, position) == REFTABLE_INDEX;
	return position == table->blocks.size || position == table->objects ||
	       position == table->logs;
}

static int next_block(struct reftable_scan *scan, struct vcs_error *err)
{
	size_t position = scan->block.next_position;

	if (section_at(scan->table, position) == scan->block.section)
		return load_block(scan, position, err);
	scan->done = true;
	return may_end_at(scan, position) ? 0 : damaged(scan, "a section ends early", err);
}

int reftable_scan_next(struct reftable_scan *scan, struct vcs_error *err)
{
	int rc = scan->unread.size ? 0 : next_block(scan, err);

	return rc || scan->done ? rc : read_record(scan, err);
}

/* Goes to the block's last restart point that is not past @key, if there is one. */
static int skip_to_restart(struct reftable_scan *scan, struct span key, struct vcs_error *err)
{
	const struct reftable_block *block = &scan->block;
	size_t low = 1, high = block->restarts.size / REFTABLE_RESTART_SIZE;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		size_t offset = load_be24(block->restarts.data + middle * REFTABLE_RESTART_SIZE);
		struct span rest = block->records, probe;
		struct stored_key found;

		if (offset < block->first_record || !cursor_skip(&rest, offset))
			return damaged(scan, "bad restart point", err);
		probe = rest;
		if (!take_key(&found, &probe) || found.shared)
			return damaged(scan, "bad restart point", err);
		if (reftable_key_compare(found.suffix, key) > 0) {
			high = middle;
		} else {
			scan->unread = rest;
			low = middle + 1;
		}
	}
	return 0;
}

/* Searches the block at @position, then those of the same section that follow it. */
static int seek_from(struct reftable_scan *scan, size_t position, struct span key,
		     struct vcs_error *err)
{
	int rc = load_block(scan, position, err);

	buffer_clear(&scan->key);
	while (!rc && !scan->done) {
		rc = skip_to_restart(scan, key, err);
		while (!rc && scan->unread.size) {
			rc = read_record(scan, err);
			if (!rc && reftable_key_compare(scan->record.key, key) >= 0)
				return 0;
		}
		if (!rc)
			rc = next_block(scan, err);
	}
	return rc;
}

/* Moves *@position from the root of an index to the block that may hold @key. */
static int descend(size_t *position, struct reftable_scan *scan, struct span key,
		   struct vcs_error *err)
{
	const size_t root = *position;

	while (section_at(scan->table, *position) == REFTABLE_INDEX) {
		int rc = seek_from(scan, *position, key, err);

		if (rc)
			return rc;
		/* Only the root may span blocks. Children precede parents, so this loop ends. */
		if (*position != root && (scan->done || scan->block.position != *position))
			return damaged(scan, "bad index", err);
		if (scan->done)
			return 0;
		if (scan->record.number >= *position)
			return damaged(scan, "bad index", err);
		*position = (size_t)scan->record.number;
	}
	return 0;
}

int reftable_scan_seek(struct reftable_scan *scan, const struct reftable *table,
		       struct codec *codec, enum reftable_section section, struct span key,
		       struct vcs_error *err)
{
	size_t position = section == REFTABLE_LOGS ? table->logs : 0;
	size_t index = section == REFTABLE_LOGS ? table->log_index : table->ref_index;
	uint8_t other = section == REFTABLE_LOGS ? REFTABLE_REFS : REFTABLE_LOGS;
	int rc = 0;

	scan->table = table;
	scan->codec = codec;
	scan->done = table->blocks.size == table->header_size ||
		     (!position && !index && section_at(table, 0) == other &&
		      (other == REFTABLE_REFS || !table->logs));
	if (!scan->done && index && key.size) {
		position = index;
		rc = descend(&position, scan, key, err);
	}
	if (rc || scan->done)
		return rc;
	scan->block.position = position;
	if (section_at(table, position) != section)
		return damaged(scan, "wrong type", err);
	return seek_from(scan, position, key, err);
}

void reftable_scan_release(struct reftable_scan *scan)
{
	buffer_release(&scan->key);
	buffer_release(&scan->inflated);
}
