#include "objects/repo/intake/shelter.h"

#include <stdlib.h>

#include "objects/repo/gc_pid.h"
#include "objects/store/loose.h"

#define MAX_BODIES (64 * MIB)

int shelter_add(struct shelter *shelter, const struct object_job *job, struct vcs_error *err)
{
	if (shelter->copies.bodies.size + job->body.size > MAX_BODIES)
		return 0;
	return new_objects_put(&shelter->copies, job->id, job->type, job->body, err);
}

static int is_in_danger(bool *out, const struct vcs_oid *id, bool gc_runs, struct odb *odb,
			struct vcs_error *err)
{
	struct path path;
	int rc = loose_path(&path, odb_store_path(odb, 0), id, odb_hash(odb), err);

	*out = !rc && gc_runs && path_exists(path.text);
	if (!rc && !*out)
		rc = odb_exists(odb, id, err);
	*out |= rc == VCS_ENOTFOUND;
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int shelter_restore(struct shelter *shelter, const struct vcs_repo *repo, struct vcs_error *err)
{
	struct new_objects *copies = &shelter->copies;
	const struct oid_list *all = &copies->ids.list;
	/* Asked first: a gc that is over by now has pruned all that it will. */
	bool gc_runs = all->count && gc_may_be_running(repo->common_dir);
	struct numbers chosen = { 0 };
	int rc = 0;

	for (uint32_t number = 0; !rc && number < all->count; number++) {
		bool wanted;

		rc = is_in_danger(&wanted, &all->ids[number], gc_runs, repo->odb, err);
		if (!rc && wanted)
			rc = numbers_add(&chosen, number, err);
	}
	copies->hash = repo->hash;
	copies->sharing = &repo->sharing;
	if (!rc && chosen.count)
		rc = new_objects_pack(copies,
				      &(struct oid_view){ all->ids, chosen.items, chosen.count },
				      odb_store_path(repo->odb, 0), &shelter->keep, err);
	free(chosen.items);
	return rc;
}

void shelter_release(struct shelter *shelter)
{
	locks_release(&shelter->keep);
	new_objects_release(&shelter->copies);
	*shelter = (struct shelter){ 0 };
}
