#include "objects/repo/roots.h"

int index_each_root(const struct index *index, index_root_visitor *visit, void *context,
		    struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < index->count; i++) {
		const struct index_entry *entry = &index->entries[i];
		const struct index_root root = { INDEX_ROOT_ENTRY, &entry->id,
						 tree_mode_type(entry->mode),
						 (const char *)entry->path.data,
						 entry->flags & INDEX_INTENT_TO_ADD };

		rc = visit(context, &root, err);
	}
	for (size_t i = 0; !rc && i < index->tree_count; i++) {
		const struct index_root root = { INDEX_ROOT_CACHE_TREE, &index->trees[i].id,
						 .type = VCS_OBJECT_TREE };

		rc = index->trees[i].valid ? visit(context, &root, err) : 0;
	}
	for (size_t i = 0; i < index->resolved_count; i++) {
		const struct index_resolved *item = &index->resolved[i];

		for (size_t stage = 0; !rc && stage < INDEX_CONFLICT_STAGES; stage++) {
			const struct index_root root = { INDEX_ROOT_RESOLVE_UNDO, &item->ids[stage],
							 tree_mode_type(item->modes[stage]),
							 .path = (const char *)item->path.data };

			rc = item->modes[stage] ? visit(context, &root, err) : 0;
		}
	}
	return rc;
}

int reflog_each_root(const struct reflog *log, oid_visitor *visit, void *context,
		     struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < log->count; i++) {
		const struct reflog_entry *entry = &log->entries[i];

		if (!oid_is_zero(&entry->old_id))
			rc = visit(context, &entry->old_id, err);
		if (!rc && !oid_is_zero(&entry->new_id))
			rc = visit(context, &entry->new_id, err);
	}
	return rc;
}
