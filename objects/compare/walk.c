#include "objects/compare/walk.h"

#include <stdlib.h>

#include "objects/compare/explain.h"

#define STEPS_PER_REPORT 4096

static const struct {
	const char *kind;
	const char *subject;
} mention_names[] = {
	[COMPARE_GITLINK] = { "gitlink", "a submodule's commit" },
	[COMPARE_SHALLOW_PARENT] = { "shallow_parent", "a parent beyond the shallow boundary" },
	[COMPARE_LATE_HEADER] = { "header", "the target of a mergetag or another late header" },
	[COMPARE_REPLACED] = { "replaced", "a replaced object that no ref reaches" },
	[COMPARE_PROMISED] = { "promised", "an object that the partial clone has not fetched" },
};

static int steps_add(struct compare_steps *steps, const struct compare_step *step,
		     struct vcs_error *err)
{
	int rc = ARRAY_RESERVE(steps->items, steps->capacity, steps->count + 1, err);

	if (!rc)
		steps->items[steps->count++] = *step;
	return rc;
}

static uint32_t partner_of(const struct comparison *comparison, enum compare_which which,
			   uint32_t number)
{
	return number >= NULL_LINK ? number : comparison->sides[which].partners.items[number];
}

/* False if either has a partner already. */
static bool make_partners(struct comparison *comparison, const uint32_t numbers[2])
{
	if (partner_of(comparison, OLD, numbers[OLD]) != NO_OBJECT ||
	    partner_of(comparison, NEW, numbers[NEW]) != NO_OBJECT)
		return false;
	comparison->sides[OLD].partners.items[numbers[OLD]] = numbers[NEW];
	comparison->sides[NEW].partners.items[numbers[NEW]] = numbers[OLD];
	return true;
}

static struct vcs_oid key_of(const uint32_t numbers[2])
{
	struct vcs_oid key = { { 0 } };

	memcpy(key.bytes, numbers, 2 * sizeof(*numbers));
	return key;
}

static bool have_met(const struct comparison *comparison, const uint32_t numbers[2])
{
	struct vcs_oid key;

	if (partner_of(comparison, OLD, numbers[OLD]) == numbers[NEW])
		return true;
	key = key_of(numbers);
	return oid_set_contains(&comparison->seen, &key);
}

static int remember(struct comparison *comparison, const uint32_t numbers[2], struct vcs_error *err)
{
	const struct vcs_oid key = key_of(numbers);

	return oid_set_add(NULL, NULL, &comparison->seen, &key, err);
}

static bool is_intact(const struct compare_node *node)
{
	return node && node->flags & COMPARE_INTACT;
}

static bool pieces_match(const struct compare_node *old, const struct compare_node *new)
{
	if (old->piece_count != new->piece_count)
		return false;
	for (uint32_t i = 0; i < old->piece_count; i++) {
		const struct compare_piece *a = old->pieces[i], *b = new->pieces[i];

		if (a->walked_with != b &&
		    (a->count != b->count || !oid_equal(&a->digest, &b->digest)))
			return false;
	}
	return true;
}

/* Queues @step unless it was taken before. */
static int add_step(struct comparison *comparison, const struct compare_step *step,
		    struct vcs_error *err)
{
	if (partner_of(comparison, OLD, step->numbers[OLD]) == step->numbers[NEW])
		return 0;
	return steps_add(step->link ? &comparison->mentions : &comparison->steps, step, err);
}

int comparison_add(struct comparison *comparison, struct compare_step step,
		   const struct vcs_oid ids[2], struct vcs_error *err)
{
	int rc = 0;

	for (int which = OLD; !rc && which <= NEW; which++)
		rc = compare_side_number(&step.numbers[which], &comparison->sides[which],
					 &ids[which], err);
	return rc ? rc : add_step(comparison, &step, err);
}

/* @next has all but the numbers. */
static int follow_trees(struct comparison *comparison, struct compare_step next,
			struct compare_node *const nodes[2], struct vcs_error *err)
{
	int rc = 0;

