/*
 * Finds the repositories under a folder, breadth first. Symbolic links and ".git" files wait until
 * the real directories are done, so a repository goes by its real name and is counted once.
 */

#include "objects/migrate/plan/planner.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "objects/format/tree.h"
#include "objects/repo/index/index.h"
#include "objects/repo/locate.h"

struct found_dir {
	char *name; /* within the folder; "" for the folder itself */
	char *path;
	size_t parent;
	size_t work_tree; /* the place of the nearest one around it */
	size_t repo;	  /* the nearest one that it is, or is in */
	bool leads_to_repo;
};

struct repo_finder {
	struct folder_planner *planner;
	struct found_dir *places; /* numbered as in @seen */
	size_t capacity;
	struct oid_set seen;
	size_t visited;
	struct string_list links; /* names */
	struct numbers link_parents;
	struct numbers pointers; /* places whose ".git" is a file or a link */
	struct oid_set git_dirs; /* numbered as the repositories */
	size_t link_capacity;
	struct index index;
	size_t index_of; /* a place */
};

struct listing {
	struct string_list dirs;
	struct string_list links;
	bool head, config, objects, refs, dot_git, pointer;
};

/* What git, git-lfs, git-annex and vcs keep in a git directory. */
static const char *const git_folders[] = { "annex", "branches", "hooks",    "info",
					   "lfs",   "logs",	"modules",  "objects",
					   "refs",  "reftable", "rr-cache", "svn",
					   "vcs",   "worktrees" };

static bool is_git_folder(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(git_folders); i++)
		if (!strcmp(name, git_folders[i]))
			return true;
	return false;
}

static bool is_passed_over(const char *name)
{
	return !strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, "lost+found") ||
	       (*name == '.' &&
		(string_ends_with(name, ".vcs-partial") || string_ends_with(name, ".vcs-source")));
}

static unsigned type_of(DIR *dir, const struct dirent *entry)
{
	struct stat info;

	if (entry->d_type != DT_UNKNOWN ||
	    fstatat(dirfd(dir), entry->d_name, &info, AT_SYMLINK_NOFOLLOW))
		return entry->d_type;
	return IFTODT(info.st_mode);
}

static int note_entry(struct listing *out, const char *name, unsigned type, struct vcs_error *err)
{
	out->head |= type != DT_DIR && !strcmp(name, "HEAD");
	out->config |= type != DT_DIR && !strcmp(name, "config");
	out->objects |= !strcmp(name, "objects");
	out->refs |= !strcmp(name, "refs");
	if (!strcmp(name, ".git")) {
		*(type == DT_DIR ? &out->dot_git : &out->pointer) = true;
		return 0;
	}
	if (is_passed_over(name) || (type != DT_DIR && type != DT_LNK))
		return 0;
	return string_list_add(type == DT_DIR ? &out->dirs : &out->links, name, err);
}

/* Unlike dir_list(), this has the entries' types, which saves a stat() for each working file. */
static int list(struct listing *out, const char *path, struct vcs_error *err)
{
	DIR *dir = opendir(path);
	const struct dirent *entry;
	int rc = 0;

	if (!dir)
		return error_from_errno(err, "cannot list %s", path);
	for (errno = 0; !rc && (entry = readdir(dir)); errno = 0)
		rc = note_entry(out, entry->d_name, type_of(dir, entry), err);
	if (!rc && errno)
		rc = error_from_errno(err, "cannot list %s", path);
	closedir(dir);
	string_list_sort(&out->dirs);
	string_list_sort(&out->links);
	return rc;
}

/* One that has lost a piece counts too: it must be reported, not passed over. */
static bool looks_bare(const struct listing *has, const char *name)
{
	if (string_ends_with(name, ".git"))
		return has->head || has->objects;
	return has->head ? has->objects || has->refs : has->objects && has->refs && has->config;
}

/* The same for a directory however it is reached, a bind mount included. */
static struct vcs_oid key_of(const char *path)
{
	struct vcs_oid key = { { 0 } };
	struct stat info;

	if (stat(path, &info))
		return text_key(span_of_string(path));
	memcpy(key.bytes, &info.st_dev, sizeof(info.st_dev));
	memcpy(key.bytes + sizeof(info.st_dev), &info.st_ino, sizeof(info.st_ino));
	return key;
}

