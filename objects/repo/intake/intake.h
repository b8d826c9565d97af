#ifndef OBJECTS_REPO_INTAKE_INTAKE_H
#define OBJECTS_REPO_INTAKE_INTAKE_H

/*
 * The one way in for new objects. It hashes them, under SHA-1 with collision detection, stores
 * them, and enters them into each of the repository's translation tables.
 */

#include "objects/repo/intake/shelter.h"

struct intake;

struct intake_options {
	unsigned threads; /* how many workers will call at once; 0 is one */
	bool hash_only;	  /* store nothing; the repository may then be NULL */
	bool pack;	  /* many objects are coming: put them in one pack, not in a file each */
	bool skip_sync;	  /* leave loose objects to the kernel, unless core.fsync objects */
	struct shelter *shelter; /* may be NULL */
};

MUST_CHECK int intake_open(struct intake **out, struct vcs_repo *repo, const struct vcs_hash *hash,
			   const struct intake_options *options, struct vcs_error *err);

/* Sets each job's id. Several objects in one call are hashed as a batch. */
MUST_CHECK int intake_objects(struct intake *intake, unsigned worker, const struct object_job *jobs,
			      size_t count, struct vcs_error *err);
/* A blob of @size bytes in bounded memory: the whole of the regular file @fd, named @name. */
MUST_CHECK int intake_file(struct vcs_oid *out, struct intake *intake, unsigned worker, int fd,
			   uint64_t size, const char *name, struct vcs_error *err);

/*
 * Makes all objects so far readable and durable, then records their other ids. Call it before
 * anything refers to them; more may follow. An object that links to something absent and unmapped
 * is stored but enters no table: @unpaired, if given, then describes the first, else its code is 0.
 */
MUST_CHECK int intake_flush(struct vcs_error *unpaired, struct intake *intake,
			    struct vcs_error *err);
/* Packed objects that were not flushed are discarded. */
void intake_free(struct intake *intake);

#endif
