/* Own ids for the commits that a pack mentions but does not bring. */

#include <stdlib.h>

#include "objects/bridge/import/run.h"
#include "objects/format/syntax/submodule_rules.h"
#include "objects/format/tree.h"
#include "objects/repo/config/parse.h"
#include "objects/revision/object_walk.h"

#define MAX_GITMODULES_SIZE (16 * MIB)
#define MAX_NAMED 3

struct url_search {
	struct importer *import;
	struct odb_reader foreign;
	struct buffer body;
	struct oid_set blobs;
	struct string_list urls;
};

static int add_url(struct string_list *urls, const struct config_item *item, struct vcs_error *err)
{
	if (item->kind != CONFIG_ITEM_ENTRY || !item->value ||
	    !string_starts_with(item->key, "submodule.") || !string_ends_with(item->key, ".url") ||
	    !submodule_url_is_safe(item->value))
		return 0;
	for (size_t i = 0; i < urls->count; i++)
		if (!strcmp(urls->items[i], item->value))
			return 0;
	return string_list_add(urls, item->value, err);
}

/* A file that cannot be read or parsed only gives fewer URLs. */
static int read_urls(struct url_search *search, struct vcs_oid id, struct vcs_error *err)
{
	struct config_parser parser = { .origin = ".gitmodules" };
	struct odb_reader *reader = &search->foreign;
	struct config_item item;
	struct object_info info;
	struct vcs_oid own;
	int rc;

	if (bridge_own_id(&own, search->import->bridge, &id)) {
		reader = import_own_reader(search->import);
		id = own;
	}
	rc = odb_read_info(&info, reader, &id, err);
	if (rc || info.size > MAX_GITMODULES_SIZE)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	rc = odb_read(&search->body, &info.type, reader, &id, err);
	parser.text = buffer_span(&search->body);
	while (!rc) {
		rc = config_parser_next(&item, &parser, err);
		if (rc || item.kind == CONFIG_ITEM_END)
			break;
		rc = add_url(&search->urls, &item, err);
	}
	config_parser_release(&parser);
	return rc == VCS_EINVALID ? 0 : rc;
}

static int search_root_tree(struct url_search *search, const struct vcs_oid *tree,
			    struct vcs_error *err)
{
	const struct vcs_hash *hash = search->import->bridge->other;
	enum vcs_object_type type;
	struct tree_entry entry;
	int rc = odb_read(&search->body, &type, &search->foreign, tree, err);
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
	int rc = odb_exists(search->foreign.odb, &link->id, err);

	*follow = !rc && link->kind != LINK_TREE && link->kind != LINK_ENTRY;
	if (!rc && link->kind == LINK_TREE)
		rc = search_root_tree(search, &link->id, err);
	return rc == VCS_ENOTFOUND ? 0 : rc;
}

/* Every commit counts, since a submodule that was removed is named only by the older ones. */
static int ask_caller(struct importer *import, struct vcs_error *err)
{
	const struct import_request *request = import->request;
	struct url_search search = { import, .foreign.odb = import->foreign.odb };
	struct object_walk walk = { &search.foreign, .visit = visit, .context = &search };
	struct path dir;
	int rc = path_format(&dir, err, "%s-submodules", import->dir.text);

	for (size_t i = 0; !rc && i < import->job.input.root_count; i++)
		rc = object_walk_want(&walk, &import->job.roots[i].id, err);
	while (!rc && !object_walk_is_done(&walk))
		rc = object_walk_step(&walk, err);
	if (!rc && search.urls.count)
		rc = dir_create_unsynced(dir.text, NULL, err);
	if (!rc && search.urls.count)
		rc = request->find_submodules(request->context, import->bridge, &search.urls,
					      dir.text, err);
	object_walk_release(&walk);
	odb_reader_release(&search.foreign);
	buffer_release(&search.body);
	oid_set_release(&search.blobs);
	string_list_release(&search.urls);
	return rc;
}

static int search_modules(struct oid_list *left, struct importer *import, struct known_ids *known,
			  const struct oid_list *unknown, struct vcs_error *err)
{
	struct map_pair pair;
	int rc;

	import->options.submodules = import->bridge->options.submodules;
	rc = submodule_find_ids(&import->job, known, unknown, err);
	for (size_t i = 0; !rc && left && i < unknown->count; i++)
		if (!known_ids_find(&pair, known, &unknown->ids[i]))
			rc = oid_list_add(left, &unknown->ids[i], err);
	return rc;
}

int import_find_gitlinks(void *context, struct known_ids *known, const struct oid_list *unknown,
			 struct vcs_error *err)
{
	struct importer *import = context;
	struct oid_list left = { 0 };
	int rc = search_modules(&left, import, known, unknown, err);

	if (!rc && left.count && import->request->find_submodules) {
		rc = ask_caller(import, err);
		if (!rc)
			rc = import_table(&known->target_table, import, err);
		if (!rc &&
		    import->bridge->options.submodules.count > import->options.submodules.count)
			rc = search_modules(NULL, import, known, &left, err);
	}
	free(left.ids);
	return rc;
}

int import_refuse_unnamed(const struct importer *import, struct vcs_error *err)
{
	const struct report_items *unnamed = &import->report.unnamed;
	const struct vcs_hash *own = import->options.hash;
	struct buffer list = { 0 };
	int rc;

	for (size_t i = 0; i < MIN_OF(unnamed->count, MAX_NAMED); i++) {
		const struct report_item *item = &unnamed->items[i];

		buffer_printf(&list, "%s%s", i ? ", " : "",
			      oid_hex(&item->id, import->bridge->other).text);
		if (item->text)
			buffer_printf(&list, " (%.80s)", item->text);
	}
	rc = buffer_check(&list, err);
	if (!rc)
		rc = error_set(
			err, VCS_ECHOICE,
			"%zu absent %s no %s id: %s%s; %s vcs.map=FILE, with what `vcs map export` prints in the converted submodule, or vcs.missing=pad, which makes up ids that no submodule will have",
			unnamed->count, unnamed->count == 1 ? "commit has" : "commits have",
			own->name, buffer_string(&list),
			unnamed->count > MAX_NAMED ? " and more" : "",
			import->request->is_push ?
				"on the server, set" :
				"with `git -c` or `git config`, set vcs.fetchSubmodules=true to get them from the URLs in .gitmodules, or");
	buffer_release(&list);
	return rc;
}