static char *join(const char *dir, const char *name)
{
	return string_format("%s%s%s", dir, *dir && strcmp(dir, "/") != 0 ? "/" : "", name);
}

/* Takes over the strings of @place. */
static int add_place(struct repo_finder *finder, struct found_dir place, struct vcs_error *err)
{
	size_t count = finder->seen.list.count;
	bool added = false;
	int rc = place.name && place.path ?
			 ARRAY_RESERVE(finder->places, finder->capacity, count + 1, err) :
			 error_no_memory(err);

	if (!rc) {
		struct vcs_oid key = key_of(place.path);

		rc = oid_set_add(NULL, &added, &finder->seen, &key, err);
	}
	if (!rc && added) {
		finder->places[count] = place;
		return 0;
	}
	free(place.name);
	free(place.path);
	return rc;
}

static int add_repo(struct repo_finder *finder, size_t at, const char *git_dir,
		    struct vcs_error *err)
{
	struct folder_planner *planner = finder->planner;
	struct found_dir *place = &finder->places[at];
	struct vcs_oid key = key_of(git_dir ? git_dir : place->path);
	struct found_repo *repo;
	bool added;
	int rc = ARRAY_RESERVE(planner->repos, planner->capacity, planner->count + 1, err);

	if (!rc)
		rc = oid_set_add(NULL, &added, &finder->git_dirs, &key, err);
	if (rc || !added)
		return rc;
	repo = &planner->repos[planner->count];
	*repo = (struct found_repo){
		.planned = { strdup(place->name), strdup(place->path), .lender = PLAN_NONE,
			     .container = place->repo },
		.git_dir = git_dir ? strdup(git_dir) : NULL,
	};
	place->repo = planner->count++;
	for (; at != PLAN_NONE && !finder->places[at].leads_to_repo; at = finder->places[at].parent)
		finder->places[at].leads_to_repo = true;
	if (!repo->planned.name || !repo->planned.path || (git_dir && !repo->git_dir))
		return error_no_memory(err);
	return 0;
}

static int add_unlisted(struct repo_finder *finder, size_t at, int rc,
			const struct vcs_error *failure, struct vcs_error *err)
{
	struct folder_planner *planner = finder->planner;

	if (!at || rc == VCS_ENOMEM)
		return error_set(err, rc, "%s", failure->message);
	if (rc == VCS_ENOTFOUND)
		return 0;
	if (finder->places[at].repo != PLAN_NONE)
		return string_list_adopt(
			&planner->plan->warnings,
			string_format("%s; any repository in it is left out", failure->message),
			err);
	rc = add_repo(finder, at, NULL, err);
	return rc ? rc :
		    string_list_adopt(
			    &planner->repos[finder->places[at].repo].planned.problems,
			    string_format("%s; run as a user who can read it, or move it away",
					  failure->message),
			    err);
}

/* An index that cannot be read tracks nothing. */
static int load_index(struct repo_finder *finder, size_t work_tree, struct vcs_error *err)
{
	struct vcs_repo *repo;
	struct path path;
	int rc;

	if (finder->index_of == work_tree)
		return 0;
	finder->index_of = work_tree;
	index_release(&finder->index);
	rc = repo_open(&repo, finder->places[work_tree].path, NULL);
	if (!rc)
		rc = path_join(&path, repo->git_dir, "index", NULL);
	if (!rc)
		rc = index_read(&finder->index, path.text, repo->hash, NULL);
	if (rc)
		index_release(&finder->index);
	repo_free(repo);
	return rc == VCS_ENOMEM ? error_no_memory(err) : 0;
}

/* Whether the work tree around @place tracks it as a submodule, or if it is @bare, as files. */
static int is_tracked(bool *out, struct repo_finder *finder, const struct found_dir *place,
		      bool bare, struct vcs_error *err)
{
	const struct index_entry *entry;
	struct path path;
	int rc;

	*out = false;
	if (place->work_tree == PLAN_NONE)
		return 0;
	rc = load_index(finder, place->work_tree, err);
	if (!rc)
		rc = path_format(&path, err, "%s%s",
				 path_within(place->path, finder->places[place->work_tree].path),
				 bare ? "/HEAD" : "");
	entry = rc ? NULL : index_find(&finder->index, span_of_string(path.text));
	*out = entry && (bare || entry->mode == MODE_GITLINK);
	return rc;
}

