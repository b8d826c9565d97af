#include "objects/convert/advice/checks.h"

#include "lib/dir_tree.h"
#include "lib/quote.h"
#include "objects/convert/state/annex.h"
#include "objects/repo/index/index.h"

#define SUBREPO_FILE "/.gitrepo"

/* A repository that is not colocated with its work tree lies within ".jj". */
static int advise_on_jj(struct convert_report *report, const struct vcs_repo *repo,
			struct vcs_error *err)
{
	struct buffer text = { 0 };

	if (report->from != hash_sha1() ||
	    !((repo->work_tree && dir_has(repo->work_tree, ".jj/repo")) ||
	      string_ends_with(repo->common_dir, "/.jj/repo/store/git")))
		return 0;
	buffer_printf(
		&text,
		"jj keeps sha1 ids in .jj, and cannot use the repository under %s; to go on with jj, run: vcs convert --hash=sha1 --in-place ",
		report->to->name);
	quote_shell(&text, span_of_string(repo->work_tree ? repo->work_tree : repo->git_dir));
	return report_adopt_warning(report, WARNING_URGENT, buffer_detach(&text), err);
}

/* A conversion in place makes these aliases itself, but `git clone` does not copy them. */
int advise_on_annex(struct convert_report *report, const struct job *job, struct vcs_error *err)
{
	struct oid_set trees = { 0 };
	struct buffer commands = { 0 };
	int rc = annex_list_trees(&trees, job->input.source, err);

	for (size_t i = 0; !rc && i < trees.list.count; i++) {
		struct vcs_oid id;

		if (pipeline_new_id(&id, job->pipeline, &trees.list.ids[i]))
			buffer_printf(&commands, "\ngit update-ref refs/%s %s",
				      oid_hex(&trees.list.ids[i], report->from).text,
				      oid_hex(&id, report->to).text);
	}
	if (!rc)
		rc = buffer_check(&commands, err);
	if (!rc && commands.size)
		rc = report_warn(
			report, err,
			"git-annex asks git for trees by their %s ids. If git cannot find them, exports come out incomplete; in each new clone or copy where git-annex is used, run:%s",
			report->from->name, buffer_string(&commands));
	buffer_release(&commands);
	oid_set_release(&trees);
	return rc;
}

static bool holds_id(const struct config *config, const char *key, const struct vcs_hash *hash)
{
	const struct config_entry *entry = config_find(config, key);
	struct span value = span_of_string(entry && entry->value ? entry->value : "");
	struct vcs_oid id;

	return cursor_take_oid(&id, &value, hash) && !value.size;
}

static bool is_bridged(const struct config *gitrepo)
{
	const struct config_entry *entry = config_find(gitrepo, "subrepo.remote");

	return entry && entry->value && string_starts_with(entry->value, "vcs::");
}

/*
 * The fetch puts the upstream commit into the table. git-subrepo reads .gitrepo in each commit
 * since the parent, so that must be one after which no old id is left.
 */
static int warn_of_subrepo(struct convert_report *report, const char *work_tree, struct span file,
			   const struct config *gitrepo, struct vcs_error *err)
{
	struct buffer text = { 0 };

	buffer_printf(&text, "%.*s holds %s ids, so `git subrepo pull` and `push` fail; run:\n(cd ",
		      SPAN_ARG(file), report->from->name);
	quote_shell(&text, span_of_string(work_tree));
	buffer_append_string(&text, " && f=./");
	quote_shell(&text, file);
	buffer_printf(
		&text,
		" &&\n url=%s$(git config -f \"$f\" subrepo.remote) &&\n"
		" git fetch --no-tags -- \"$url\" \"$(git config -f \"$f\" subrepo.branch)\" &&\n"
		" vcs map rewrite --in-place \"$f\" &&\n"
		" git config -f \"$f\" subrepo.remote \"$url\" &&\n"
		" git config -f \"$f\" subrepo.parent \"$(git rev-parse HEAD)\" &&\n"
		" git commit -m 'Translate the ids of a subrepo' \"$f\")",
		is_bridged(gitrepo) ? "" : "vcs::");
	return report_adopt_warning(report, WARNING_NORMAL, buffer_detach(&text), err);
}

static int check_subrepo(struct convert_report *report, const struct vcs_repo *repo,
			 struct span file, struct vcs_error *err)
{
	struct config *gitrepo = NULL;
	struct path path;
	int rc = path_format(&path, err, "%s/%.*s", repo->work_tree, SPAN_ARG(file));

	if (!rc)
		rc = config_load_file(&gitrepo, path.text, err);
	if (!rc && holds_id(gitrepo, "subrepo.commit", repo->hash))
		rc = warn_of_subrepo(report, repo->work_tree, file, gitrepo, err);
	config_free(gitrepo);
	return rc;
}

static int advise_on_subrepos(struct convert_report *report, const struct vcs_repo *repo,
			      struct vcs_error *err)
{
	struct index index = { 0 };
	struct path path;
	int rc = path_join(&path, repo->git_dir, "index", err);

	if (!rc && repo->work_tree)
		rc = index_read(&index, path.text, repo->hash, err);
	for (size_t i = 0; rc != VCS_ENOMEM && i < index.count; i++) {
		const struct index_entry *entry = &index.entries[i];

		if (!entry->stage && string_ends_with((const char *)entry->path.data, SUBREPO_FILE))
			rc = check_subrepo(report, repo, entry->path, err);
	}
	index_release(&index);
	return rc == VCS_ENOMEM ? rc : 0;
}

int advise_on_tools(struct convert_report *report, const struct job *job, struct vcs_error *err)
{
	const struct vcs_repo *repo = job->input.source;
	int rc = advise_on_jj(report, repo, err);

	if (!rc)
		rc = advise_on_annex(report, job, err);
	return rc ? rc : advise_on_subrepos(report, repo, err);
}
