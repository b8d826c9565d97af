#ifndef OBJECTS_REPO_INTAKE_INTERNAL_H
#define OBJECTS_REPO_INTAKE_INTERNAL_H

#include <pthread.h>

#include "objects/pack/pack_writer.h"
#include "objects/repo/intake/intake.h"
#include "objects/repo/intake/pairing.h"
#include "objects/store/odb_write.h"

struct intake_worker {
	_Alignas(CACHE_LINE) struct odb_writer writer;
	struct codec codec;
	struct buffer compressed;
};

struct intake {
	struct vcs_repo *repo;
	const struct vcs_hash *hash;
	struct intake_options options;
	struct intake_worker *workers;
	struct pairing pairing;

	pthread_mutex_t lock; /* for the rest */
	struct pack_writer pack;
	struct oid_set packed;
};

static inline bool intake_detects_collisions(const struct intake *intake)
{
	return intake->hash == hash_sha1() && !intake->options.own_data;
}

#endif