static int add_candidate(struct repo_finder *finder, size_t at, bool bare, struct vcs_error *err)
{
	const struct found_dir *place = &finder->places[at];
	char *git_dir = bare ? strdup(place->path) : join(place->path, ".git");
	bool tracked = false;
	int rc = git_dir ? is_tracked(&tracked, finder, place, bare, err) : error_no_memory(err);

	if (!rc && !tracked)
		rc = add_repo(finder, at, git_dir, err);
	else if (!rc && !bare && place->repo != PLAN_NONE)
		rc = string_list_add(&finder->planner->repos[place->repo].parts, git_dir, err);
	free(git_dir);
	return rc;
}

static int add_children(struct repo_finder *finder, size_t at, const struct listing *has, bool bare,
			struct vcs_error *err)
{
	const struct found_dir here = finder->places[at];
	size_t work_tree = has->dot_git || has->pointer ? at : here.work_tree;
	int rc = 0;

	for (size_t i = 0; !rc && i < has->dirs.count; i++) {
		const char *name = has->dirs.items[i];

		if (!bare || !is_git_folder(name))
			rc = add_place(finder,
				       (struct found_dir){ join(here.name, name),
							   join(here.path, name), at, work_tree,
							   here.repo, false },
				       err);
	}
	/* Within a repository, whoever can commit decides where a link leads. */
	if (bare || work_tree != PLAN_NONE)
		return rc;
	for (size_t i = 0; !rc && i < has->links.count; i++) {
		rc = string_list_adopt(&finder->links, join(here.name, has->links.items[i]), err);
		if (!rc)
			rc = numbers_add(&finder->link_parents, (uint32_t)at, err);
	}
	return rc;
}

static int visit(struct repo_finder *finder, size_t at, struct vcs_error *err)
{
	const char *path = finder->places[at].path;
	struct listing has = { 0 };
	struct vcs_error failure;
	int rc = list(&has, path, &failure);
	bool bare = !has.dot_git && !has.pointer && looks_bare(&has, path);

	if (rc) {
		rc = add_unlisted(finder, at, rc, &failure, err);
	} else if (!at && (bare || has.dot_git || has.pointer)) {
		rc = error_set(
			err, VCS_EINVALID,
			"%s is a repository itself; use `vcs convert`, or give the folder that holds it",
			path);
	} else {
		if (has.pointer)
			rc = numbers_add(&finder->pointers, (uint32_t)at, err);
		else if (bare || has.dot_git)
			rc = add_candidate(finder, at, bare, err);
		if (!rc)
			rc = add_children(finder, at, &has, bare, err);
	}
	string_list_release(&has.dirs);
	string_list_release(&has.links);
	return rc;
}

/* Queues where it leads, if that is a new directory outside the folder. */
static int follow_link(struct repo_finder *finder, size_t number, struct vcs_error *err)
{
	struct migration_plan *plan = finder->planner->plan;
	const char *name = finder->links.items[number];
	struct path link, real;
	struct vcs_oid key;
	int rc = path_join(&link, plan->dir, name, err);

	if (rc)
		return rc;
	if (path_resolve(&real, link.text, NULL))
		return string_list_adopt(
			&plan->warnings,
			string_format("the link %s leads nowhere, and is left out", name), err);
	key = key_of(real.text);
	if (!path_is_directory(real.text) || oid_set_contains(&finder->seen, &key) ||
	    path_within(real.text, plan->dir) ||
	    (plan->new_dir && path_within(real.text, plan->new_dir)))
		return 0;
	if (path_within(plan->dir, real.text))
		return string_list_adopt(
			&plan->warnings,
			string_format("the link %s leads to %s, above the folder, and is left out",
				      name, real.text),
			err);
	return add_place(finder,
			 (struct found_dir){ strdup(name), strdup(real.text),
					     finder->link_parents.items[number], PLAN_NONE,
					     PLAN_NONE, false },
			 err);
}

