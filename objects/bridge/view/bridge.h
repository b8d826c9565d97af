#ifndef OBJECTS_BRIDGE_VIEW_BRIDGE_H
#define OBJECTS_BRIDGE_VIEW_BRIDGE_H

/*
 * A repository as a peer under another hash sees it. What a transfer brings or makes, objects and
 * pairs alike, waits in a scratch repository that borrows from the real one, so a transfer that is
 * refused or killed leaves nothing.
 */

#include "lib/lock.h"
#include "objects/bridge/view/served_root.h"
#include "objects/convert/options.h"
#include "objects/repo/refs/refs.h"

/* How the bridge speaks to the user. Each member may be NULL. */
struct bridge_output {
	const struct progress *progress;
	void (*warn)(void *context, const char *text);
	chunk_sink *relay; /* a peer's own messages, as they came */
	void *context;
};

/* For one thread. Zero-initialise. */
struct bridge {
	struct vcs_repo *repo;
	const struct vcs_hash *other;
	struct bridge_output output;
	/* From vcs.missing, vcs.map and pack.threads, for @other. Callers may add submodules. */
	struct convert_options options;
	struct served_root root; /* where submodules are sought; from vcs.submoduleRoot at first */
	/*
	 * Read objects and tables here: @repo, or the scratch repository once there is one. Calls
	 * on the bridge may change it and reopen its tables; readers of the earlier one stay valid.
	 */
	struct vcs_repo *view;
	struct bridge_state *state;
};

/* @repo must outlive @bridge, and @other is not its hash. Writes nothing, and needs no table. */
MUST_CHECK int bridge_open(struct bridge *bridge, struct vcs_repo *repo,
			   const struct vcs_hash *other, const struct bridge_output *output,
			   struct vcs_error *err);
/* Discards what was not published. */
void bridge_release(struct bridge *bridge);
void bridge_warn(const struct bridge *bridge, const char *format, ...) PRINTF_LIKE(2, 3);

/* Ids. */

/* Whether a table knows @other_id and the object is stored. */
bool bridge_own_id(struct vcs_oid *out, struct bridge *bridge, const struct vcs_oid *other_id);
/* Whether that holds for each of the peer's @refs. */
bool bridge_has_all(struct bridge *bridge, const struct ref_list *refs);
/* Whether a table knows @own_id. */
bool bridge_other_id(struct vcs_oid *out, struct bridge *bridge, const struct vcs_oid *own_id);
/*
 * Makes the two calls above work for the stored objects @tips and all that they reach. Pairs of
 * objects that the repository itself holds go straight into its table if that can be written.
 * Fails with VCS_ECHOICE, naming the remedies, if one depends on an absent commit with no id;
 * if @lenient, that tip is only left without an id.
 */
MUST_CHECK int bridge_derive(struct bridge *bridge, const struct oid_list *tips, bool lenient,
			     struct vcs_error *err);
/* Leniently, for every ref of the repository: before taking a peer's ids for unknown. */
MUST_CHECK int bridge_derive_refs(struct bridge *bridge, struct vcs_error *err);

/* Refs. The ids in the trees of notes and the names of replace refs change as in a conversion. */

/* Appends the ids of those @refs that have one. */
MUST_CHECK int ref_list_add_ids(struct oid_list *out, const struct ref_list *refs,
				struct vcs_error *err);

/* For free(): the name on the other side of a ref that is called @name on side @from. */
MUST_CHECK int bridge_ref_name(char **out, struct bridge *bridge, const char *name,
			       enum map_side from, struct vcs_error *err);
/*
 * The own value of the peer's ref @name, which is at @other_id; zero if that is not stored. For
 * notes this may make a commit in the scratch repository.
 */
MUST_CHECK int bridge_own_value(struct vcs_oid *out, struct bridge *bridge, const char *name,
				const struct vcs_oid *other_id, struct vcs_error *err);

/* Takes the aliases of the peer's ids out of the own @refs. They go to @dropped, if it is given. */
MUST_CHECK int bridge_drop_aliases(struct ref_list *refs, struct ref_list *dropped,
				   struct bridge *bridge, struct vcs_error *err);
/* Whether the peer's @ref is an alias of an own id, or looks like one and is not stored here. */
bool bridge_is_peers_alias(struct bridge *bridge, const struct ref *ref);

/* An own ref as the peer is to see it. Zero-initialise. */
struct shown_ref {
	struct ref ref;	       /* under the other hash, with its peeled id */
	struct vcs_oid source; /* the own object to export for it */
};

/*
 * Shows the @count own @refs in @out, in order; a symbolic one needs its id as well. Derives what
 * it must, and fails as bridge_derive() does. If @lenient, a branch that has no id is shown, with
 * a warning, at its last first-parent ancestor that has; where there is none, @ref.id is zero.
 */
MUST_CHECK int bridge_show_refs(struct shown_ref *out, struct bridge *bridge,
				const struct ref *refs, size_t count, bool lenient,
				struct vcs_error *err);

/* The scratch repository. */

/* Makes it, if there is none, and makes it the @view: among the objects, or else in TMPDIR. */
MUST_CHECK int bridge_open_scratch(struct bridge *bridge, struct vcs_error *err);
/* Sends all its own objects to @sink as one pack under the own hash, which may be empty. */
MUST_CHECK int bridge_send_scratch(struct bridge *bridge, chunk_sink *sink, void *context,
				   struct vcs_error *err);
/* Adds its pairs to the repository's table. */
MUST_CHECK int bridge_publish_pairs(struct bridge *bridge, struct vcs_error *err);
/*
 * That, and then its objects, synced, in packs whose ".keep" files last until bridge_release().
 * The bridge stays usable, and may publish again unless this failed.
 */
MUST_CHECK int bridge_publish(struct bridge *bridge, struct vcs_error *err);

#endif
