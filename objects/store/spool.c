#include "objects/store/spool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/file.h"

#define CHUNK_SIZE (128 * KIB)

int spool_open(struct spool *spool, struct vcs_error *err)
{
	char *name = string_format("%s/vcs-XXXXXX", temporary_dir());
	int rc;

	if (!name)
		return error_no_memory(err);
	*spool = (struct spool){ .fd = mkostemp(name, O_CLOEXEC) };
	if (spool->fd < 0) {
		rc = error_from_errno(err, "cannot create a file in %s (TMPDIR)", temporary_dir());
		free(name);
		return rc;
	}
	unlink(name);
	spool->name = name;
	return 0;
}

int spool_write(void *spool, struct span chunk, struct vcs_error *err)
{
	struct spool *self = spool;

	self->size += chunk.size;
	return fd_write(self->fd, chunk.data, chunk.size, self->name, err);
}

int fd_stream(int fd, const char *name, chunk_sink *sink, void *context, struct vcs_error *err)
{
	uint8_t *chunk = malloc(CHUNK_SIZE);
	size_t got = CHUNK_SIZE;
	int rc = chunk ? 0 : error_no_memory(err);

	while (!rc && got == CHUNK_SIZE) {
		rc = fd_read(&got, fd, chunk, CHUNK_SIZE, name, err);
		if (!rc)
			rc = sink(context, span_of(chunk, got), err);
	}
	free(chunk);
	return rc;
}

void spool_release(struct spool *spool)
{
	if (spool->name)
		close(spool->fd);
	free(spool->name);
	*spool = (struct spool){ 0 };
}