static int record_link(struct repo_finder *finder, const char *name, struct vcs_error *err)
{
	struct migration_plan *plan = finder->planner->plan;
	const struct found_dir *target;
	struct planned_link *link;
	struct vcs_oid key;
	struct path path;
	uint32_t at;
	int rc = path_join(&path, plan->dir, name, err);

	if (rc)
		return rc;
	key = key_of(path.text);
	at = oid_set_find(&finder->seen, &key);
	target = at == OID_SET_ABSENT ? NULL : &finder->places[at];
	if (!target || !target->leads_to_repo)
		return 0;
	if (!strcmp(target->name, name))
		return string_list_adopt(
			&plan->warnings,
			string_format("the link %s leads out of the folder; %s is converted too",
				      name, target->path),
			err);
	rc = ARRAY_RESERVE(plan->links, finder->link_capacity, plan->link_count + 1, err);
	if (rc)
		return rc;
	link = &plan->links[plan->link_count++];
	*link = (struct planned_link){ strdup(name), strdup(at ? target->name : ".") };
	return link->name && link->target ? 0 : error_no_memory(err);
}

static uint32_t repo_at(const struct repo_finder *finder, const char *git_dir)
{
	struct vcs_oid key = key_of(git_dir);

	return oid_set_find(&finder->git_dirs, &key);
}

static bool is_within_git_dir(const struct repo_finder *finder, struct path dir)
{
	for (char *slash; (slash = strrchr(dir.text, '/')) && slash != dir.text;) {
		*slash = '\0';
		if (repo_at(finder, dir.text) != OID_SET_ABSENT)
			return true;
	}
	return false;
}

/* A ".git" file is that of a linked work tree, a submodule, or `git init --separate-git-dir`. */
static int follow_pointer(struct repo_finder *finder, size_t at, struct vcs_error *err)
{
	const struct found_dir *place = &finder->places[at];
	struct folder_planner *planner = finder->planner;
	struct repo_location to;
	struct path file;
	uint32_t known;
	int rc = path_join(&file, place->path, ".git", err);

	if (rc)
		return rc;
	if (repo_locate_at(&to, file.text, NULL))
		return add_candidate(finder, at, false, err);
	known = repo_at(finder, to.common_dir.text);
	if (known == OID_SET_ABSENT && is_within_git_dir(finder, to.common_dir))
		return 0;
	if (strcmp(to.git_dir.text, to.common_dir.text) != 0) {
		if (known != OID_SET_ABSENT)
			return 0;
		return string_list_adopt(
			&planner->plan->warnings,
			string_format(
				"%s is a work tree of %s, which is outside the folder, and is left out",
				place->name, to.common_dir.text),
			err);
	}
	if (known == OID_SET_ABSENT)
		return add_repo(finder, at, to.git_dir.text, err);
	/* Only this file tells where the work tree is. */
	if (!strcmp(planner->repos[known].planned.path, to.git_dir.text)) {
		free(planner->repos[known].planned.path);
		planner->repos[known].planned.path = strdup(place->path);
	}
	return planner->repos[known].planned.path ? 0 : error_no_memory(err);
}

static int walk(struct repo_finder *finder, struct vcs_error *err)
{
	const char *new_dir = finder->planner->plan->new_dir;
	size_t followed = 0;
	int rc = 0;

	while (!rc) {
		if (finder->visited < finder->seen.list.count) {
			size_t at = finder->visited++;

			if (!at || !new_dir || strcmp(finder->places[at].path, new_dir) != 0)
				rc = visit(finder, at, err);
		} else if (followed < finder->links.count) {
			rc = follow_link(finder, followed++, err);
		} else {
			break;
		}
	}
	return rc;
}

int planner_find_repos(struct folder_planner *planner, struct vcs_error *err)
{
	struct repo_finder finder = { planner, .index_of = PLAN_NONE };
	int rc = add_place(&finder,
			   (struct found_dir){ strdup(""), strdup(planner->plan->dir), PLAN_NONE,
					       PLAN_NONE, PLAN_NONE, false },
			   err);

	if (!rc)
		rc = walk(&finder, err);
	for (size_t i = 0; !rc && i < finder.pointers.count; i++)
		rc = follow_pointer(&finder, finder.pointers.items[i], err);
	for (size_t i = 0; !rc && i < finder.links.count; i++)
		rc = record_link(&finder, finder.links.items[i], err);
	for (size_t i = 0; i < finder.seen.list.count; i++) {
		free(finder.places[i].name);
		free(finder.places[i].path);
	}
	free(finder.places);
	free(finder.link_parents.items);
	free(finder.pointers.items);
	oid_set_release(&finder.seen);
	oid_set_release(&finder.git_dirs);
	string_list_release(&finder.links);
	index_release(&finder.index);
	return rc;
}
