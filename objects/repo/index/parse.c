#include "objects/pack/varint.h"
#include "objects/repo/index/format.h"

/* Shared prefixes let a small file spell out paths of quadratic size. This allows 16 KiB each. */
#define MAX_PATH_EXPANSION 256

struct index_parser {
	struct index *index;
	struct span in;
	struct span previous_path;
	uint64_t path_budget;
};

static bool take_stat(struct index_entry *entry, struct span *in)
{
	struct index_stat *stat = &entry->stat;

	return cursor_take_be32(&stat->ctime_seconds, in) &&
	       cursor_take_be32(&stat->ctime_nanoseconds, in) &&
	       cursor_take_be32(&stat->mtime_seconds, in) &&
	       cursor_take_be32(&stat->mtime_nanoseconds, in) &&
	       cursor_take_be32(&stat->device, in) && cursor_take_be32(&stat->inode, in) &&
	       cursor_take_be32(&entry->mode, in) && cursor_take_be32(&stat->uid, in) &&
	       cursor_take_be32(&stat->gid, in) && cursor_take_be32(&stat->size, in);
}

/* The path is *@head, from the one before, and then *@tail. */
static bool take_path(struct span *head, struct span *tail, struct index_parser *parser,
		      size_t fixed_size)
{
	struct span *in = &parser->in;
	uint64_t stripped;

	*head = span_of(parser->previous_path.data, 0);
	if (parser->index->version != INDEX_VERSION_PREFIXED)
		return cursor_take_until(tail, in, '\0') &&
		       cursor_skip(in, ENTRY_ALIGNMENT - 1 -
					       (fixed_size + tail->size) % ENTRY_ALIGNMENT);
	if (!cursor_take_offset_varint(&stripped, in) || stripped > parser->previous_path.size)
		return false;
	head->size = parser->previous_path.size - (size_t)stripped;
	return cursor_take_until(tail, in, '\0');
}

static int parse_entry(struct index_entry *entry, struct index_parser *parser,
		       struct vcs_error *err)
{
	const struct vcs_hash *hash = parser->index->hash;
	struct span *in = &parser->in, id, head, tail;
	uint16_t flags, extended = 0;
	size_t start = in->size;

	if (!take_stat(entry, in) || !cursor_take(&id, in, hash->digest_size) ||
	    !cursor_take_be16(&flags, in) ||
	    ((flags & ENTRY_EXTENDED) && !cursor_take_be16(&extended, in)) ||
	    !take_path(&head, &tail, parser, start - in->size) ||
	    (flags & ENTRY_LENGTH_MASK) != MIN_OF(head.size + tail.size, ENTRY_LENGTH_MASK))
		return error_set(err, VCS_ECORRUPT, "entry %zu is malformed",
				 parser->index->count + 1);
	if (extended & ~(EXTENDED_SKIP_WORKTREE | EXTENDED_INTENT_TO_ADD))
		return error_set(err, VCS_EUNSUPPORTED, "entry %zu has the unknown flags 0x%04x",
				 parser->index->count + 1, extended);
	if (head.size > parser->path_budget)
		return error_set(err, VCS_ELIMIT, "its paths are too long");
	parser->path_budget -= head.size;
	entry->id = oid_from_raw(id.data, hash);
	entry->stage = flags >> ENTRY_STAGE_SHIFT & ENTRY_STAGE_MASK;
	entry->flags = (flags & ENTRY_ASSUME_VALID ? INDEX_ASSUME_VALID : 0) |
		       (extended & EXTENDED_SKIP_WORKTREE ? INDEX_SKIP_WORKTREE : 0) |
		       (extended & EXTENDED_INTENT_TO_ADD ? INDEX_INTENT_TO_ADD : 0);
	return index_keep_path(&entry->path, parser->index, head, tail, err);
}

static int parse_entries(struct index_parser *parser, uint32_t count, struct vcs_error *err)
{
	struct index *index = parser->index;
	size_t smallest_entry = ENTRY_STAT_WORDS * sizeof(uint32_t) + index->hash->digest_size;
	int rc;

	if (count > parser->in.size / smallest_entry)
		return error_set(err, VCS_ECORRUPT, "it is too short for its entries");
	rc = ARRAY_RESERVE(index->entries, index->capacity, count, err);
	while (!rc && index->count < count) {
		rc = parse_entry(&index->entries[index->count], parser, err);
		if (!rc)
			parser->previous_path = index->entries[index->count++].path;
	}
	return rc;
}

/* With index.skipHash, git leaves the checksum zero. */
static bool checksum_holds(struct span file, const struct vcs_hash *hash)
{
	size_t body_size = file.size - hash->digest_size;
	struct vcs_oid stored = oid_from_raw(file.data + body_size, hash), computed = { { 0 } };

	if (!oid_is_zero(&stored))
		hash_buffer(computed.bytes, hash, file.data, body_size);
	return oid_equal(&stored, &computed);
}

int index_check_order(const struct index_entry *entries, size_t count, struct vcs_error *err)
{
	for (size_t i = 0; i < count; i++) {
		if (!entries[i].path.size || !entries[i].mode)
			return error_set(err, VCS_ECORRUPT, "an entry lacks its path or mode");
		if (i && index_entry_compare(&entries[i - 1], &entries[i]) >= 0)
			return error_set(err, VCS_ECORRUPT, "the entry %.900s is out of order",
					 (const char *)entries[i].path.data);
	}
	return 0;
}

int index_parse(struct index *out, struct index_link *link, struct span file,
		const struct vcs_hash *hash, struct vcs_error *err)
{
	struct index_parser parser = { .index = out,
				       .in = file,
				       .path_budget = (uint64_t)file.size * MAX_PATH_EXPANSION };
	uint32_t count;
	int rc;

	out->hash = hash;
	*link = (struct index_link){ 0 };
	if (!cursor_skip_prefix(&parser.in, INDEX_SIGNATURE) ||
	    !cursor_take_be32(&out->version, &parser.in) || !cursor_take_be32(&count, &parser.in) ||
	    parser.in.size < hash->digest_size)
		return error_set(err, VCS_ECORRUPT, "it is no index file");
	if (out->version < INDEX_VERSION_PLAIN || out->version > INDEX_VERSION_PREFIXED)
		return error_set(err, VCS_EUNSUPPORTED, "index version %u is unknown",
				 (unsigned)out->version);
	if (!checksum_holds(file, hash))
		return error_set(err, VCS_ECORRUPT, "its %s checksum is wrong", hash->name);
	parser.in.size -= hash->digest_size;
	rc = parse_entries(&parser, count, err);
	if (!rc)
		rc = index_parse_extensions(out, link, parser.in, err);
	if (!rc && oid_is_zero(&link->shared))
		rc = index_check_order(out->entries, out->count, err);
	return rc;
}
