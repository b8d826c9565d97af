#include "api/arguments.h"

int copy_sized(void *out, size_t size, const void *given, const char *type, struct vcs_error *err)
{
	const uint8_t *bytes = given;
	size_t given_size;

	memset(out, 0, size);
	if (!given)
		return 0;
	memcpy(&given_size, given, sizeof(given_size));
	if (given_size < size)
		return error_set(err, VCS_EINVALID, "set .size to sizeof(struct %s)", type);
	for (size_t i = size; i < given_size; i++)
		if (bytes[i])
			return error_set(err, VCS_EUNSUPPORTED,
					 "struct %s uses a field that libvcs %s lacks; upgrade it",
					 type, VCS_VERSION);
	memcpy(out, given, size);
	return 0;
}

int check_flags(uint64_t flags, uint64_t known, struct vcs_error *err)
{
	if (flags & ~known)
		return error_set(err, VCS_EUNSUPPORTED, "libvcs %s takes no flag %#llx here",
				 VCS_VERSION, (unsigned long long)(flags & ~known));
	return 0;
}

int check_hash(const struct vcs_hash *hash, struct vcs_error *err)
{
	return hash ? 0 : error_set(err, VCS_EINVALID, "no such hash; vcs_hash_at() lists them");
}

int check_object_format(const struct vcs_hash *hash, struct vcs_error *err)
{
	int rc = check_hash(hash, err);

	if (!rc && !(hash->flags & HASH_OBJECT_FORMAT))
		rc = error_set(err, VCS_EINVALID, "%s is a checksum and cannot name objects",
			       hash->name);
	return rc;
}

int check_callback(int result, struct vcs_error *err)
{
	return result ? error_set(err, VCS_ECANCELLED, "cancelled") : 0;
}
