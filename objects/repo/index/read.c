#include <sys/stat.h>
#include <unistd.h>

#include "lib/system/system.h"
#include "objects/repo/advice.h"
#include "objects/repo/index/format.h"
#include "objects/repo/other_hash.h"

/* The time comes from the same descriptor as the bytes, since git may replace the file. */
static int read_with_mtime(struct buffer *out, struct timespec *mtime, const char *path,
			   struct vcs_error *err)
{
	struct stat info;
	uint64_t size;
	int fd, rc = file_open(&fd, &size, path, err);

	if (rc)
		return rc;
	if (fstat(fd, &info)) {
		rc = error_from_errno(err, "cannot examine %s", path);
	} else {
		*mtime = stat_mtime(&info);
		buffer_reserve(out, (size_t)size + 1);
		rc = fd_read_all(out, fd, path, err);
	}
	close(fd);
	return rc;
}

static int join_shared(struct index *index, const struct index_link *link, const char *path,
		       struct vcs_error *err)
{
	struct path dir, shared_path;
	struct buffer file = { 0 };
	int rc = path_parent(&dir, path, err);

	if (!rc)
		rc = path_format(&shared_path, err, "%s/sharedindex.%s", dir.text,
				 oid_hex(&link->shared, index->hash).text);
	if (!rc)
		rc = file_read(&file, shared_path.text, err);
	if (!rc) {
		rc = index_join(index, link, buffer_span(&file), err);
		if (rc)
			error_prepend(err, "%s", shared_path.text);
	}
	buffer_release(&file);
	/* Callers take VCS_ENOTFOUND to mean that there is no index. */
	return rc == VCS_ENOTFOUND ? VCS_ECORRUPT : rc;
}

static int name_file(int rc, const char *path, const struct vcs_hash *hash,
		     const struct vcs_error *cause, struct vcs_error *err)
{
	const char *advice = advice_for(
		hash,
		"; to start again from HEAD, losing what is staged, move it aside and run `git reset`",
		"; to start again from the work tree, losing what is staged, move it aside and run `vcs add -A`");

	return error_set(err, rc, "%s: %s%s", path, cause->message,
			 rc == VCS_ECORRUPT ? advice : "");
}

int index_read(struct index *out, const char *path, const struct vcs_hash *hash,
	       struct vcs_error *err)
{
	struct buffer file = { 0 };
	struct vcs_error cause;
	struct index_link link;
	int rc = read_with_mtime(&file, &out->mtime, path, err);

	out->hash = hash;
	if (!rc) {
		rc = index_parse(out, &link, buffer_span(&file), hash, &cause);
		if (!rc && !oid_is_zero(&link.shared))
			rc = join_shared(out, &link, path, &cause);
		if (rc == VCS_ECORRUPT && ends_with_other_checksum(buffer_span(&file), hash))
			rc = error_set(err, rc,
				       "%s: the index has no %s checksum" OTHER_HASH_ADVICE, path,
				       hash->name);
		else if (rc)
			rc = name_file(rc, path, hash, &cause, err);
	}
	buffer_release(&file);
	return rc;
}
