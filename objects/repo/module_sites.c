#include "objects/repo/module_sites.h"

#include "objects/repo/locate.h"
#include "objects/repo/modules.h"
#include "objects/repo/work_trees.h"

struct site_search {
	const struct vcs_repo *repo;
	module_site_visitor *visit;
	void *context;
};

/* A failure of this machine must not hide a submodule. */
static int unless_unusable(int rc)
{
	return rc == VCS_ENOMEM || rc == VCS_EIO ? rc : 0;
}

static bool is_same_dir(const char *a, const char *b)
{
	struct stat first, second;

	return !stat(a, &first) && !stat(b, &second) && is_same_file(&first, &second);
}

/* A ".git" file may lead to a linked work tree, or in a copied tree back to the original. */
static int visit_checkout(const struct site_search *search, const char *work_tree,
			  const struct index_entry *gitlink, struct vcs_error *err)
{
	struct module_site site = { .work_tree = work_tree, .gitlink = gitlink };
	struct vcs_repo *module = NULL;
	struct path checkout, dot_git;
	int rc = path_format(&checkout, err, "%s/%.*s", work_tree, SPAN_ARG(gitlink->path));

	if (!rc)
		rc = path_join(&dot_git, checkout.text, ".git", err);
	if (!rc)
		rc = path_exists(dot_git.text) ? repo_open(&module, dot_git.text, err) :
						 VCS_ENOTFOUND;
	if (rc)
		return unless_unusable(rc);
	site.common_dir = module->common_dir;
	site.is_shared = strcmp(module->git_dir, module->common_dir) != 0 ||
			 (module->work_tree && !is_same_dir(module->work_tree, checkout.text)) ||
			 (string_ends_with(module->common_dir, "/.git") &&
			  !is_same_dir(module->common_dir, dot_git.text));
	rc = search->visit(search->context, &site, err);
	repo_free(module);
	return rc;
}

static int find_linked_work_tree(struct path *out, const char *git_dir, struct vcs_error *err)
{
	struct buffer text = { 0 };
	struct span in, line = { 0 };
	struct path file, named;
	int rc = path_join(&file, git_dir, "gitdir", err);

	if (!rc)
		rc = file_read(&text, file.text, err);
	in = buffer_span(&text);
	if (!rc)
		rc = cursor_take_line(&line, &in) ?
			     path_format(&named, err, "%.*s", SPAN_ARG(line)) :
			     VCS_ENOTFOUND;
	if (!rc)
		rc = path_join(&file, git_dir, named.text, err);
	buffer_release(&text);
	return rc ? rc : path_parent(out, file.text, err);
}

/* @work_tree is NULL for a linked one. */
static int visit_work_tree(const struct site_search *search, const char *git_dir,
			   const char *work_tree, struct vcs_error *err)
{
	struct index index = { 0 };
	struct path linked, path;
	int rc = work_tree ? 0 : find_linked_work_tree(&linked, git_dir, err);

	if (!rc)
		rc = path_join(&path, git_dir, "index", err);
	if (!rc)
		rc = index_read(&index, path.text, search->repo->hash, err);
	if (rc) {
		index_release(&index);
		return unless_unusable(rc);
	}
	for (size_t i = 0; !rc && i < index.count; i++)
		if (index.entries[i].mode == MODE_GITLINK)
			rc = visit_checkout(search, work_tree ? work_tree : linked.text,
					    &index.entries[i], err);
	index_release(&index);
	return rc;
}

/* git takes a relative path from where it runs, which is the top of the work tree. */
static int visit_setting(const struct site_search *search, const struct config_entry *entry,
			 struct vcs_error *err)
{
	const struct vcs_repo *repo = search->repo;
	struct module_site site = { 0 };
	struct repo_location at;
	struct path path;
	int rc;

	if (!string_starts_with(entry->key, "submodule.") ||
	    !string_ends_with(entry->key, ".gitdir") || !entry->value ||
	    config_find(repo->config, entry->key) != entry)
		return 0;
	rc = path_join(&path, repo->work_tree ? repo->work_tree : repo->git_dir, entry->value, err);
	if (!rc)
		rc = repo_locate_at(&at, path.text, err);
	if (rc)
		return unless_unusable(rc);
	site.common_dir = at.common_dir.text;
	site.is_shared = strcmp(at.git_dir.text, at.common_dir.text) != 0;
	return search->visit(search->context, &site, err);
}

int module_sites_each(const struct vcs_repo *repo, module_site_visitor *visit, void *context,
		      struct vcs_error *err)
{
	const struct site_search search = { repo, visit, context };
	struct string_list git_dirs = { 0 };
	bool by_config = false;
	int rc = work_tree_git_dirs(&git_dirs, repo, err);

	for (size_t i = repo->work_tree ? 0 : 1; !rc && i < git_dirs.count; i++)
		rc = visit_work_tree(&search, git_dirs.items[i], i ? NULL : repo->work_tree, err);
	if (!rc)
		rc = config_get_bool(&by_config, repo->config, "extensions.submodulePathConfig",
				     err);
	for (size_t i = 0; !rc && by_config && i < repo->config->count; i++)
		rc = visit_setting(&search, &repo->config->entries[i], err);
	string_list_release(&git_dirs);
	return rc;
}

struct outside_search {
	struct string_list *outside; /* may be NULL */
	struct string_list all;	     /* resolved; the first is where the search began */
	bool with_shared;
};

static int add_new(struct outside_search *search, const char *dir, struct vcs_error *err)
{
	struct path resolved;
	int rc = path_resolve(&resolved, dir, err);

	if (rc || string_list_contains(&search->all, resolved.text))
		return rc;
	return string_list_add(&search->all, resolved.text, err);
}

static int add_with_modules(struct outside_search *search, const char *common_dir,
			    struct vcs_error *err)
{
	struct string_list modules = { 0 };
	int rc = add_new(search, common_dir, err);

	if (!rc)
		rc = modules_list(&modules, common_dir, err);
	for (size_t i = 0; !rc && i < modules.count; i++)
		rc = add_new(search, modules.items[i], err);
	string_list_release(&modules);
	return rc;
}

static int add_site(void *context, const struct module_site *site, struct vcs_error *err)
{
	struct outside_search *search = context;
	int rc;

	if ((site->is_shared && !search->with_shared) ||
	    string_list_contains(&search->all, site->common_dir))
		return 0;
	rc = search->outside ? string_list_add(search->outside, site->common_dir, err) : 0;
	return rc ? rc : add_with_modules(search, site->common_dir, err);
}

static int search_from(struct outside_search *search, const char *common_dir, struct vcs_error *err)
{
	int rc = add_with_modules(search, common_dir, err);

	for (size_t i = 0; !rc && i < search->all.count; i++) {
		struct vcs_repo *repo = NULL;

		rc = repo_open(&repo, search->all.items[i], err);
		rc = rc ? unless_unusable(rc) : module_sites_each(repo, add_site, search, err);
		repo_free(repo);
	}
	return rc;
}

int modules_list_outside(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct outside_search search = { .outside = out };
	int rc = search_from(&search, common_dir, err);

	string_list_release(&search.all);
	return rc;
}

int modules_list_all(struct string_list *out, const char *common_dir, struct vcs_error *err)
{
	struct outside_search search = { .with_shared = true };
	int rc = search_from(&search, common_dir, err);

	for (size_t i = 1; !rc && i < search.all.count; i++)
		rc = string_list_add(out, search.all.items[i], err);
	string_list_release(&search.all);
	return rc;
}
