/* The names and values that refs have on the other side. */

#include <stdlib.h>

#include "objects/bridge/view/state.h"
#include "objects/convert/refs/names.h"
#include "objects/format/fields.h"
#include "objects/map/text.h"
#include "objects/store/checked.h"

int ref_list_add_ids(struct oid_list *out, const struct ref_list *refs, struct vcs_error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < refs->count; i++)
		if (!oid_is_zero(&refs->refs[i].id))
			rc = oid_list_add(out, &refs->refs[i].id, err);
	return rc;
}

struct pair_search {
	enum map_side side;
	const struct vcs_oid *id;
	bool found;
	struct map_pair pair;
};

static int match_pair(void *context, const struct map_pair *pair, UNUSED struct vcs_error *err)
{
	struct pair_search *search = context;

	if (!search->found && oid_equal(map_pair_id(pair, search->side), search->id)) {
		search->pair = *pair;
		search->found = true;
	}
	return 0;
}

static void search_table(struct pair_search *search, const struct bridge *bridge)
{
	const struct map_table *table = bridge_table(bridge, bridge->view);
	const struct map_pair empty = { empty_tree_id(bridge->repo->hash),
					empty_tree_id(bridge->other), 0 };

	search->found = table && map_table_find(&search->pair, table, search->side, search->id);
	match_pair(search, &empty, NULL);
}

/* The object need not be stored. */
static int search_everywhere(struct pair_search *search, struct bridge *bridge,
			     struct vcs_error *err)
{
	const struct string_list *files = &bridge->options.map_files;
	struct vcs_oid id = *search->id;
	int rc;

	search_table(search, bridge);
	if (search->found)
		return 0;
	rc = search->side == MAP_OWN ?
		     bridge_try_derive(bridge, &(struct oid_list){ &id, .count = 1 }, err) :
		     bridge_derive_refs(bridge, err);
	if (!rc)
		search_table(search, bridge);
	for (size_t i = 0; !rc && !search->found && i < files->count; i++)
		rc = map_text_read(files->items[i], bridge->repo->hash, bridge->other, match_pair,
				   search, err);
	return rc;
}

int bridge_ref_name(char **out, struct bridge *bridge, const char *name, enum map_side from,
		    struct vcs_error *err)
{
	const struct vcs_hash *const hashes[] = { bridge->repo->hash, bridge->other };
	const enum map_side to = from == MAP_OWN ? MAP_OTHER : MAP_OWN;
	struct vcs_oid id;
	struct pair_search search = { .side = from, .id = &id };
	int rc;

	*out = NULL;
	if (!replace_ref_target(&id, name, hashes[from])) {
		*out = strdup(name);
		return *out ? 0 : error_no_memory(err);
	}
	rc = search_everywhere(&search, bridge, err);
	if (rc)
		return rc;
	*out = replace_ref_renamed(name, &id, search.found ? map_pair_id(&search.pair, to) : NULL,
				   hashes[to]);
	return *out ? 0 : error_no_memory(err);
}

int bridge_own_value(struct vcs_oid *out, struct bridge *bridge, const char *name,
		     const struct vcs_oid *other_id, struct vcs_error *err)
{
	if (!bridge_own_id(out, bridge, other_id))
		*out = (struct vcs_oid){ { 0 } };
	else if (ref_name_holds_notes(name))
		return bridge_cross_notes(out, bridge, name, MAP_OTHER, err);
	return 0;
}

struct viewer {
	struct bridge *bridge;
	struct odb_reader reader;
	struct buffer body;
};

/* Moves *@id on to a tag's target or a commit's first parent; *@moved is false at anything else. */
static int follow(bool *moved, struct vcs_oid *id, enum vcs_object_type wanted, struct viewer *self,
		  struct vcs_error *err)
{
	const struct vcs_hash *hash = self->bridge->repo->hash;
	struct commit_fields commit;
	struct object_info info;
	struct tag_fields tag;
	int rc = odb_read_info(&info, &self->reader, id, err);

	*moved = false;
	if (rc || info.type != wanted)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = odb_read(&self->body, &info.type, &self->reader, id, err);
	/* Bodies that match their ids form no ring for the callers to go round. */
	if (!rc)
		rc = object_check_id(id, object_id(hash, wanted, buffer_span(&self->body)), hash,
				     err);
	if (rc)
		return rc;
	if (wanted == VCS_OBJECT_COMMIT) {
		rc = commit_parse(&commit, buffer_span(&self->body), hash, err);
		*moved = !rc && cursor_take_parent(id, &commit.parents, hash);
	} else {
		rc = tag_parse(&tag, buffer_span(&self->body), hash, err);
		*moved = !rc;
		if (*moved)
			*id = tag.target;
	}
	return rc ? error_wrap(err, rc, "object %s", oid_hex(id, hash).text) : 0;
}

