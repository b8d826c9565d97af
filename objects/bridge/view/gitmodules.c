#include "objects/bridge/view/gitmodules.h"

#include "objects/format/tree.h"
#include "objects/repo/gitmodules.h"
#include "objects/revision/object_walk.h"

struct url_search {
	struct bridge *bridge;
	const struct map_table *done;
	struct odb_reader reader;
	struct odb_reader own;
	struct buffer body;
	struct oid_set blobs;
	struct string_list *urls;
};

/* A file that cannot be read or parsed only gives fewer URLs. */
static int read_urls(struct url_search *search, struct vcs_oid id, struct vcs_error *err)
{
	struct odb_reader *reader = &search->reader;
	struct object_info info;
	struct vcs_oid own;
	int rc;

	if (search->bridge && bridge_own_id(&own, search->bridge, &id)) {
		reader = &search->own;
		id = own;
	}
	rc = odb_read_info(&info, reader, &id, err);
	if (rc || info.size > GITMODULES_MAX_SIZE)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = odb_read(&search->body, &info.type, reader, &id, err);
	return rc ? rc : gitmodules_add_urls(search->urls, buffer_span(&search->body), err);
}

static int search_root_tree(struct url_search *search, const struct vcs_oid *tree,
			    struct vcs_error *err)
{
	const struct vcs_hash *hash = odb_hash(search->reader.odb);
	enum vcs_object_type type;
	struct tree_entry entry;
	int rc = odb_read(&search->body, &type, &search->reader, tree, err);
	struct span rest = buffer_span(&search->body);

	while (!rc && cursor_take_tree_entry(&entry, &rest, hash->digest_size)) {
		struct vcs_oid id = oid_from_raw(entry.id, hash);
		bool is_new;

		if (!span_equal(entry.name, span_of_string(".gitmodules")))
			continue;
		rc = oid_set_add(NULL, &is_new, &search->blobs, &id, err);
		return rc || !is_new ? rc : read_urls(search, id, err);
	}
	return rc;
}

static int visit(void *context, bool *follow, const struct object_link *link, struct vcs_error *err)
{
	struct url_search *search = context;
	struct map_pair pair;
	int rc = search->done && map_table_find(&pair, search->done, MAP_OWN, &link->id) ?
			 VCS_ENOTFOUND :
			 odb_exists(search->reader.odb, &link->id, err);

	*follow = !rc && link->kind != LINK_TREE && link->kind != LINK_ENTRY;
	if (!rc && link->kind == LINK_TREE)
		rc = search_root_tree(search, &link->id, err);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

int gitmodules_list_urls(struct string_list *urls, const struct gitmodules_search *where,
			 struct vcs_error *err)
{
	const struct oid_list *tips = where->tips;
	struct bridge *bridge = where->bridge;
	struct url_search search = { bridge, where->done, .reader.odb = where->odb,
				     .own.odb = bridge ? bridge->view->odb : NULL, .urls = urls };
	struct object_walk walk = { &search.reader, .visit = visit, .context = &search };
	int rc = 0;

	for (size_t i = 0; !rc && i < tips->count; i++)
		rc = object_walk_want(&walk, &tips->ids[i], err);
	while (!rc && !object_walk_is_done(&walk))
		rc = object_walk_step(&walk, err);
	object_walk_release(&walk);
	odb_reader_release(&search.reader);
	odb_reader_release(&search.own);
	buffer_release(&search.body);
	oid_set_release(&search.blobs);
	return rc;
}
