/* Blobs too large to hold: one pass over the file names them, and a second stores them. */

#include <unistd.h>

#include "lib/file.h"
#include "objects/repo/intake/internal.h"
#include "objects/store/collision.h"

static int rewind_file(int fd, const char *name, struct vcs_error *err)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? error_from_errno(err, "cannot seek in %s", name) : 0;
}

struct counting_hash {
	struct hash_state state;
	uint64_t seen;
};

static int hash_chunk(void *context, struct span chunk, UNUSED struct vcs_error *err)
{
	struct counting_hash *counting = context;

	hash_update(&counting->state, chunk.data, chunk.size);
	counting->seen += chunk.size;
	return 0;
}

static int hash_file(struct vcs_oid *out, const struct vcs_hash *hash, int fd, uint64_t size,
		     const char *name, struct vcs_error *err)
{
	struct counting_hash counting = { .seen = 0 };
	int rc = rewind_file(fd, name, err);

	object_id_begin(&counting.state, hash, VCS_OBJECT_BLOB, size);
	if (!rc)
		rc = fd_stream(fd, name, hash_chunk, &counting, err);
	*out = object_id_end(&counting.state);
	if (!rc && counting.seen != size)
		rc = error_set(err, VCS_ECONFLICT, "%s changed while it was read; try again", name);
	return rc;
}

static int hash_file_detecting(struct vcs_oid *out, int fd, const char *name, struct vcs_error *err)
{
	int rc = sha1_detecting_file(out, fd, err);

	return rc ? error_wrap(err, rc, "%s", name) : 0;
}

int intake_file(struct vcs_oid *out, struct intake *intake, unsigned worker, int fd, uint64_t size,
		const char *name, struct vcs_error *err)
{
	struct intake_worker *self = &intake->workers[worker];
	int rc = intake_detects_collisions(intake) ?
			 hash_file_detecting(out, fd, name, err) :
			 hash_file(out, intake->hash, fd, size, name, err);

	if (rc || intake->options.hash_only)
		return rc;
	rc = rewind_file(fd, name, err);
	if (!rc)
		rc = odb_write_fd(&self->writer, out, (struct object_info){ VCS_OBJECT_BLOB, size },
				  fd, name, err);
	return rc ? rc : pairing_add_stored(&intake->pairing, out, err);
}
