#include "objects/repo/other_ids.h"

#include <stdlib.h>

#include "objects/map/derive.h"
#include "objects/repo/shallow.h"

struct other_ids {
	struct odb_reader reader;
	struct oid_set shallow;
	struct deriver deriver;
};

static int read_info(enum vcs_object_type *type, uint64_t *size, void *reader,
		     const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info = { 0 };
	int rc = odb_read_info(&info, reader, id, err);

	*type = info.type;
	*size = info.size;
	return rc;
}

static int read_body(struct buffer *out, void *reader, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	enum vcs_object_type type;

	return odb_read(out, &type, reader, id, err);
}

static int stream_body(void *reader, const struct vcs_oid *id, chunk_sink *sink, void *context,
		       struct vcs_error *err)
{
	return odb_stream(reader, id, sink, context, err);
}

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
	struct other_ids *names = calloc(1, sizeof(*names));
	int rc;

	*out = NULL;
	if (!names)
		return error_no_memory(err);
	names->reader.odb = repo->odb;
	names->deriver = (struct deriver){
		.own = repo->hash,
		.other = hash,
		.shallow = &names->shallow,
		.source = { read_info, read_body, stream_body, &names->reader },
	};
	rc = hash == repo->hash ? 0 : other_ids_table(&names->deriver.table, repo, hash, err);
	if (!rc && names->deriver.table)
		rc = shallow_read(&names->shallow, repo, err);
	if (rc)
		other_ids_free(names);
	else
		*out = names;
	return rc;
}

void other_ids_free(struct other_ids *names)
{
	if (!names)
		return;
	deriver_release(&names->deriver);
	oid_set_release(&names->shallow);
	odb_reader_release(&names->reader);
	free(names);
}

int other_ids_id(struct vcs_oid *out, struct other_ids *names, const struct vcs_oid *id,
		 struct vcs_error *err)
{
	if (names->deriver.table)
		return derive_id(out, &names->deriver, id, err);
	*out = *id;
	return 0;
}

int other_ids_read(struct buffer *out, enum vcs_object_type *type, struct other_ids *names,
		   const struct vcs_oid *id, struct vcs_error *err)
{
	if (names->deriver.table)
		return derive_body(out, type, &names->deriver, id, err);
	return odb_read(out, type, &names->reader, id, err);
}
