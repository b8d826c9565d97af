/* Blobs too large to hold: one pass over the file names them, and a second stores them. */

#include <stdio.h>
#include <unistd.h>

#include "lib/file.h"
#include "objects/repo/intake/internal.h"
#include "objects/store/collision.h"

#define CHUNK_SIZE (128 * KIB)

static int rewind_file(int fd, const char *name, struct vcs_error *err)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? error_from_errno(err, "cannot seek in %s", name) : 0;
}

static int hash_file(struct vcs_oid *out, const struct vcs_hash *hash, struct buffer *chunk, int fd,
		     uint64_t size, const char *name, struct vcs_error *err)
{
	struct hash_state state;
	uint64_t seen = 0;
	size_t got = 1;
	int rc = rewind_file(fd, name, err);

	buffer_clear(chunk);
	if (!rc && !buffer_reserve(chunk, CHUNK_SIZE))
		rc = error_no_memory(err);
	object_id_begin(&state, hash, VCS_OBJECT_BLOB, size);
	for (; !rc && got && seen <= size; seen += got) {
		rc = fd_read(&got, fd, chunk->data, CHUNK_SIZE, name, err);
		hash_update(&state, chunk->data, got);
	}
	*out = object_id_end(&state);
	if (!rc && seen != size)
		rc = error_set(err, VCS_ECONFLICT, "%s changed while it was read; try again", name);
	return rc;
}

/* libgit2 wants a path, and the descriptor's is the one that cannot come to mean another file. */
static int hash_file_detecting(struct vcs_oid *out, int fd, const char *name, struct vcs_error *err)
{
	char path[32];
	int rc = rewind_file(fd, name, err);

	snprintf(path, sizeof(path), "/dev/fd/%d", fd);
	if (!rc)
		rc = sha1_detecting_file(out, path, err);
	return rc ? error_wrap(err, rc, "%s", name) : 0;
}

int intake_file(struct vcs_oid *out, struct intake *intake, unsigned worker, int fd, uint64_t size,
		const char *name, struct vcs_error *err)
{
	struct intake_worker *self = &intake->workers[worker];
	int rc = intake_detects_collisions(intake) ?
			 hash_file_detecting(out, fd, name, err) :
			 hash_file(out, intake->hash, &self->compressed, fd, size, name, err);

	if (rc || intake->options.name_only)
		return rc;
	rc = rewind_file(fd, name, err);
	if (!rc)
		rc = odb_write_fd(&self->writer, out, (struct object_info){ VCS_OBJECT_BLOB, size },
				  fd, name, err);
	if (rc)
		return rc;
	pthread_mutex_lock(&intake->lock);
	rc = pairing_add_stored(&intake->pairing, out, err);
	pthread_mutex_unlock(&intake->lock);
	return rc;
}
