#include "objects/convert/inplace/left.h"

#include "lib/quote.h"
#include "objects/convert/inplace/settings.h"
#include "objects/repo/locate.h"
#include "objects/repo/module_sites.h"
#include "objects/repo/work_trees.h"

/* One that cannot be read only gives no names; *@out is then NULL. */
static int load_gitmodules(struct config **out, const char *work_tree, struct vcs_error *err)
{
	struct path path;
	int rc = path_join(&path, work_tree, ".gitmodules", err);

	*out = NULL;
	if (!rc)
		rc = config_load_file(out, path.text, err);
	return rc == VCS_ENOMEM ? rc : 0;
}

struct left_search {
	struct string_list *out;
	const struct vcs_hash *hash; /* the new one */
	struct vcs_repo *repo;
	struct config *gitmodules;
	struct string_list modules;
	bool found;
};

/* One that has the new hash already is not left behind. */
static int leave(struct left_search *search, const char *module, struct vcs_error *err)
{
	struct string_list dirs = { 0 };
	int rc = string_list_add(&dirs, module, err);

	if (!rc)
		rc = modules_list_all(&dirs, module, err);
	for (size_t i = 0; !rc && i < dirs.count; i++) {
		const struct vcs_hash *hash;

		rc = settings_hash(&hash, dirs.items[i], err);
		if (rc != VCS_ENOMEM && rc != VCS_EIO)
			rc = !rc && hash == search->hash ?
				     0 :
				     string_list_add(search->out, dirs.items[i], err);
	}
	string_list_release(&dirs);
	return rc;
}

static int try_path(struct left_search *search, const char *dir, const char *name,
		    struct vcs_error *err)
{
	struct repo_location at;
	struct path path;
	int rc = path_join(&path, dir, name, err);

	if (!rc)
		rc = repo_locate_at(&at, path.text, err);
	if (rc || !string_list_contains(&search->modules, at.common_dir.text))
		return rc == VCS_ENOMEM ? rc : 0;
	search->found = true;
	return leave(search, at.common_dir.text, err);
}

static int try_setting(struct left_search *search, const struct config *config, const char *name,
		       const char *variable, struct vcs_error *err)
{
	const struct vcs_repo *repo = search->repo;
	const struct config_entry *entry;
	struct path key;
	int rc = path_format(&key, err, "submodule.%s.%s", name, variable);

	entry = rc || !config ? NULL : config_find(config, key.text);
	if (!entry || !entry->value)
		return rc;
	return try_path(search, repo->work_tree ? repo->work_tree : repo->git_dir, entry->value,
			err);
}

/* Each work tree has a repository of its own for a submodule. */
static int try_name(struct left_search *search, const char *name, struct vcs_error *err)
{
	struct string_list git_dirs = { 0 };
	struct path module;
	int rc = path_format(&module, err, "modules/%s", name);

	if (!rc)
		rc = work_tree_git_dirs(&git_dirs, search->repo, err);
	for (size_t i = 0; !rc && i < git_dirs.count; i++)
		rc = try_path(search, git_dirs.items[i], module.text, err);
	string_list_release(&git_dirs);
	if (!rc)
		rc = try_setting(search, search->repo->config, name, "gitdir", err);
	return rc ? rc : try_setting(search, search->gitmodules, name, "path", err);
}

static int find_one(struct left_search *search, const char *name, struct vcs_error *err)
{
	const struct vcs_repo *repo = search->repo;
	int rc;

	search->found = false;
	rc = try_name(search, name, err);
	if (!rc && !search->found && repo->work_tree)
		rc = try_path(search, repo->work_tree, name, err);
	if (!rc && !search->found)
		rc = try_path(search, ".", name, err);
	if (rc || search->found)
		return rc;
	return error_set(
		err, VCS_EINVALID,
		"--leave-submodule: %s has no repository of a submodule with the name or path '%s'; `git submodule status` lists the paths",
		repo->common_dir, name);
}