	for (uint32_t i = 0; !rc && i < nodes[OLD]->piece_count; i++) {
		struct compare_piece *old = nodes[OLD]->pieces[i], *new = nodes[NEW]->pieces[i];

		if (old->walked_with == new)
			continue;
		old->walked_with = new;
		for (uint32_t at = 0; !rc && at < old->count; at++) {
			next.numbers[OLD] = old->links[at];
			next.numbers[NEW] = new->links[at];
			next.link = old->gitlinks >> at & 1 ? COMPARE_GITLINK : COMPARE_FOLLOWED;
			rc = add_step(comparison, &next, err);
		}
	}
	return rc;
}

static bool is_shallow(const struct compare_side *side, uint32_t number)
{
	return oid_set_contains(&side->shallow, &side->inventory.ids[number]);
}

static int follow_texts(struct comparison *comparison, const struct compare_step *step,
			struct compare_step next, struct compare_node *const nodes[2],
			struct vcs_error *err)
{
	const struct compare_piece *old = nodes[OLD]->pieces[0], *new = nodes[NEW]->pieces[0];
	const bool old_ends = is_shallow(&comparison->sides[OLD], step->numbers[OLD]);
	const bool new_ends = is_shallow(&comparison->sides[NEW], step->numbers[NEW]);
	int rc = 0;

	if (old_ends != new_ends && old->count > 1)
		rc = explain(comparison, step, COMPARE_DIFFERENCE, "shallow", err,
			     "only in %s is the history cut off at this commit",
			     compare_side_name(old_ends ? OLD : NEW));
	for (uint32_t at = 0; !rc && at < MIN_OF(old->count, new->count); at++) {
		next.numbers[OLD] = old->links[at];
		next.numbers[NEW] = new->links[at];
		next.link =
			at && (old_ends || new_ends) ? COMPARE_SHALLOW_PARENT : COMPARE_FOLLOWED;
		rc = add_step(comparison, &next, err);
	}
	return rc;
}

static struct compare_text text_of(const struct comparison *comparison, enum compare_which which)
{
	return (struct compare_text){ buffer_span(&comparison->bodies[which]),
				      comparison->sides[which].inventory.hash };
}

/* For commits and tags whose digests differ or do not decide. */
static int read_texts(bool *same, const struct compare_step *step, struct compare_step next,
		      enum vcs_object_type type, struct comparison *comparison,
		      struct vcs_error *err)
{
	struct compare_verdict *verdict = &comparison->verdict, back = { 0 };
	int rc = explain_read_both(comparison, step, err);
	const struct compare_text old = text_of(comparison, OLD), new = text_of(comparison, NEW);

	if (!rc)
		rc = compare_texts(verdict, type, old, new, err);
	if (!rc)
		rc = compare_texts(&back, type, new, old, err);
	free(back.late.items);
	*same = !verdict->difference[0];
	if (rc)
		return rc;
	if (!*same)
		return explain(
			comparison, step, COMPARE_DIFFERENCE, "object", err,
			"the %ss differ in %s%s", object_type_name(type), verdict->difference,
			back.difference[0] ? "" :
					     "; if NEW was converted back, compare NEW with OLD");
	if (back.difference[0] || back.late.count != verdict->late.count)
		rc = compare_report_add_original(
			comparison->report,
			&comparison->sides[NEW].inventory.ids[step->numbers[NEW]], old.body, err);
	next.link = COMPARE_LATE_HEADER;
	for (size_t i = 0; !rc && i < verdict->late.count; i++)
		rc = comparison_add(comparison, next, verdict->late.items[i].ids, err);
	return rc;
}

/* Compares two sound objects of one type, and queues their links. */
static int compare_nodes(bool *same, struct comparison *comparison, const struct compare_step *step,
			 struct compare_step next, struct compare_node *const nodes[2],
			 struct vcs_error *err)
{
	const enum vcs_object_type type = nodes[OLD]->type;
	int rc = 0;

	if (type == VCS_OBJECT_BLOB) {
		*same = nodes[OLD]->twin == step->numbers[NEW];
		return *same ? 0 :
			       explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
				       "the blobs differ");
	}
	*same = pieces_match(nodes[OLD], nodes[NEW]);
	if (type == VCS_OBJECT_TREE)
		return *same ? follow_trees(comparison, next, nodes, err) :
			       explain_trees(comparison, step, next, err);
	if (!*same || (nodes[OLD]->flags | nodes[NEW]->flags) & COMPARE_INTRICATE)
		rc = read_texts(same, step, next, type, comparison, err);
	/* Below two unrelated commits everything would differ, and bury the cause. */
	if (rc || (!*same && type == VCS_OBJECT_COMMIT && !explain_commits_are_akin(comparison)))
		return rc;
	return follow_texts(comparison, step, next, nodes, err);
}

