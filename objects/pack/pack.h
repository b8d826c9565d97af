#ifndef OBJECTS_PACK_PACK_H
#define OBJECTS_PACK_PACK_H

/* A pack and its index, mapped. Everything here may run concurrently; errors name the file. */

#include "lib/compress.h"
#include "objects/format/object.h"

#define PACK_SIGNATURE "PACK"
#define PACK_HEADER_SIZE 12

/* Entry kinds beside enum vcs_object_type. */
#define PACK_OFS_DELTA 6
#define PACK_REF_DELTA 7

/* Where the parts of an index lie. Version 1 interleaves offsets with ids, hence the strides. */
struct pack_index_tables {
	const uint8_t *fanout;
	const uint8_t *ids;
	const uint8_t *crcs; /* NULL in version 1 */
	const uint8_t *offsets;
	struct span large_offsets;
	size_t id_stride;
	size_t offset_stride;
};

struct pack {
	char *path;
	char *index_path;
	const struct vcs_hash *hash;
	struct span data;
	struct span index;
	uint32_t count;
	struct pack_index_tables tables;
};

struct pack_entry {
	unsigned kind;
	uint64_t offset;
	uint64_t size;		/* inflated; for a delta, of the delta itself */
	uint64_t data_offset;	/* where the zlib stream starts */
	uint64_t base_offset;	/* of a PACK_OFS_DELTA */
	const uint8_t *base_id; /* of a PACK_REF_DELTA */
};

/* Checks what takes constant time: headers, sizes, fan-out, and that the two files agree. */
MUST_CHECK int pack_open(struct pack *pack, const char *index_path, const struct vcs_hash *hash,
			 struct vcs_error *err);
/* Maps a pack that has no index yet: only the calls on entries and pack_verify_data() work. */
MUST_CHECK int pack_open_data(struct pack *pack, const char *path, const struct vcs_hash *hash,
			      struct vcs_error *err);
void pack_release(struct pack *pack);

/* Reads a whole file: the index's checksum and order; the pack's checksum. */
MUST_CHECK int pack_verify_index(const struct pack *pack, struct vcs_error *err);
MUST_CHECK int pack_verify_data(const struct pack *pack, struct vcs_error *err);

/* A position counts in the index, that is, in id order. */
const uint8_t *pack_id_at(const struct pack *pack, uint32_t position);
/* The offset is known to lie between the pack's header and its trailer. */
MUST_CHECK int pack_offset_at(uint64_t *out, const struct pack *pack, uint32_t position,
			      struct vcs_error *err);
/* False for an index of version 1, which has none. */
bool pack_crc_at(uint32_t *out, const struct pack *pack, uint32_t position);
/* On a miss, *@position is where @id would be. */
bool pack_find(uint32_t *position, const struct pack *pack, const struct vcs_oid *id);

/* The bytes from @offset, which must be in range, to the trailer. */
struct span pack_bytes_from(const struct pack *pack, uint64_t offset);
MUST_CHECK int pack_entry_parse(struct pack_entry *out, const struct pack *pack, uint64_t offset,
				struct vcs_error *err);
/* Replaces @out with the inflated bytes; @stored_size, if given, gets the zlib stream's length. */
MUST_CHECK int pack_entry_inflate(struct buffer *out, size_t *stored_size, struct codec *codec,
				  const struct pack *pack, const struct pack_entry *entry,
				  struct vcs_error *err);
/* The same into @entry->size bytes that the caller has. */
MUST_CHECK int pack_entry_inflate_into(uint8_t *out, struct codec *codec, const struct pack *pack,
				       const struct pack_entry *entry, struct vcs_error *err);
/* Inflates a delta entry into @delta, and replaces @out with what that makes of @base. */
MUST_CHECK int pack_entry_patch(struct buffer *out, size_t *stored_size, struct buffer *delta,
				struct codec *codec, const struct pack *pack,
				const struct pack_entry *entry, struct span base,
				struct vcs_error *err);
/* Inflates in bounded memory. A failure of @sink is passed on as it is. */
MUST_CHECK int pack_entry_stream(size_t *stored_size, struct codec *codec, const struct pack *pack,
				 const struct pack_entry *entry, chunk_sink *sink, void *context,
				 struct vcs_error *err);
/* Where the base of a delta lies; a pack on disk holds its own bases. */
MUST_CHECK int pack_entry_base(uint64_t *offset, const struct pack *pack,
			       const struct pack_entry *delta, struct vcs_error *err);
/* Names the pack and the entry before the failure @code that @err describes; 0 stays 0. */
MUST_CHECK int pack_entry_blame(int code, const struct pack *pack, const struct pack_entry *entry,
				struct vcs_error *err);

static inline bool pack_entry_is_delta(const struct pack_entry *entry)
{
	return entry->kind == PACK_OFS_DELTA || entry->kind == PACK_REF_DELTA;
}

#endif
