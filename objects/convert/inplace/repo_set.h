#ifndef OBJECTS_CONVERT_INPLACE_REPO_SET_H
#define OBJECTS_CONVERT_INPLACE_REPO_SET_H

/*
 * A repository and those of its submodules, which are replaced together. All that is not live is
 * kept in the top one, in trees that mirror it: a submodule at "modules/a" has its backup at
 * "vcs/backups/1/modules/a".
 */

#include "lib/lock.h"
#include "objects/convert/inplace/journal.h"
#include "objects/convert/report.h"
#include "objects/repo/idle.h"
#include "objects/repo/repo.h"

/* Marks the backup that an undo left as the newest, so that a repeated undo stops there. */
#define UNCOVERED_FILE "vcs-uncovered"

struct git_dir {
	char *name; /* its path from the top one, which is "." */
	char *path;
	bool is_outside; /* @name leads through a link; see links.h */

	/* Set by git_dir_select(), for those that are to be replaced. */
	bool selected;
	struct repo_fingerprint fingerprint;
	struct buffer old_config;
	struct buffer new_config;      /* for the caller to fill */
	struct string_list extra_dirs; /* likewise: directories that move out whole */
	struct vcs_repo *repo;
};

/* Zero-initialise. */
struct repo_set {
	char *dir;		  /* the common directory of the top one */
	struct git_dir *git_dirs; /* each before the one that holds it */
	size_t count;
	struct dir_lock lock;	   /* of the top one */
	enum journal_kind resumed; /* what an earlier run had begun, and opening has finished */
	bool tidies_links;	   /* on release */
	bool rolled_back;	   /* a swap that had its journal */
};

/*
 * Finds the repositories and locks the top one. Unless @read_only, it then finishes or takes back
 * what an interrupted run began, and clears its leftovers.
 */
MUST_CHECK int repo_set_open(struct repo_set *repos, const char *path, bool read_only,
			     struct vcs_error *err);
/*
 * Adds the submodules whose repositories lie outside the top one. Call it before any is selected.
 * Unless @read_only, it links them in.
 */
MUST_CHECK int repo_set_add_outside(struct repo_set *repos, bool read_only, struct vcs_error *err);
/*
 * Finishes a swap that has a journal, and rolls back one that has none or cannot be finished. Then
 * removes the work directory. The journal of a finished swap stays.
 */
MUST_CHECK int repo_set_finish_swap(struct repo_set *repos, struct vcs_error *err);
/*
 * The last step of a run, after all that can fail. Until then the journal tells the same command,
 * run again, that its work is done. After an undo, UNCOVERED_FILE takes that over.
 */
MUST_CHECK int repo_set_drop_journal(const struct repo_set *repos, struct vcs_error *err);
void repo_set_release(struct repo_set *repos);

static inline struct git_dir *repo_set_top(const struct repo_set *repos)
{
	return &repos->git_dirs[repos->count - 1];
}

/* What a report calls it. */
static inline const char *git_dir_label(const struct git_dir *git_dir)
{
	return git_dir->is_outside ? git_dir->path : git_dir->name;
}

/* Makes the directory @path of the top one, for the same owner. */
MUST_CHECK int repo_set_make_dir(const struct repo_set *repos, const char *path,
				 struct vcs_error *err);
/* The highest number that names an entry of @folder, such as BACKUPS_DIR; 0 if there is none. */
MUST_CHECK int repo_set_last_number(unsigned *out, const struct repo_set *repos, const char *folder,
				    struct vcs_error *err);
/* Makes @folder. *@out is "@folder/N", where the next replaced repository is to be kept. */
MUST_CHECK int repo_set_next_kept(struct path *out, const struct repo_set *repos,
				  const char *folder, struct vcs_error *err);
/* Tells @report of the newest repository in @folder, if there is one. */
MUST_CHECK int repo_set_report_kept(struct convert_report *report, const struct repo_set *repos,
				    const char *folder, struct vcs_error *err);
/* Warns of each submodule that does not use @report->to. */
MUST_CHECK int repo_set_warn_of_other_hashes(struct convert_report *report,
					     const struct repo_set *repos, struct vcs_error *err);

/*
 * Excludes a conversion that runs in a submodule. There may be more of those than descriptors, so
 * the lock is held only until the guard is in place, which excludes them too.
 */
MUST_CHECK int git_dir_lock(struct dir_lock *lock, const struct git_dir *git_dir,
			    struct vcs_error *err);
/* Selects it for the swap: checks that it is idle, takes its fingerprint, and then opens it. */
MUST_CHECK int git_dir_select(struct git_dir *git_dir, struct vcs_error *err);
/* The path of @git_dir within @tree, such as INCOMING_DIR. */
MUST_CHECK int git_dir_path_in(struct path *out, const struct repo_set *repos,
			       const struct git_dir *git_dir, const char *tree,
			       struct vcs_error *err);

#endif