int left_submodules_find(struct string_list *out, const char *common_dir,
			 const struct convert_options *options, struct vcs_error *err)
{
	const struct string_list *names = &options->left_submodules;
	struct left_search search = { out, .hash = options->hash };
	int rc;

	if (!names->count)
		return 0;
	rc = repo_open(&search.repo, common_dir, err);
	if (!rc && search.repo->work_tree)
		rc = load_gitmodules(&search.gitmodules, search.repo->work_tree, err);
	if (!rc)
		rc = modules_list_all(&search.modules, common_dir, err);
	for (size_t i = 0; !rc && i < names->count; i++)
		rc = find_one(&search, names->items[i], err);
	string_list_release(&search.modules);
	config_free(search.gitmodules);
	repo_free(search.repo);
	return rc;
}

static void append_git(struct buffer *text, const struct module_site *site, const char *command)
{
	buffer_append_string(text, "git -C ");
	quote_shell(text, span_of_string(site->work_tree));
	buffer_printf(text, " %s ", command);
}

static int append_remedy(struct buffer *text, const struct module_site *site, struct vcs_error *err)
{
	struct config *gitmodules;
	struct path key;
	int rc = load_gitmodules(&gitmodules, site->work_tree, err);

	append_git(text, site, "update-index --skip-worktree --");
	quote_shell(text, site->gitlink->path);
	for (size_t i = 0; !rc && gitmodules && i < gitmodules->count; i++) {
		const struct config_entry *entry = &gitmodules->entries[i];

		if (!string_starts_with(entry->key, "submodule.") ||
		    !string_ends_with(entry->key, ".path") || !entry->value ||
		    !span_equal(span_of_string(entry->value), site->gitlink->path))
			continue;
		rc = path_format(&key, err, "%.*supdate",
				 (int)(strlen(entry->key) - strlen("path")), entry->key);
		if (rc)
			break;
		buffer_append_string(text, " && ");
		append_git(text, site, "config");
		quote_shell(text, span_of_string(key.text));
		buffer_append_string(text, " none");
	}
	config_free(gitmodules);
	return rc;
}

struct left_advice {
	struct convert_report *report;
	const struct job *job;
};

static bool is_padded(const struct job *job, const struct vcs_oid *id)
{
	struct vcs_oid padded = oid_padded(id, job->known.to), new_id;

	return pipeline_new_or_known_id(&new_id, job->pipeline, id) && oid_equal(&new_id, &padded);
}

static int advise_on_site(void *context, const struct module_site *site, struct vcs_error *err)
{
	const struct left_advice *advice = context;
	const struct convert_options *options = advice->job->input.options;
	struct buffer text = { 0 };
	const struct vcs_hash *hash;
	int rc;

	if (!site->gitlink || site->gitlink->stage > 1 ||
	    !(site->is_shared || string_list_contains(&options->left_submodules, site->common_dir)))
		return 0;
	rc = settings_hash(&hash, site->common_dir, err);
	if (rc || hash == options->hash)
		return rc;
	buffer_printf(&text, "the submodule %.*s stays on %s", SPAN_ARG(site->gitlink->path),
		      hash->name);
	if (site->is_shared)
		buffer_printf(&text, ", as %s serves another work tree", site->common_dir);
	buffer_append_string(
		&text,
		is_padded(advice->job, &site->gitlink->id) ?
			". git 2.56 follows its padded gitlink, but git 2.39 cannot update it; to have that pass over it, run: " :
			". git cannot match it with its gitlink, so `git add` and `git submodule update` may fail; to have git pass over it, run: ");
	rc = append_remedy(&text, site, err);
	if (!rc)
		rc = report_adopt_warning(advice->report, WARNING_NORMAL, buffer_detach(&text),
					  err);
	buffer_release(&text);
	return rc;
}

static bool has_gitlinks(const struct job *job)
{
	for (size_t i = 0; i < job->input.root_count; i++)
		if (job->roots[i].is_gitlink)
			return true;
	return false;
}

int advise_on_left_submodules(struct convert_report *report, const struct job *job,
			      struct vcs_error *err)
{
	struct left_advice advice = { report, job };

	if (!(job->known.to->flags & HASH_GIT_READS) || !has_gitlinks(job))
		return 0;
	return module_sites_each(job->input.source, advise_on_site, &advice, err);
}
