#ifndef OBJECTS_STORE_SPOOL_H
#define OBJECTS_STORE_SPOOL_H

/* A nameless scratch file in the temporary directory, for a stream that must be read again. */

#include "lib/compress.h"

/* Zero-initialise. */
struct spool {
	char *name; /* for messages */
	int fd;
	uint64_t size;
};

MUST_CHECK int spool_open(struct spool *spool, struct vcs_error *err);
/* A chunk_sink whose context is the spool. */
MUST_CHECK int spool_write(void *spool, struct span chunk, struct vcs_error *err);
/* Passes all that is left to read from @fd to @sink. */
MUST_CHECK int fd_stream(int fd, const char *name, chunk_sink *sink, void *context,
			 struct vcs_error *err);
void spool_release(struct spool *spool);

#endif
