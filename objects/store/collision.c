#include "objects/store/collision.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/dynamic.h"

/* libgit2's git_error. Its object types are git's, as ours are. */
struct libgit2_error {
	const char *message;
	int kind;
};

static const char *const sonames[] = {
	"libgit2.so.1.9", "libgit2.so.1.8", "libgit2.so.1.7", "libgit2.so.1.6",
	"libgit2.so.1.5", "libgit2.so.1.1", "libgit2.so",
};

static struct {
	int (*init)(void);
	int (*hash)(struct vcs_oid *out, const void *data, size_t size, int type);
	int (*hash_file)(struct vcs_oid *out, const char *path, int type);
	const struct libgit2_error *(*last_error)(void);
	struct vcs_error failure;
} libgit2;

static int find_calls(struct vcs_error *err)
{
	void *library = NULL;
	int rc = VCS_ENOTFOUND;

	for (size_t i = 0; rc && i < ARRAY_SIZE(sonames); i++)
		rc = dynamic_open(&library, sonames[i], err);
	if (!rc)
		rc = dynamic_function(&libgit2.init, library, "git_libgit2_init", err);
	if (!rc)
		rc = dynamic_function(&libgit2.hash, library, "git_odb_hash", err);
	if (!rc)
		rc = dynamic_function(&libgit2.hash_file, library, "git_odb_hashfile", err);
	if (!rc)
		rc = dynamic_function(&libgit2.last_error, library, "git_error_last", err);
	if (!rc && libgit2.init() < 0)
		rc = error_set(err, VCS_EUNSUPPORTED, "libgit2 does not start");
	return rc;
}

/* Some builds have a larger git_oid under the same soname, with the type of hash in front. */
static int check_known_answer(struct vcs_error *err)
{
	const struct span body = span_of_string("base");
	const struct vcs_oid wanted[8] = { object_id(hash_sha1(), VCS_OBJECT_BLOB, body) };
	struct vcs_oid room[ARRAY_SIZE(wanted)] = { 0 };

	if (libgit2.hash(room, body.data, body.size, VCS_OBJECT_BLOB) < 0 ||
	    memcmp(room, wanted, sizeof(room)) != 0)
		return error_set(err, VCS_EUNSUPPORTED,
				 "the one found gives wrong ids; versions 1.1 to 1.9 work");
	return 0;
}

static void load(void)
{
	struct vcs_error cause;

	if (find_calls(&cause) || check_known_answer(&cause))
		error_write(&libgit2.failure, VCS_EUNSUPPORTED,
			    "SHA-1 collision detection needs libgit2; install it (%s)",
			    cause.message);
}

int collision_detector_load(struct vcs_error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	if (libgit2.failure.code && err)
		*err = libgit2.failure;
	return libgit2.failure.code;
}

static int check_result(int result, struct vcs_error *err)
{
	const struct libgit2_error *cause = result < 0 ? libgit2.last_error() : NULL;

	if (result >= 0)
		return 0;
	return error_set(err, VCS_ECONFLICT, "refused by SHA-1 collision detection: %s",
			 cause && cause->message ? cause->message : "no reason given");
}

int sha1_detecting(struct vcs_oid *out, enum vcs_object_type type, struct span body,
		   struct vcs_error *err)
{
	const void *data = body.size ? (const void *)body.data : "";
	int rc = collision_detector_load(err);

	*out = (struct vcs_oid){ { 0 } };
	return rc ? rc : check_result(libgit2.hash(out, data, body.size, (int)type), err);
}

int sha1_detecting_file(struct vcs_oid *out, int fd, struct vcs_error *err)
{
	char path[32];
	int rc = collision_detector_load(err);

	/* libgit2 wants a path, and the descriptor's cannot come to mean another file. */
	snprintf(path, sizeof(path), "/dev/fd/%d", fd);
	if (!rc && (lseek(fd, 0, SEEK_SET) || access(path, R_OK)))
		rc = error_set(err, VCS_EIO,
			       "SHA-1 collision detection cannot read %s; mount /proc", path);
	*out = (struct vcs_oid){ { 0 } };
	return rc ? rc : check_result(libgit2.hash_file(out, path, VCS_OBJECT_BLOB), err);
}

int blob_namer_begin(struct blob_namer *namer, const struct vcs_hash *hash, bool detect,
		     uint64_t size, struct vcs_error *err)
{
	object_id_begin(&namer->state, hash, VCS_OBJECT_BLOB, size);
	return detect ? spool_open(&namer->spool, err) : 0;
}

int blob_namer_write(void *namer, struct span chunk, struct vcs_error *err)
{
	struct blob_namer *self = namer;

	if (self->spool.name)
		return spool_write(&self->spool, chunk, err);
	hash_update(&self->state, chunk.data, chunk.size);
	return 0;
}

int blob_namer_end(struct vcs_oid *out, struct blob_namer *namer, struct vcs_error *err)
{
	*out = object_id_end(&namer->state);
	return namer->spool.name ? sha1_detecting_file(out, namer->spool.fd, err) : 0;
}

void blob_namer_release(struct blob_namer *namer)
{
	spool_release(&namer->spool);
}

int object_ids_detecting(const struct vcs_hash *hash, bool detect, const struct object_job *jobs,
			 size_t count, struct vcs_error *err)
{
	int rc = 0;

	if (!detect)
		object_ids(hash, jobs, count);
	for (const struct object_job *job = jobs; detect && !rc && job < jobs + count; job++) {
		rc = sha1_detecting(job->id, job->type, job->body, err);
		if (rc == VCS_ECONFLICT) {
			*job->id = object_id(hash, job->type, job->body);
			error_prepend(err, "%s %s", object_type_name(job->type),
				      oid_hex(job->id, hash).text);
		}
	}
	return rc;
}