static int take_step(struct comparison *comparison, uint32_t index, struct vcs_error *err)
{
	struct compare_step step = comparison->steps.items[index];
	const struct compare_step next = { .from = index, .ref = step.ref };
	struct compare_node *nodes[2];
	bool same = false;
	int rc;

	if (have_met(comparison, step.numbers))
		return 0;
	for (int which = OLD; which <= NEW; which++) {
		nodes[which] = compare_side_node(&comparison->sides[which], step.numbers[which]);
		if (nodes[which])
			nodes[which]->flags |= COMPARE_REACHED;
	}
	if (!nodes[OLD] && comparison->sides[OLD].repo->partial_clone && step.from != NO_STEP) {
		step.link = COMPARE_PROMISED;
		return add_step(comparison, &step, err);
	}
	if (is_intact(nodes[OLD]) && is_intact(nodes[NEW]) && nodes[OLD]->type == nodes[NEW]->type)
		rc = compare_nodes(&same, comparison, &step, next, nodes, err);
	else
		rc = explain_unfit(comparison, &step, err);
	if (!rc && same && make_partners(comparison, step.numbers)) {
		comparison->report->objects[nodes[OLD]->type]++;
		return 0;
	}
	if (!rc && same)
		rc = numbers_add(&comparison->disputed, index, err);
	return rc ? rc : remember(comparison, step.numbers, err);
}

int comparison_walk(struct comparison *comparison, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && comparison->walked < comparison->steps.count) {
		if (comparison->walked >= NO_STEP)
			return error_set(err, VCS_ELIMIT, "there are too many objects to compare");
		if (!(comparison->walked % STEPS_PER_REPORT))
			rc = progress_enter(comparison->options->progress, "Comparing", err);
		if (!rc)
			rc = take_step(comparison, (uint32_t)comparison->walked++, err);
	}
	return rc;
}

static int report_dispute(struct comparison *comparison, const struct compare_step *step,
			  struct vcs_error *err)
{
	const enum compare_which which =
		partner_of(comparison, OLD, step->numbers[OLD]) != NO_OBJECT ? OLD : NEW;
	const struct compare_side *other = &comparison->sides[compare_other(which)];
	const struct vcs_oid rival =
		compare_side_id(other, partner_of(comparison, which, step->numbers[which]));

	return explain(comparison, step, COMPARE_DIFFERENCE, "two_ids", err,
		       "elsewhere %s has %s for this id of %s",
		       compare_side_name(compare_other(which)),
		       oid_hex(&rival, other->inventory.hash).text, compare_side_name(which));
}

static int judge_mention(struct comparison *comparison, const struct compare_step *step,
			 struct vcs_error *err)
{
	const struct vcs_hash *from = comparison->sides[OLD].inventory.hash;
	const struct vcs_hash *to = comparison->sides[NEW].inventory.hash;
	const struct vcs_oid ids[2] = {
		compare_side_id(&comparison->sides[OLD], step->numbers[OLD]),
		compare_side_id(&comparison->sides[NEW], step->numbers[NEW])
	};
	const struct vcs_oid as_new = oid_padded(&ids[OLD], to),
			     as_old = oid_padded(&ids[NEW], from);
	const bool padded = oid_equal(&as_new, &ids[NEW]) || oid_equal(&as_old, &ids[OLD]);
	const char *subject = mention_names[step->link].subject;
	int rc;

