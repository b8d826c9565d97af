/* Follows the graph from the roots, to find what is missing and what nothing reaches. */

#include <stdlib.h>

#include "objects/fsck/checker.h"

/* Breadth first and on one thread, so a missing object is always blamed on the same referrer. */
struct connectivity_search {
	struct checker *checker;
	uint32_t *queue; /* has room for every stored object */
	size_t queued;
	uint32_t referrer;
	struct vcs_oid empty_tree;
};

static int mark_promised(void *checker, uint32_t number, UNUSED struct vcs_error *err)
{
	target_at(checker, number)->flags |= TARGET_PROMISED;
	return 0;
}

static int mark_linked_to(void *checker, uint32_t number, UNUSED struct vcs_error *err)
{
	target_at(checker, number)->flags |= TARGET_LINKED_TO;
	return 0;
}

/* The remote of a partial clone promises whatever the objects that it sent link to. */
static int find_promised(struct checker *checker, struct vcs_error *err)
{
	const struct inventory *inventory = &checker->inventory;
	int rc = 0;

	for (uint32_t number = 0; !rc && number < inventory->count; number++) {
		const struct stored_object *stored = &inventory->objects[number];

		if (!(stored->flags & STORED_LOOSE) && inventory->packs[stored->source].promisor)
			rc = graph_each_new_target(&checker->graph, checker->stored[number].links,
						   PASS_PROMISE, mark_promised, checker, err);
	}
	return rc;
}

static int report_missing(const struct connectivity_search *search, uint32_t number,
			  struct vcs_error *err)
{
	struct checker *checker = search->checker;
	struct fsck_finding missing = { .kind = FSCK_MISSING,
					.severity = SEVERITY_ERROR,
					.object = target_describe(checker, number) };
	struct fsck_finding link = { .kind = FSCK_BROKEN_LINK,
				     .severity = SEVERITY_ERROR,
				     .object = target_describe(checker, search->referrer),
				     .target = missing.object };
	int rc;

	if (target_at(checker, number)->flags & TARGET_PROMISED ||
	    oid_equal(&missing.object.id, &search->empty_tree))
		return 0;
	rc = fsck_add(checker, missing, err);
	return rc ? rc : fsck_add(checker, link, err);
}

static int reach(void *context, uint32_t number, struct vcs_error *err)
{
	struct connectivity_search *search = context;
	struct target *target = target_at(search->checker, number);

	if (target->flags & TARGET_REACHED)
		return 0;
	target->flags |= TARGET_REACHED;
	if (!(target->flags & TARGET_INTACT))
		return report_missing(search, number, err);
	search->queue[search->queued++] = number;
	return 0;
}

static int report_missing_root(struct checker *checker, const struct root *root,
			       struct vcs_error *err)
{
	const struct vcs_hash *hash = checker->repo->hash;
	struct fsck_finding finding = { .kind = FSCK_REF, .severity = SEVERITY_ERROR };
	struct fsck_finding missing = {
		.kind = FSCK_MISSING,
		.severity = SEVERITY_ERROR,
		.object = { root->id,
			    root->kind == ROOT_INDEX_TREE ? VCS_OBJECT_TREE : VCS_OBJECT_BLOB },
	};
	int rc;

	if (root->kind == ROOT_REFLOG)
		return fsck_add_message(checker, finding, err, "%s: invalid reflog entry %s",
					root->source, oid_hex(&root->id, hash).text);
	rc = fsck_add_message(checker, finding, err, "%s: invalid %s pointer %s", root->source,
			      hash->name, oid_hex(&root->id, hash).text);
	if (!rc && (root->kind == ROOT_INDEX_BLOB || root->kind == ROOT_INDEX_TREE))
		rc = fsck_add(checker, missing, err);
	return rc;
}

static int reach_root(struct connectivity_search *search, const struct root *root,
		      struct vcs_error *err)
{
	struct checker *checker = search->checker;
	struct fsck_finding finding = { .kind = FSCK_REF, .severity = SEVERITY_ERROR };
	uint32_t number = target_find(checker, &root->id);
	struct target target = { 0 };
	int rc = 0;

	if (number != NO_OBJECT)
		target = *target_at(checker, number);
	if (oid_equal(&root->id, &search->empty_tree))
		target.type = VCS_OBJECT_TREE;
	if (!target.type && !(target.flags & TARGET_PROMISED))
		return report_missing_root(checker, root, err);
	if (target.type && target.type != VCS_OBJECT_COMMIT && root->kind == ROOT_BRANCH)
		rc = fsck_add_message(checker, finding, err, "%s: not a commit", root->source);
	return !rc && target.flags & TARGET_INTACT ? reach(search, number, err) : rc;
}

static int find_reachable(struct checker *checker, struct vcs_error *err)
{
	struct connectivity_search search = {
		.checker = checker,
		.queue = array_new(checker->inventory.count, sizeof(*search.queue)),
		.empty_tree = empty_tree_id(checker->repo->hash),
	};
	int rc = search.queue ? 0 : error_no_memory(err);

	for (size_t i = 0; !rc && i < checker->root_count; i++)
		rc = reach_root(&search, &checker->roots[i], err);
	for (size_t i = 0; !rc && i < search.queued; i++) {
		search.referrer = search.queue[i];
		rc = graph_each_new_target(&checker->graph, checker->stored[search.referrer].links,
					   PASS_REACH, reach, &search, err);
	}
	free(search.queue);
	return rc;
}

static bool is_unreachable(const struct checker *checker, uint32_t number)
{
	return (checker->stored[number].flags & (TARGET_INTACT | TARGET_REACHED)) ==
		       TARGET_INTACT &&
	       !(checker->inventory.objects[number].flags & STORED_DUPLICATE);
}

static int report_unreachable(struct checker *checker, struct vcs_error *err)
{
	bool all = checker->options->unreachable;
	struct fsck_finding finding = { .kind = all ? FSCK_UNREACHABLE : FSCK_DANGLING };
	int rc = 0;

	/* The nodes that the search entered hold only reachable targets, so its pass can go on. */
	for (uint32_t number = 0; !rc && !all && number < checker->inventory.count; number++)
		if (is_unreachable(checker, number))
			rc = graph_each_new_target(&checker->graph, checker->stored[number].links,
						   PASS_REACH, mark_linked_to, checker, err);
	for (uint32_t number = 0; !rc && number < checker->inventory.count; number++) {
		if (!is_unreachable(checker, number) ||
		    checker->stored[number].flags & TARGET_LINKED_TO)
			continue;
		finding.object = target_describe(checker, number);
		rc = fsck_add(checker, finding, err);
	}
	return rc;
}

int fsck_check_connectivity(struct checker *checker, struct vcs_error *err)
{
	const struct fsck_options *options = checker->options;
	int rc = find_promised(checker, err);

	if (!rc)
		rc = find_reachable(checker, err);
	if (!rc && !checker->roots_incomplete && (options->dangling || options->unreachable))
		rc = report_unreachable(checker, err);
	return rc;
}
