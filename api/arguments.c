#include "api/arguments.h"

#include "version_number.h"

int copy_sized(void *out, size_t size, size_t first_size, const void *in, const char *type,
	       struct vcs_error *err)
{
	const uint8_t *bytes = in;
	size_t in_size;

	memset(out, 0, size);
	if (!in)
		return 0;
	memcpy(&in_size, in, sizeof(in_size));
	if (in_size < first_size)
		return error_set(err, VCS_EINVALID, "set .size to sizeof(struct %s)", type);
	for (size_t i = size; i < in_size; i++)
		if (bytes[i])
			return error_set(err, VCS_EUNSUPPORTED,
					 "struct %s uses a field that libvcs %s lacks; upgrade it",
					 type, VCS_VERSION);
	memcpy(out, in, MIN_OF(size, in_size));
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