	if (have_met(comparison, step->numbers))
		return 0;
	if (oid_is_zero(&ids[OLD]) || oid_is_zero(&ids[NEW]) || (from == to && !padded))
		rc = explain(comparison, step, COMPARE_DIFFERENCE, "object", err,
			     "the ids of %s differ", subject);
	else if (!make_partners(comparison, step->numbers))
		rc = report_dispute(comparison, step, err);
	else if (from == to)
		return compare_pairs_add(&comparison->report->absent, ids, err);
	else if (!(rc = compare_pairs_add(&comparison->report->absent, ids, err)))
		return explain(comparison, step, padded ? COMPARE_PADDED : COMPARE_UNCHECKED,
			       mention_names[step->link].kind, err, "%s", subject);
	return rc ? rc : remember(comparison, step->numbers, err);
}

int comparison_judge_mentions(struct comparison *comparison, struct vcs_error *err)
{
	int rc = 0;

	while (!rc && comparison->judged < comparison->mentions.count)
		rc = judge_mention(comparison, &comparison->mentions.items[comparison->judged++],
				   err);
	return rc;
}

/* Damage that no ref reaches costs OLD no history, but a conversion never writes any. */
static int sweep(struct comparison *comparison, enum compare_which which, struct vcs_error *err)
{
	const struct compare_side *side = &comparison->sides[which];
	const struct vcs_oid empty_tree = empty_tree_id(side->inventory.hash);
	int rc = 0;

	for (uint32_t n = 0; !rc && n < side->inventory.count; n++) {
		const struct compare_node *node = &side->nodes[n];
		struct compare_finding finding;

		if (!(node->flags & COMPARE_REACHED) &&
		    !(side->inventory.objects[n].flags & (STORED_DUPLICATE | STORED_BORROWED)) &&
		    !oid_equal(&side->inventory.ids[n], &empty_tree))
			comparison->report->unreached[which]++;
		if (!node->damage || node->flags & COMPARE_BLAMED)
			continue;
		finding = (struct compare_finding){ which == NEW ? COMPARE_DIFFERENCE :
								   COMPARE_UNCHECKED,
						    .kind = "damaged" };
		finding.ids[which] = side->inventory.ids[n];
		rc = compare_report_add(comparison->report, finding, err, "in %s, %s",
					compare_side_name(which), node->damage);
	}
	return rc;
}

int comparison_finish(struct comparison *comparison, struct vcs_error *err)
{
	int rc = comparison_judge_mentions(comparison, err);
	/* One changed file gives two new ids to every tree and commit that is built on it. */
	const bool explained = comparison->report->counts[COMPARE_DIFFERENCE];

	for (size_t i = 0; !rc && !explained && i < comparison->disputed.count; i++)
		rc = report_dispute(comparison,
				    &comparison->steps.items[comparison->disputed.items[i]], err);
	for (int which = OLD; !rc && which <= NEW; which++) {
		rc = sweep(comparison, which, err);
		if (!rc)
			rc = repo_check_unswapped(comparison->sides[which].repo, err);
	}
	return rc;
}

bool comparison_partner(struct vcs_oid *out, const struct comparison *comparison,
			enum compare_which which, const struct vcs_oid *id)
{
	const uint32_t partner =
		partner_of(comparison, which, compare_side_find(&comparison->sides[which], id));

	*out = compare_side_id(&comparison->sides[compare_other(which)], partner);
	return partner != NO_OBJECT;
}

bool comparison_reached(const struct comparison *comparison, enum compare_which which,
			const struct vcs_oid *id)
{
	const struct compare_side *side = &comparison->sides[which];
	const struct compare_node *node = compare_side_node(side, compare_side_find(side, id));

	return node && node->flags & COMPARE_REACHED;
}

int comparison_begin(struct comparison *comparison, struct vcs_repo *old, struct vcs_repo *new,
		     struct vcs_error *err)
{
	const struct compare_options *options = comparison->options;
	int rc = compare_side_open(&comparison->sides[OLD], old, options->threads, err);

	if (!rc)
		rc = compare_side_open(&comparison->sides[NEW], new, options->threads, err);
	return rc ? rc : compare_scan(comparison->sides, options, err);
}

void comparison_release(struct comparison *comparison)
{
	for (int which = OLD; which <= NEW; which++) {
		compare_side_release(&comparison->sides[which]);
		buffer_release(&comparison->bodies[which]);
	}
	free(comparison->steps.items);
	free(comparison->mentions.items);
	oid_set_release(&comparison->seen);
	free(comparison->disputed.items);
	free(comparison->verdict.late.items);
}
