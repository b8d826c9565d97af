/* The bases of a thin pack are own objects, translated when they are needed. */

#include "objects/bridge/import/run.h"
#include "objects/store/checked.h"

int import_table(const struct map_table **out, const struct importer *import, struct vcs_error *err)
{
	const struct map_set *maps;
	int rc = repo_maps(&maps, import->bridge->view, err);

	*out = rc ? NULL : map_set_find(maps, import->bridge->other);
	return rc;
}

int import_derive_refs(struct importer *import, struct vcs_error *err)
{
	if (import->derived_refs)
		return 0;
	import->derived_refs = true;
	return bridge_derive_refs(import->bridge, err);
}

struct odb_reader *import_own_reader(struct importer *import)
{
	if (import->own.odb != import->bridge->view->odb) {
		odb_reader_release(&import->own);
		import->own = (struct odb_reader){ .odb = import->bridge->view->odb };
	}
	return &import->own;
}

static int own_info(enum vcs_object_type *type, uint64_t *size, void *import,
		    const struct vcs_oid *id, struct vcs_error *err)
{
	struct object_info info = { 0 };
	int rc = odb_read_info(&info, import_own_reader(import), id, err);

	*type = info.type;
	*size = info.size;
	return rc;
}

static int own_read(struct buffer *out, void *import, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	enum vcs_object_type type;

	return odb_read(out, &type, import_own_reader(import), id, err);
}

static int own_stream(void *import, const struct vcs_oid *id, chunk_sink *sink, void *context,
		      struct vcs_error *err)
{
	return odb_stream(import_own_reader(import), id, sink, context, err);
}

/* The size is that of the own object, which is near enough for sharing out work. */
static int base_info(struct object_info *out, void *context, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	struct importer *import = context;
	struct vcs_oid own;
	int rc = bridge_own_id(&own, import->bridge, id) ? 0 : import_derive_refs(import, err);

	if (!rc && !bridge_own_id(&own, import->bridge, id))
		rc = VCS_ENOTFOUND;
	return rc ? rc : odb_read_info(out, import_own_reader(import), &own, err);
}

static int translate_base(struct buffer *out, enum vcs_object_type *type, struct importer *import,
			  const struct vcs_oid *id, struct vcs_error *err)
{
	struct deriver *deriver = &import->deriver;
	struct vcs_oid own;
	int rc;

	deriver->own = import->options.hash;
	deriver->other = import->bridge->other;
	deriver->shallow = &import->own_shallow;
	deriver->source = (struct derive_source){ own_info, own_read, own_stream, import };
	if (!bridge_own_id(&own, import->bridge, id))
		return error_set(err, VCS_ENOTFOUND, "it was pruned meanwhile; try again");
	rc = import_table(&deriver->table, import, err);
	return rc ? rc : derive_body(out, type, deriver, &own, err);
}

static int base_read(struct buffer *out, void *context, const struct vcs_oid *id,
		     struct vcs_error *err)
{
	struct importer *import = context;
	const struct vcs_hash *hash = import->bridge->other;
	enum vcs_object_type type;
	int rc;

	pthread_mutex_lock(&import->lock);
	rc = translate_base(out, &type, import, id, err);
	pthread_mutex_unlock(&import->lock);
	if (!rc)
		rc = object_check_id(id, object_id(hash, type, buffer_span(out)), hash, err);
	return rc ? error_wrap(err, rc, "cannot translate the delta base %s",
			       oid_hex(id, hash).text) :
		    0;
}

struct base_lender import_lender(struct importer *import)
{
	return (struct base_lender){ base_info, base_read, import };
}
