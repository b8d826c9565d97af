/*
 * Finds what an update has to write. That the target has an object is not enough: git may prune it
 * at any time unless a ref reaches it, so the others are written again.
 */

#include <stdlib.h>

#include "objects/convert/fresh.h"
#include "objects/convert/reference.h"
#include "objects/convert/update/run.h"

bool update_source_id(struct vcs_oid *out, const struct update *update, const struct vcs_oid *id)
{
	const struct known_ids *known = &update->job.known;
	struct map_pair pair;

	if (known->target_table && map_table_find(&pair, known->target_table, MAP_OWN, id))
		*out = pair.other;
	else if (known->table && map_table_find(&pair, known->table, MAP_OTHER, id))
		*out = pair.own;
	else
		return false;
	return true;
}

int update_fresh_id(struct vcs_oid *out, struct update *update, const struct vcs_oid *id,
		    struct vcs_error *err)
{
	struct oid_set *new_ids = &update->fresh_ids;
	uint32_t number;
	int rc = 0;

	for (size_t i = new_ids->list.count; !rc && i < update->fresh.count; i++) {
		bool added = false;

		if (pipeline_new_id(out, update->job.pipeline, &update->fresh.ids[i]))
			rc = oid_set_add(NULL, &added, new_ids, out, err);
		/* Two objects with one new id end the update before it moves a ref. */
		if (!added)
			break;
	}
	number = oid_set_find(new_ids, id);
	*out = number == OID_SET_ABSENT ? (struct vcs_oid){ { 0 } } : update->fresh.ids[number];
	return rc;
}

static int compare_with_directory(const void *name, const void *ref)
{
	const char *other = ((const struct ref *)ref)->name;
	size_t size = strlen(name);
	int order = strncmp(name, other, size);

	return order ? order : '/' - (unsigned char)other[size];
}

bool update_is_in_the_way(const struct update *update, const char *name)
{
	const struct ref_list *chosen = &update->chosen;
	struct path dir;

	if (ref_list_find(chosen, name) || path_format(&dir, NULL, "%s", name))
		return false;
	for (char *slash; (slash = strrchr(dir.text, '/'));) {
		*slash = '\0';
		if (ref_list_find(chosen, dir.text))
			return true;
	}
	return bsearch(name, chosen->refs, chosen->count, sizeof(struct ref),
		       compare_with_directory);
}

/* The refs change at once, so their old values hold on to their history until the new ones do. */
static int add_tips(struct reachable *reachable, const struct ref_list *refs,
		    const struct update *update, struct vcs_error *err)
{
	int rc = 0;

	reachable->repo = update->target;
	for (size_t i = 0; !rc && i < refs->count; i++)
		if (!refs->refs[i].target && !update_is_in_the_way(update, refs->refs[i].name))
			rc = reachable_add_tip(reachable, &refs->refs[i].id, err);
	return rc || !update->borrows ? rc :
					reference_add_lent_tips(reachable, update->target, err);
}

int update_find_fresh(struct update *update, struct vcs_error *err)
{
	int rc = add_tips(&update->reachable, &update->current, update, err);

	/* A rewritten commit shares the most with the one that it replaces. */
	for (size_t i = 0; !rc && i < update->current.count; i++) {
		const struct ref *now = &update->current.refs[i];
		const struct ref *next = ref_list_find(&update->chosen, now->name);
		struct vcs_oid id;

		if (next && !now->target &&
		    !(update_source_id(&id, update, &now->id) && oid_equal(&id, &next->id)))
			rc = reachable_add_tree_of(&update->reachable, &now->id, err);
	}
	return rc ? rc :
		    job_find_fresh(&update->fresh, &update->met_known, &update->job,
				   &update->reachable, NULL, err);
}

static bool has_all(const struct oid_set *set, const struct oid_list *ids)
{
	for (size_t i = 0; i < ids->count; i++)
		if (!oid_set_contains(set, &ids->ids[i]))
			return false;
	return true;
}

int update_check_relied_on(const struct update *update, struct vcs_error *err)
{
	const struct oid_list *relied_on = &update->reachable.confirmed;
	struct reachable now = { 0 };
	struct ref_list refs = { 0 };
	bool found = true, same;
	int rc = update_list_target(&refs, update, err);

	if (!rc)
		rc = add_tips(&now, &refs, update, err);
	same = has_all(&now.tips, &update->reachable.tips.list);
	for (size_t i = 0; !rc && !same && found && i < relied_on->count; i++)
		rc = reachable_in_history(&found, &now, &relied_on->ids[i], err);
	if (!rc && !found)
		rc = error_set(
			err, VCS_ECONFLICT,
			"a ref of %s was deleted or rewound while the update ran; run the command again",
			update->target->common_dir);
	reachable_release(&now);
	ref_list_release(&refs);
	return rc;
}
