#include "cli/support/left_to_git.h"

#include "cli/support/message.h"
#include "lib/quote.h"
#include "objects/repo/repo.h"

#define UPLOAD_PACK "'vcs upload-pack --as=sha256'"
#define RECEIVE_PACK "'vcs receive-pack --as=sha256'"

bool is_left_to_git(const char *command)
{
	static const char *const commands[] = {
		"am",	    "apply",   "archive",     "bisect",	   "blame",	   "branch",
		"bundle",   "cherry",  "cherry-pick", "clean",	   "clone",	   "config",
		"describe", "diff",    "difftool",    "fetch",	   "format-patch", "grep",
		"ls-files", "merge",   "merge-base",  "mergetool", "mv",	   "notes",
		"pull",	    "push",    "range-diff",  "rebase",	   "reflog",	   "remote",
		"reset",    "restore", "rev-list",    "revert",	   "rm",	   "shortlog",
		"show",	    "stash",   "submodule",   "switch",	   "tag",	   "worktree",
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(command, commands[i]))
			return true;
	return false;
}

/* For the commands that act on this work tree or its refs, which a clone would not reach. */
static const char *own_way(const char *command)
{
	static const struct {
		const char *command;
		const char *advice;
	} ways[] = {
		{ "branch",
		  "`vcs show-ref --heads` lists branches, and `vcs checkout -b NAME` makes one" },
		{ "clean", "`vcs status` lists the untracked files" },
		{ "config",
		  "Edit the file 'config' in the directory that `vcs rev-parse --git-common-dir` prints" },
		{ "diff", "`vcs status` lists the files that changed" },
		{ "mv", "Move the file, then run `vcs add -A`" },
		{ "restore", "`vcs checkout -- PATH` restores a file" },
		{ "rm", "Remove the file, then run `vcs add PATH`" },
		{ "switch", "`vcs checkout BRANCH` switches" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		if (!strcmp(command, ways[i].command))
			return ways[i].advice;
	return NULL;
}

static void append_path(struct buffer *out, const char *before, const char *path, const char *after)
{
	buffer_append_string(out, before);
	quote_shell(out, span_of_string(path));
	buffer_append_string(out, after);
}

/* git decodes a URL, and copies the files of a plain path. */
static void append_url(struct buffer *out, const char *path)
{
	struct buffer url = { 0 };

	buffer_append_string(&url, "file://");
	for (; *path; path++)
		buffer_printf(&url, *path == '%' ? "%c25" : "%c", *path);
	quote_shell(out, buffer_span(&url));
	out->failed = out->failed || url.failed;
	buffer_release(&url);
}

/* git runs from the root directory, since it gives up inside such a repository. */
static void explain_bridge(const struct vcs_repo *repo)
{
	const char *top = repo->work_tree ? repo->work_tree : repo->git_dir;
	struct buffer text = { 0 };
	struct path clone, config;

	if (path_format(&clone, NULL, "%s-sha256", top) ||
	    path_join(&config, repo->common_dir, "config", NULL))
		return;
	buffer_printf(
		&text,
		"git cannot open a %s repository, but the bridge gives it a clone of the commits:\n",
		repo->hash->name);
	if (!repo->bare)
		append_path(&text, "  git -C / config --file ", config.text,
			    " receive.denyCurrentBranch updateInstead\n");
	buffer_append_string(&text, "  git -C / clone --upload-pack=" UPLOAD_PACK " \\\n"
				    "      --config remote.origin.uploadPack=" UPLOAD_PACK " \\\n"
				    "      --config remote.origin.receivePack=" RECEIVE_PACK " \\\n"
				    "      ");
	append_url(&text, top);
	append_path(&text, " ", clone.text, "\n");
	append_path(&text, "  cd ", clone.text, "\n");
	buffer_append_string(&text, "There, `git pull` takes new commits from here, and `git push` "
				    "brings yours back.");
	if (!text.failed)
		message("%s", buffer_string(&text));
	buffer_release(&text);
}

void explain_left_to_git(const char *command)
{
	struct vcs_repo *repo = NULL;

	if (repo_discover(&repo, NULL) || repo->hash->flags & HASH_GIT_READS) {
		message("Use `git %s`. 'vcs help' lists the commands of vcs.", command);
	} else {
		if (own_way(command))
			message("%s.", own_way(command));
		explain_bridge(repo);
	}
	repo_free(repo);
}
