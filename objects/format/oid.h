#ifndef OBJECTS_FORMAT_OID_H
#define OBJECTS_FORMAT_OID_H

#include "lib/cursor.h"
#include "lib/error.h"
#include "lib/hash/hash.h"
#include "vcs/oid.h"

#define OID_MAX_HEX_SIZE ((size_t)2 * VCS_OID_MAX_SIZE)
/* The shortest abbreviation that git accepts. */
#define OID_MIN_ABBREV 4

static inline bool oid_equal(const struct vcs_oid *a, const struct vcs_oid *b)
{
	return !memcmp(a, b, sizeof(*a));
}

static inline int oid_compare(const struct vcs_oid *a, const struct vcs_oid *b)
{
	return memcmp(a, b, sizeof(*a));
}

static inline bool oid_is_zero(const struct vcs_oid *id)
{
	return oid_equal(id, &(const struct vcs_oid){ { 0 } });
}

static inline struct vcs_oid oid_from_raw(const uint8_t *raw, const struct vcs_hash *hash)
{
	struct vcs_oid id = { { 0 } };

	memcpy(id.bytes, raw, hash->digest_size);
	return id;
}

/* @id padded with zero bytes, or cut, to the width of @hash. */
static inline struct vcs_oid oid_padded(const struct vcs_oid *id, const struct vcs_hash *hash)
{
	return oid_from_raw(id->bytes, hash);
}

struct oid_hex {
	char text[OID_MAX_HEX_SIZE + 1];
};

/* Returned by value, for `printf("%s", oid_hex(id, hash).text)`. */
struct oid_hex oid_hex(const struct vcs_oid *id, const struct vcs_hash *hash);
/* @text must be exactly one full id, in either case. */
bool oid_parse(struct vcs_oid *out, struct span text, const struct vcs_hash *hash);
/* Takes one full id in hexadecimal from the front of @in. */
bool cursor_take_oid(struct vcs_oid *out, struct span *in, const struct vcs_hash *hash);

struct oid_prefix {
	struct vcs_oid id; /* zero past the digits, so also the lowest id that matches */
	size_t digits;
};

/* OID_MIN_ABBREV to OID_MAX_HEX_SIZE digits. */
bool oid_prefix_parse(struct oid_prefix *out, struct span text);
bool oid_prefix_matches(const struct oid_prefix *prefix, const uint8_t *raw,
			const struct vcs_hash *hash);

typedef int oid_visitor(void *context, const struct vcs_oid *id, struct vcs_error *err);

/* Zero-initialise; release with free(list.ids). */
struct oid_list {
	struct vcs_oid *ids;
	size_t count;
	size_t capacity;
};

MUST_CHECK int oid_list_add(struct oid_list *list, const struct vcs_oid *id, struct vcs_error *err);

/* Some ids of an array, without a copy: number i is ids[picks[i]], or ids[i] without picks. */
struct oid_view {
	const struct vcs_oid *ids;
	const uint32_t *picks;
	size_t count;
};

static inline const struct vcs_oid *oid_view_at(const struct oid_view *view, size_t number)
{
	return &view->ids[view->picks ? view->picks[number] : number];
}

/* *@order, for free(), lists the view's numbers by rising id; equal ids keep their order. */
MUST_CHECK int oid_sort(uint32_t **order, const struct oid_view *view, unsigned threads,
			struct vcs_error *err);

#endif
