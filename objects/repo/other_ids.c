#include "objects/repo/other_ids.h"

#include <stdlib.h>

#include "objects/map/derive.h"
#include "objects/repo/shallow.h"

struct other_ids {
	struct odb_reader reader;
	struct oid_set shallow;
	struct deriver deriver;
};

int other_ids_table(const struct map_table **out, struct vcs_repo *repo,
		    const struct vcs_hash *hash, struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = repo_maps(&maps, repo, err);

	*out = rc ? NULL : map_set_find(maps, hash);
	if (rc || *out)
		return rc;
	return error_set(
		err, VCS_ENOTFOUND,
		"this repository has no %s table; `vcs map build --compat=%s` computes one",
		hash->name, hash->name);
}

int other_ids_open(struct other_ids **out, struct vcs_repo *repo, const struct vcs_hash *hash,
		   struct vcs_error *err)
{
	struct other_ids *ids = calloc(1, sizeof(*ids));
	int rc;

	*out = NULL;
	if (!ids)
		return error_no_memory(err);
	ids->reader.odb = repo->odb;
	ids->deriver = (struct deriver){
		.own = repo->hash,
		.other = hash,
		.shallow = &ids->shallow,
		.source = derive_source_of(&ids->reader),
	};
	rc = hash == repo->hash ? 0 : other_ids_table(&ids->deriver.table, repo, hash, err);
	if (!rc && ids->deriver.table)
		rc = shallow_read(&ids->shallow, repo, err);
	if (rc)
		other_ids_free(ids);
	else
		*out = ids;
	return rc;
}

void other_ids_free(struct other_ids *ids)
{
	if (!ids)
		return;
	deriver_release(&ids->deriver);
	oid_set_release(&ids->shallow);
	odb_reader_release(&ids->reader);
	free(ids);
}

int other_ids_id(struct vcs_oid *out, struct other_ids *ids, const struct vcs_oid *id,
		 struct vcs_error *err)
{
	if (ids->deriver.table)
		return derive_id(out, &ids->deriver, id, err);
	*out = *id;
	return 0;
}

int other_ids_read(struct buffer *out, enum vcs_object_type *type, struct other_ids *ids,
		   const struct vcs_oid *id, struct vcs_error *err)
{
	if (ids->deriver.table)
		return derive_body(out, type, &ids->deriver, id, err);
	return odb_read(out, type, &ids->reader, id, err);
}
