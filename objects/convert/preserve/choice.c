#include "objects/convert/preserve/choice.h"

#include "lib/wildmatch.h"
#include "objects/convert/preserve/entry.h"
#include "objects/convert/preserve/relocate.h"
#include "objects/repo/hashed_files.h"

/* Besides what hashed_files_list() knows. */
static const struct {
	const char *glob;
	const char *what; /* for the report, or NULL */
} omitted[] = {
	/* A conversion writes its own. */
	{ "config", NULL },
	{ "objects", NULL },
	{ "refs", NULL },
	{ "vcs", NULL },
	/* Work trees, and what is in progress in them. */
	{ "worktrees", NULL },
	{ "modules", NULL },
	{ "config.worktree", "config.worktree" },
	{ "rebase-apply", "a rebase in progress" },
	{ "rebase-merge", "a rebase in progress" },
	{ "sequencer", "a cherry-pick or revert in progress" },
	{ "BISECT_START", "a bisection in progress" },
	{ "BISECT_*", NULL },
	{ "MERGE_*", NULL },
	{ "NOTES_MERGE_*", NULL },
	{ "*_HEAD", NULL },
	{ "*MSG", NULL },
	/* They hold old ids. */
	{ RERERE_CACHE, "rerere's resolutions" },
	{ "svn", "git-svn's data" },
	{ "lost-found", "lost-found" },
	{ "filter-repo", "git-filter-repo's maps" },
	{ "subtree-cache", NULL },
	{ "annex/index*", NULL },
	{ "annex/*refs", NULL },
	{ "annex/keysdb", NULL },
	/* They belong to running programs. */
	{ "*.lock", NULL },
	{ "info/*.lock", NULL },
	{ "packed-refs.new", NULL },
	{ "gc.pid", NULL },
	{ "gc.log", NULL },
	{ "fsmonitor--daemon*", NULL },
	{ "lfs/tmp", NULL },
	{ "lfs/incomplete", NULL },
	{ "annex/*tmp", NULL },
	{ "annex/transfer", NULL },
	{ "**/*.vcs-partial", NULL },
	{ "**/" ENTRY_DRAFT, NULL },
};

bool is_large_file_storage(const char *name)
{
	return string_starts_with(name, "lfs/objects/") ||
	       string_starts_with(name, "annex/objects/");
}

bool is_for_large_files(const char *name)
{
	return is_large_file_storage(name) || path_after_dir("lfs/objects", name) ||
	       path_after_dir("annex/objects", name);
}

int preserve_stat(struct stat *out, const char *common_dir, const char *name, struct vcs_error *err)
{
	/* Both have the hash in them: "info" in its list of refs. */
	bool follow = !strcmp(name, "config") || !strcmp(name, "info");
	struct path path;
	int rc = path_join(&path, common_dir, name, err);

	if (!rc && (follow ? stat(path.text, out) : lstat(path.text, out)))
		rc = error_from_errno(err, "cannot read %s", path.text);
	return rc;
}

struct file_choice {
	const char *dir;
	struct string_list hashed;
	struct string_list *chosen;
	struct string_list *left_behind;
	struct string_list folders; /* chosen ones, which are listed in turn */
};

static int leave(struct file_choice *choice, const char *what, const char *name,
		 struct vcs_error *err)
{
	struct path text;
	int rc = path_format(&text, err, "%s%s", what ? what : "", name);

	if (rc || !what || !choice->left_behind ||
	    string_list_contains(choice->left_behind, text.text))
		return rc;
	return string_list_add(choice->left_behind, text.text, err);
}

static bool is_repository(const char *dir, const char *name)
{
	struct path path;

	return !path_join(&path, dir, name, NULL) && dir_has(path.text, "HEAD") &&
	       dir_has(path.text, "objects") && dir_has(path.text, "refs");
}

static int consider(struct file_choice *choice, const char *name, struct vcs_error *err)
{
	bool stored = is_large_file_storage(name);
	struct stat info;
	int rc;

	if (stored ? string_ends_with(name, ENTRY_DRAFT) :
		     string_list_contains(&choice->hashed, name))
		return 0;
	for (size_t i = 0; !stored && i < ARRAY_SIZE(omitted); i++)
		if (wildmatch(omitted[i].glob, name, WILDMATCH_PATHNAME))
			return leave(choice, omitted[i].what, "", err);
	rc = preserve_stat(&info, choice->dir, name, err);
	if (rc)
		return rc == VCS_ENOTFOUND ? 0 : rc;
	if (!S_ISDIR(info.st_mode) && !S_ISREG(info.st_mode) && !S_ISLNK(info.st_mode))
		return leave(choice, "the special file ", name, err);
	/* One that manages the hooks is no part of the server. */
	if (S_ISDIR(info.st_mode) && !stored && !string_ends_with(name, "/.git") &&
	    is_repository(choice->dir, name))
		return leave(choice, "the repository ", name, err);
	if (S_ISDIR(info.st_mode))
		rc = string_list_add(&choice->folders, name, err);
	return rc ? rc : string_list_add(choice->chosen, name, err);
}

int preserve_choose(struct string_list *out, struct string_list *left_behind,
		    const char *common_dir, struct vcs_error *err)
{
	struct file_choice choice = { common_dir, .chosen = out, .left_behind = left_behind };
	struct string_list names = { 0 };
	int rc = dir_list(&names, common_dir, err);

	if (!rc)
		rc = hashed_files_list(&choice.hashed, common_dir, err);
	for (size_t next = 0; !rc; next++) {
		for (size_t i = 0; !rc && i < names.count; i++)
			rc = consider(&choice, names.items[i], err);
		if (rc || next == choice.folders.count)
			break;
		string_list_release(&names);
		rc = dir_add_entries(&names, common_dir, choice.folders.items[next], NULL, err);
	}
	string_list_release(&names);
	string_list_release(&choice.hashed);
	string_list_release(&choice.folders);
	return rc;
}
