#ifndef OBJECTS_REPO_REFS_BACKEND_H
#define OBJECTS_REPO_REFS_BACKEND_H

/* What a format for storing refs provides, and what it may use. */

#include "objects/repo/refs/store.h"
#include "objects/repo/refs/update.h"

struct ref_listing {
	const struct vcs_repo *repo;
	ref_damage_visitor *on_damage; /* NULL if damage ends the listing */
	void *context;
};

enum ref_logging {
	REF_LOG_NEVER,
	REF_LOG_IF_PRESENT, /* the entry is added only to a log that exists */
	REF_LOG_ALWAYS,
};

/* One ref's part in a transaction. refname_is_per_worktree() tells which store it belongs to. */
struct ref_change {
	struct ref_update update;
	bool log_only; /* HEAD, when the branch that it names moves: lock and log it, no more */

	/* The rest is set by ref_batch_check(). */
	bool existed;
	bool unchanged;		  /* the ref needs no writing: it has that value, or is log_only */
	struct vcs_oid peeled;	  /* of the new id, if that is a tag */
	enum ref_logging logging; /* REF_LOG_NEVER for a deletion, which removes the log */
	struct vcs_oid logged_old;
	struct vcs_oid logged_new;
	struct ref old; /* for @at_once: the id and peeled id that it loses, or zero */
};

struct ref_batch {
	const struct vcs_repo *repo;
	const struct ref_transaction *transaction;
	struct ref_change *changes; /* at least one; sorted by name, which is storable and unique */
	size_t count;
	const char *who;	/* as in struct reflog_entry */
	const char *message;	/* likewise, and on one line */
	struct span hook_input; /* empty if there is no reference-transaction hook to run */
	bool at_once;
};

static inline bool ref_change_deletes(const struct ref_change *change)
{
	return !change->log_only && !change->update.new_target &&
	       oid_is_zero(&change->update.new_id);
}

/*
 * Reads the refs through refs_read() and refs_list(), and completes @batch. VCS_ECONFLICT if an
 * old value differs, or if a name would be both a ref and a directory of refs, or if the hook
 * objects. Its last step is the transaction's @on_prepared.
 */
MUST_CHECK int ref_batch_check(struct ref_batch *batch, struct vcs_error *err);

/* How long to wait for a lock, by the setting @key. */
MUST_CHECK int ref_lock_timeout(unsigned *ms, const struct vcs_repo *repo, const char *key,
				struct vcs_error *err);

/* Names are checked before they get here. On failure the caller releases @out. */
struct ref_backend {
	/* Sets all but the name. A ref that is not there is VCS_ENOTFOUND, with any message. */
	int (*read)(struct ref *out, const struct vcs_repo *repo, const char *name,
		    struct vcs_error *err);
	int (*list)(struct ref_list *out, const struct ref_listing *listing, struct vcs_error *err);
	int (*write_initial)(const struct vcs_repo *repo, const struct ref_list *refs,
			     struct vcs_error *err);
	/* Appends to the empty @out in any order. */
	int (*read_store)(struct ref_store *out, const char *dir, const struct vcs_repo *repo,
			  struct vcs_error *err);
	/* The refs and logs are sorted. */
	int (*write_store)(const char *dir, bool is_common, const struct ref_store *store,
			   const struct vcs_hash *hash, struct vcs_error *err);
	/* Takes the locks, calls ref_batch_check(), then writes and syncs. */
	int (*update)(struct ref_batch *batch, struct vcs_error *err);
};

extern const struct ref_backend files_backend;

const struct ref_backend *ref_backend_of(enum ref_format format);

/* Yields 0 if the listing goes on without @name. */
MUST_CHECK int ref_listing_report(const struct ref_listing *listing, const char *name,
				  const struct vcs_error *damage, struct vcs_error *err);

/* Takes @ref over, also on failure. A NULL name is a failed allocation. */
MUST_CHECK int ref_list_adopt(struct ref_list *list, struct ref *ref, struct vcs_error *err);
/* And free of repeats. */
bool ref_list_is_sorted(const struct ref_list *list);

#endif
