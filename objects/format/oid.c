#include "objects/format/oid.h"

#include "lib/text.h"

struct oid_hex oid_hex(const struct vcs_oid *id, const struct vcs_hash *hash)
{
	struct oid_hex hex = { { 0 } };

	hex_encode(hex.text, id->bytes, hash->digest_size);
	return hex;
}

bool cursor_take_oid(struct vcs_oid *out, struct span *in, const struct vcs_hash *hash)
{
	struct vcs_oid id = { { 0 } };
	size_t digits = 2 * hash->digest_size;

	if (in->size < digits || !hex_decode(id.bytes, in->data, hash->digest_size))
		return false;
	*out = id;
	return cursor_skip(in, digits);
}

bool oid_parse(struct vcs_oid *out, struct span text, const struct vcs_hash *hash)
{
	return text.size == 2 * hash->digest_size && cursor_take_oid(out, &text, hash);
}

bool oid_prefix_parse(struct oid_prefix *out, struct span text)
{
	struct oid_prefix prefix = { .digits = text.size };

	if (text.size < OID_MIN_ABBREV || text.size > OID_MAX_HEX_SIZE)
		return false;
	for (size_t i = 0; i < text.size; i++) {
		int value = hex_digit_value(text.data[i]);

		if (value < 0)
			return false;
		prefix.id.bytes[i / 2] |= (uint8_t)(i % 2 ? value : value << 4);
	}
	*out = prefix;
	return true;
}

bool oid_prefix_matches(const struct oid_prefix *prefix, const uint8_t *raw,
			const struct vcs_hash *hash)
{
	size_t whole = prefix->digits / 2;

	return prefix->digits <= 2 * hash->digest_size && !memcmp(prefix->id.bytes, raw, whole) &&
	       (prefix->digits % 2 == 0 || prefix->id.bytes[whole] == (raw[whole] & 0xf0));
}

int oid_list_add(struct oid_list *list, const struct vcs_oid *id, struct vcs_error *err)
{
	struct vcs_oid copy = *id; /* @id may point into the list, which is about to move */
	int rc = ARRAY_RESERVE(list->ids, list->capacity, list->count + 1, err);

	if (!rc)
		list->ids[list->count++] = copy;
	return rc;
}
