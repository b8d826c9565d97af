#include "objects/repo/other_hash.h"

#include "lib/ascii.h"

static bool is_other_format(const struct vcs_hash *hash, const struct vcs_hash *own)
{
	return hash != own && hash->flags & HASH_OBJECT_FORMAT;
}

static bool starts_with_id(struct span text, const struct vcs_hash *hash)
{
	struct vcs_oid id;

	return cursor_take_oid(&id, &text, hash) && text.size && ascii_is_space(text.data[0]);
}

bool starts_with_other_id(struct span text, const struct vcs_hash *own)
{
	const struct vcs_hash *hash;

	for (size_t i = 0; (hash = hash_at(i)); i++)
		if (is_other_format(hash, own) && hash->digest_size != own->digest_size &&
		    starts_with_id(text, hash))
			return true;
	return false;
}

bool ends_with_other_checksum(struct span file, const struct vcs_hash *own)
{
	const struct vcs_hash *hash;

	for (size_t i = 0; (hash = hash_at(i)); i++) {
		struct vcs_oid sum;
		size_t size;

		if (!is_other_format(hash, own) || file.size <= hash->digest_size)
			continue;
		size = file.size - hash->digest_size;
		hash_buffer(sum.bytes, hash, file.data, size);
		if (!memcmp(sum.bytes, file.data + size, hash->digest_size))
			return true;
	}
	return false;
}