static const char *deciding_name(const struct ref *ref)
{
	return ref->target ? ref->target : ref->name;
}

static bool is_branch(const struct ref *ref)
{
	const char *name = ref_name_in_namespace(deciding_name(ref));

	return string_starts_with(name, "refs/heads/") || !strcmp(name, "HEAD");
}

static int show_peeled(struct shown_ref *out, const struct ref *ref, struct viewer *self,
		       struct vcs_error *err)
{
	struct vcs_oid id = oid_is_zero(&ref->peeled) ? ref->id : ref->peeled;
	bool moved = oid_is_zero(&ref->peeled) && !is_branch(ref);
	int rc = 0;

	while (!rc && moved)
		rc = follow(&moved, &id, VCS_OBJECT_TAG, self, err);
	if (!rc && !oid_equal(&id, &ref->id))
		bridge_other_id(&out->ref.peeled, self->bridge, &id);
	return rc;
}

static void warn_of_stand_in(const struct shown_ref *shown, const struct ref *ref,
			     const struct bridge *bridge)
{
	struct vcs_error cause = { .message = "it has no id" };

	if (odb_exists(bridge->repo->odb, &ref->id, &cause) == 0)
		bridge_explain_blocked(bridge, &ref->id, &cause);
	if (oid_is_zero(&shown->ref.id))
		bridge_warn(bridge, "%s is left out: %s", ref->name, cause.message);
	else
		bridge_warn(bridge, "%s is shown at its earlier commit %s: %s", ref->name,
			    oid_hex(&shown->ref.id, bridge->other).text, cause.message);
}

/* Hiding a branch would have `git fetch --prune` delete it. */
static int show_stand_in(struct shown_ref *out, const struct ref *ref, struct viewer *self,
			 struct vcs_error *err)
{
	bool moved = is_branch(ref);
	int rc = 0;

	while (!rc && moved && !bridge_other_id(&out->ref.id, self->bridge, &out->source))
		rc = follow(&moved, &out->source, VCS_OBJECT_COMMIT, self, err);
	/* The parent of a shallow commit has an id, but cannot be sent. */
	if (!moved || odb_exists(self->reader.odb, &out->source, NULL))
		out->ref.id = out->source = (struct vcs_oid){ { 0 } };
	if (!rc && !ref->target)
		warn_of_stand_in(out, ref, self->bridge);
	return rc;
}

static int show_notes(struct shown_ref *out, const struct ref *ref, struct bridge *bridge,
		      struct vcs_error *err)
{
	int rc = bridge_cross_notes(&out->source, bridge, ref->name, MAP_OWN, err);

	if (!rc)
		rc = bridge_derive(bridge, &(struct oid_list){ &out->source, .count = 1 }, false,
				   err);
	if (!rc)
		bridge_other_id(&out->ref.id, bridge, &out->source);
	return rc;
}

static int show_ref(struct shown_ref *out, const struct ref *ref, const struct vcs_oid *tip,
		    struct viewer *self, struct vcs_error *err)
{
	int rc = bridge_ref_name(&out->ref.name, self->bridge, ref->name, MAP_OWN, err);

	if (!rc && ref->target)
		rc = bridge_ref_name(&out->ref.target, self->bridge, ref->target, MAP_OWN, err);
	if (rc || oid_is_zero(&ref->id))
		return rc;
	out->source = ref->id;
	if (!bridge_other_id(&out->ref.id, self->bridge, tip))
		return show_stand_in(out, ref, self, err);
	if (ref_name_holds_notes(deciding_name(ref)))
		rc = show_notes(out, ref, self->bridge, err);
	return rc ? rc : show_peeled(out, ref, self, err);
}

int bridge_show_refs(struct shown_ref *out, struct bridge *bridge, const struct ref *refs,
		     size_t count, bool lenient, struct vcs_error *err)
{
	struct viewer self = { bridge, .reader = { .odb = bridge->view->odb } };
	struct oid_list tips = { 0 };
	int rc = bridge_crossing_tips(&tips, bridge, refs, count, err);

	if (!rc)
		rc = bridge_derive(bridge, &tips, lenient, err);
	for (size_t i = 0; !rc && i < count; i++)
		rc = show_ref(&out[i], &refs[i], &tips.ids[i], &self, err);
	free(tips.ids);
	buffer_release(&self.body);
	odb_reader_release(&self.reader);
	return rc;
}
