#include "objects/convert/advice/checks.h"

#include "lib/dir_tree.h"
#include "lib/quote.h"
#include "objects/repo/index/index.h"
#include "objects/repo/locate.h"

/* Opens the nearest repository whose work tree is around @work_tree; *@out stays NULL if none. */
static int open_outer(struct vcs_repo **out, const char *work_tree, struct vcs_error *err)
{
	struct path dir, inner;
	int rc = path_format(&dir, err, "%s", work_tree);

	while (!rc && !*out && strchr(dir.text, '/') && strcmp(dir.text, "/") != 0) {
		inner = dir;
		rc = path_parent(&dir, inner.text, err);
		if (!rc && dir_has(dir.text, ".git"))
			rc = repo_open(out, dir.text, err);
	}
	return rc;
}

static int has_gitlink(bool *out, const struct vcs_repo *outer, const char *work_tree,
		       struct vcs_error *err)
{
	const char *name = outer->work_tree ? path_within(work_tree, outer->work_tree) : NULL;
	const struct index_entry *entry;
	struct index index = { 0 };
	struct path path;
	int rc = path_join(&path, outer->git_dir, "index", err);

	if (!rc && name)
		rc = index_read(&index, path.text, outer->hash, err);
	entry = !rc && name ? index_find(&index, span_of_string(name)) : NULL;
	*out = entry && entry->mode == MODE_GITLINK;
	index_release(&index);
	return rc;
}

static int warn(struct convert_report *report, const struct vcs_repo *outer, struct vcs_error *err)
{
	struct buffer text = { 0 };

	buffer_printf(
		&text,
		"this is a submodule, and its superproject still uses %s, so git can neither update nor record it there; run: vcs convert --hash=%s --in-place ",
		outer->hash->name, report->to->name);
	quote_shell(&text, span_of_string(outer->work_tree));
	return report_adopt_warning(report, WARNING_URGENT, buffer_detach(&text), err);
}

int advise_on_superproject(struct convert_report *report, const struct vcs_repo *repo,
			   struct vcs_error *err)
{
	struct vcs_repo *outer = NULL;
	bool is_submodule = false;
	int rc = repo->work_tree ? open_outer(&outer, repo->work_tree, err) : 0;

	if (outer && outer->hash != report->to)
		rc = has_gitlink(&is_submodule, outer, repo->work_tree, err);
	if (is_submodule)
		rc = warn(report, outer, err);
	repo_free(outer);
	return rc == VCS_ENOMEM ? rc : 0;
}
