#include "cli/bench/libgit2.h"

#if HAVE_LIBGIT2

#include <git2.h>
#include <stdio.h>

#include "lib/dynamic.h"

static __typeof__(git_odb_hash) *odb_hash;
static char version[40];

int libgit2_load(struct vcs_error *err)
{
	__typeof__(git_libgit2_init) *init;
	__typeof__(git_libgit2_version) *get_version;
	int major, minor, patch;
	void *library;
	int rc;

	if (*version)
		return 0;
	rc = dynamic_open(&library, "libgit2.so." LIBGIT2_SOVERSION, err);
	if (!rc)
		rc = dynamic_function((void *)&init, library, "git_libgit2_init", err);
	if (!rc)
		rc = dynamic_function((void *)&get_version, library, "git_libgit2_version", err);
	if (!rc)
		rc = dynamic_function((void *)&odb_hash, library, "git_odb_hash", err);
	if (rc)
		return rc;
	if (init() < 0 || get_version(&major, &minor, &patch) < 0)
		return error_set(err, VCS_EUNSUPPORTED, "libgit2 does not start");
	snprintf(version, sizeof(version), "%d.%d.%d", major, minor, patch);
	return 0;
}

void libgit2_object_id(struct vcs_oid *id, enum vcs_object_type type, struct span body)
{
	git_oid theirs = { 0 };

	/* Its object types are git's, as ours are. */
	git_object_t their_type = (git_object_t)type;

	odb_hash(&theirs, body.size ? (const void *)body.data : "", body.size, their_type);
	*id = (struct vcs_oid){ { 0 } };
	memcpy(id->bytes, theirs.id, sizeof(theirs.id));
}

const char *libgit2_version(void)
{
	return version;
}

#else

int libgit2_load(struct vcs_error *err)
{
	return error_set(err, VCS_ENOTFOUND, "vcs was built without libgit2");
}

void libgit2_object_id(UNUSED struct vcs_oid *id, UNUSED enum vcs_object_type type,
		       UNUSED struct span body)
{
}

const char *libgit2_version(void)
{
	return "";
}

#endif
