#include <stdlib.h>

#include "objects/pack/hashed_output.h"
#include "objects/pack/varint.h"
#include "objects/repo/index/format.h"

static void append_be16(struct buffer *out, uint16_t value)
{
	uint8_t bytes[sizeof(value)];

	store_be16(bytes, value);
	buffer_append(out, bytes, sizeof(bytes));
}

static void append_words(struct buffer *out, const uint32_t *words, size_t count)
{
	uint8_t *room = buffer_extend(out, count * sizeof(*words));

	for (size_t i = 0; room && i < count; i++)
		store_be32(room + i * sizeof(*words), words[i]);
}

static uint16_t extended_flags(const struct index_entry *entry)
{
	return (entry->flags & INDEX_SKIP_WORKTREE ? EXTENDED_SKIP_WORKTREE : 0) |
	       (entry->flags & INDEX_INTENT_TO_ADD ? EXTENDED_INTENT_TO_ADD : 0);
}

/* As in git, version 3 is used only while an entry needs it. */
static uint32_t choose_version(const struct index *index)
{
	if (index->version == INDEX_VERSION_PREFIXED)
		return index->version;
	for (size_t i = 0; i < index->count; i++)
		if (extended_flags(&index->entries[i]))
			return INDEX_VERSION_EXTENDED;
	return INDEX_VERSION_PLAIN;
}

static void append_fixed_part(struct buffer *out, const struct index_entry *entry,
			      const struct vcs_hash *hash)
{
	const struct index_stat *stat = &entry->stat;
	const uint32_t words[ENTRY_STAT_WORDS] = {
		stat->ctime_seconds, stat->ctime_nanoseconds,
		stat->mtime_seconds, stat->mtime_nanoseconds,
		stat->device,	     stat->inode,
		entry->mode,	     stat->uid,
		stat->gid,	     stat->size,
	};
	uint16_t extended = extended_flags(entry);

	append_words(out, words, ARRAY_SIZE(words));
	buffer_append(out, entry->id.bytes, hash->digest_size);
	append_be16(out,
		    (uint16_t)((entry->flags & INDEX_ASSUME_VALID ? ENTRY_ASSUME_VALID : 0) |
			       (extended ? ENTRY_EXTENDED : 0) | entry->stage << ENTRY_STAGE_SHIFT |
			       MIN_OF(entry->path.size, ENTRY_LENGTH_MASK)));
	if (extended)
		append_be16(out, extended);
}

static void append_prefixed_path(struct buffer *out, struct span path, struct span previous)
{
	size_t limit = MIN_OF(path.size, previous.size), shared = 0;
	uint8_t stripped[VARINT_MAX_SIZE];

	while (shared < limit && path.data[shared] == previous.data[shared])
		shared++;
	buffer_append(out, stripped, put_offset_varint(stripped, previous.size - shared));
	buffer_append(out, path.data + shared, path.size - shared + 1);
}

/* @out holds just this entry. */
static void append_padded_path(struct buffer *out, struct span path)
{
	static const uint8_t padding[ENTRY_ALIGNMENT];

	buffer_append_span(out, path);
	buffer_append(out, padding, ENTRY_ALIGNMENT - out->size % ENTRY_ALIGNMENT);
}

static int send_piece(struct hashed_output *output, struct buffer *piece, struct vcs_error *err)
{
	int rc = buffer_check(piece, err);

	if (!rc && piece->size)
		rc = hashed_output_write(output, piece->data, piece->size, err);
	buffer_clear(piece);
	return rc;
}

static int write_body(struct hashed_output *output, const struct index *index,
		      struct vcs_error *err)
{
	const uint32_t version = choose_version(index);
	const uint32_t header[] = { version, (uint32_t)index->count };
	struct span previous = { 0 };
	struct buffer piece = { 0 };
	int rc;

	buffer_append_string(&piece, INDEX_SIGNATURE);
	append_words(&piece, header, ARRAY_SIZE(header));
	rc = send_piece(output, &piece, err);
	for (size_t i = 0; !rc && i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];

		append_fixed_part(&piece, entry, index->hash);
		if (version == INDEX_VERSION_PREFIXED)
			append_prefixed_path(&piece, entry->path, previous);
		else
			append_padded_path(&piece, entry->path);
		previous = entry->path;
		rc = send_piece(output, &piece, err);
	}
	if (!rc) {
		index_append_extensions(&piece, index);
		rc = send_piece(output, &piece, err);
	}
	buffer_release(&piece);
	return rc;
}

int index_write(struct newfile *file, const struct index *index, struct vcs_error *err)
{
	struct hashed_output *output = hashed_output_new(file, index->hash);
	int rc = output ? write_body(output, index, err) : error_no_memory(err);
	struct vcs_oid checksum;

	if (!rc)
		rc = hashed_output_finish(&checksum, output, err);
	hashed_output_free(output);
	return rc;
}
