/* Own ids for the commits that a pack mentions but does not bring. */

#include <stdlib.h>

#include "objects/bridge/import/run.h"
#include "objects/bridge/view/gitmodules.h"
#include "objects/bridge/view/siblings.h"

#define MAX_NAMED 3

static int ask_caller(struct importer *import, const struct oid_list *tips, struct vcs_error *err)
{
	const struct import_request *request = import->request;
	const struct gitmodules_search search = { import->foreign.odb, tips,
						  .bridge = import->bridge };
	struct string_list urls = { 0 };
	struct path dir;
	int rc = gitmodules_list_urls(&urls, &search, err);

	if (!rc)
		rc = path_format(&dir, err, "%s-submodules", import->dir.text);
	if (!rc && urls.count)
		rc = dir_create_unsynced(dir.text, NULL, err);
	if (!rc && urls.count)
		rc = request->find_submodules(request->context, import->bridge, &urls, dir.text,
					      err);
	string_list_release(&urls);
	return rc;
}

static int search_modules(struct oid_list *left, struct importer *import, struct known_ids *known,
			  const struct oid_list *unknown, const struct oid_list *tips,
			  struct vcs_error *err)
{
	const struct gitlink_query query = { &import->job, unknown, import->foreign.odb, tips };
	struct map_pair pair;
	int rc;

	import->options.submodules = import->bridge->options.submodules;
	rc = bridge_find_gitlinks(known, import->bridge, &query, err);
	for (size_t i = 0; !rc && left && i < unknown->count; i++)
		if (!known_ids_find(&pair, known, &unknown->ids[i]))
			rc = oid_list_add(left, &unknown->ids[i], err);
	return rc;
}

int import_find_gitlinks(void *context, struct known_ids *known, const struct oid_list *unknown,
			 struct vcs_error *err)
{
	struct importer *import = context;
	struct oid_list left = { 0 }, tips = { 0 };
	int rc = ref_list_add_ids(&tips, import->request->tips, err);

	if (!rc)
		rc = search_modules(&left, import, known, unknown, &tips, err);
	if (!rc && left.count && import->request->find_submodules) {
		rc = ask_caller(import, &tips, err);
		if (!rc)
			rc = import_table(&known->target_table, import, err);
		if (!rc &&
		    import->bridge->options.submodules.count > import->options.submodules.count)
			rc = search_modules(NULL, import, known, &left, &tips, err);
	}
	free(left.ids);
	free(tips.ids);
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
			"%zu absent %s no %s id: %s%s; %s%s vcs.map=FILE, with what `vcs map export` prints in the converted submodule, or vcs.missing=pad, which makes up ids that no submodule will have",
			unnamed->count, unnamed->count == 1 ? "commit has" : "commits have",
			own->name, buffer_string(&list),
			unnamed->count > MAX_NAMED ? " and more" : "",
			import->bridge->root.dir ? "push to the submodule first, or " : "",
			import->request->is_push ?
				"on the server, set" :
				"with `git -c` or `git config`, set vcs.fetchSubmodules=true to get them from the URLs in .gitmodules, or");
	buffer_release(&list);
	return rc;
}
